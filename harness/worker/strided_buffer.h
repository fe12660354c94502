/* A strided tensor on the device. It crosses packed, and gets its gaps and loses them here. */
#pragma once

#include "harness/worker/guarded.h"

/* The buffer's contents, with `gap_word` in the gaps. The caller frees them. */
void *strided_buffer_image(const job_buffer *spec, const void *packed, uint32_t gap_word);
/* Writes those contents to `to`, with the word that the buffer's gaps are to hold. */
bool strided_buffer_write(device *dev, const guarded_buffer *g, const void *packed, buffer_range to,
                          tl_error *err);
/* The same for an output: each element gets the header's fill, or else the buffer's poison. */
bool strided_buffer_write_blank(device *dev, const guarded_buffer *g, buffer_range to,
                                tl_error *err);
/* Like guarded_inspect, with packed tensors. One of `unchanged` and `output` is not NULL. */
bool strided_buffer_inspect(device *dev, const guarded_buffer *g, size_t copy,
                            const void *unchanged, void *output, damage *zones, tl_error *err);
