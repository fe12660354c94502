/* Memory in large pages for OpenGL's buffers. NVIDIA's OpenGL maps its own in small ones, which
 * costs a third of the bandwidth past 500 MB, and makes times differ between processes. So it is
 * allocated through Vulkan, as on that backend, and imported. */
#pragma once

#include "backends/backend.h"
#include "backends/opengl/api.h"

enum { LARGE_PAGE_BYTES = 2 << 20, LEAST_IMPORTED_BYTES = 256 << 10 };

typedef struct page_source page_source;

/* NULL unless the current context can import memory, and Vulkan can export it on the same card. */
page_source *large_pages_open(const device_info *info);
void large_pages_close(page_source *source);
/* Gives the bound storage buffer its memory, and returns the memory object to delete with it; or 0,
 * and then the buffer is of no more use. */
GLuint large_pages_attach(page_source *source, size_t bytes);
