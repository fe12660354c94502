/* Opening and closing an OpenGL device, advice on its set-up, and the backend's table. */
#include "backends/opengl/device.h"

#include "backends/shared/glsl/host.h"
#include "backends/shared/glsl/loop_cap.h"

#include <stdlib.h>
#include <string.h>

extern const backend opengl_backend;

/* Results say which pages they had, as a part of the driver's name. */
static void choose_pages(opengl_device *dev) {
    const char *wanted = getenv("TLBENCH_OPENGL_PAGES");
    char *driver = dev->base.info.driver;
    if (string_equal(wanted, "large") || (dev->pins_buffers && !string_equal(wanted, "own")))
        dev->pages = large_pages_open(&dev->base.info);
    tl_error ignored;
    opengl_buffer *sample =
        dev->pages ? opengl_buffer_create(dev, LARGE_PAGE_BYTES, BUFFER_DEVICE, &ignored) : NULL;
    if (sample && sample->memory) {
        string_copy(driver + strlen(driver), sizeof(dev->base.info.driver) - strlen(driver),
                    ", large pages");
    } else {
        large_pages_close(dev->pages);
        dev->pages = NULL;
    }
    opengl_buffer_destroy(dev, sample);
}

static bool create_objects(opengl_device *dev, tl_error *err) {
    dev->uniform_align = (size_t)MAX(opengl_integer(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT), 16);
    gl.GenQueries(COUNT_OF(dev->timestamps), dev->timestamps);
    GLint bits = 0;
    gl.GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    dev->timestamp_bits = bits > 0 && bits < 64 ? (uint32_t)bits : 64;
    dev->pins_buffers = gl.MakeBufferResidentNV &&
                        opengl_has_extension("GL_NV_shader_buffer_load") &&
                        opengl_has_extension("GL_NV_gpu_shader5");
    /* NVIDIA's driver stalls for 60 us every 60 launches or so; most batches must miss that. */
    dev->base.info.steady_commands = dev->pins_buffers ? 12 : 0;
    choose_pages(dev);
    if (!opengl_service_shaders_create(dev, err) ||
        !(dev->staging = opengl_buffer_create(dev, STAGING_BYTES, BUFFER_MAPPED, err)) ||
        !(dev->placeholder = opengl_buffer_create(dev, PLACEHOLDER_BYTES, BUFFER_DEVICE, err)))
        return false;
    opengl_queue_fill(dev, (buffer_range){(device_buffer *)dev->placeholder, 0, PLACEHOLDER_BYTES},
                      PLACEHOLDER_WORD);
    return opengl_finish(dev, "opening the device", err);
}

static bool find_loop_cap(opengl_device *dev, tl_error *err) {
    static const char EMPTY[] = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}\n";
    if (!dev->base.info.emulated)
        return true;
    if (!(dev->watch = opengl_buffer_create(dev, sizeof(loop_watch), BUFFER_MAPPED, err)))
        return false;
    dev->watch_binding = (GLuint)opengl_integer(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS) - 1;
    gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, dev->watch_binding, dev->watch->name, 0,
                       sizeof(loop_watch));
    kernel_source empty = {
        .language = LANGUAGE_GLSL, .path = "probe", .text = EMPTY, .size = strlen(EMPTY)};
    bool ok = loop_cap_measure(&dev->base, &empty, dev->watch->mapped, err);
    if (!dev->base.info.loop_cap) {
        opengl_buffer_destroy(dev, dev->watch);
        dev->watch = NULL;
    }
    return ok;
}

static void opengl_close(device *base) {
    opengl_device *dev = (opengl_device *)base;
    if (!dev)
        return;
    opengl_buffer *own[] = {dev->staging, dev->placeholder, dev->uniforms, dev->watch, dev->gate};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        opengl_buffer_destroy(dev, own[i]);
    opengl_context_close(&dev->context);
    large_pages_close(dev->pages);
    free(dev);
}

static device *opengl_open(int index, const open_options *options, tl_error *err) {
    (void)options;
    opengl_device *dev = xcalloc(1, sizeof(*dev));
    dev->base.api = &opengl_backend;
    if (opengl_context_open(index, &dev->context, &dev->base.info, err) &&
        create_objects(dev, err) && find_loop_cap(dev, err))
        return &dev->base;
    opengl_close(&dev->base);
    return NULL;
}

static device_buffer *opengl_allocate(device *base, size_t bytes, tl_error *err) {
    return (device_buffer *)opengl_buffer_create((opengl_device *)base, bytes, BUFFER_DEVICE, err);
}

static void opengl_release(device *base, device_buffer *buffer) {
    opengl_buffer_destroy((opengl_device *)base, (opengl_buffer *)buffer);
}

static void advise_on_vendors(bool unavailable, text *advice) {
    static const char *const VARIABLES[] = {"__EGL_VENDOR_LIBRARY_FILENAMES",
                                            "__EGL_VENDOR_LIBRARY_DIRS", NULL};
    static const char *const ANY[] = {"/{etc,usr/share}/glvnd/egl_vendor.d/*.json", NULL};
    static const char *const NVIDIA[] = {"/{etc,usr/share}/glvnd/egl_vendor.d/*nvidia*.json", NULL};
    if (host_advise_on_override(VARIABLES, unavailable, advice))
        return;
    if (host_has_nvidia_driver() && !host_has_file(NVIDIA))
        text_append(advice,
                    "NVIDIA's driver is loaded but has no EGL vendor file: install its graphics "
                    "libraries (libnvidia-gl or libegl-nvidia0; in a container, set "
                    "NVIDIA_DRIVER_CAPABILITIES=all), or point __EGL_VENDOR_LIBRARY_FILENAMES at a "
                    "file that names libEGL_nvidia.so.0\n");
    else if (unavailable && !host_has_file(ANY))
        text_append(advice, "no EGL vendor file is installed: libegl-mesa0 and libgl1-mesa-dri "
                            "serve AMD and Intel cards and, with llvmpipe, the CPU\n");
    else if (unavailable)
        text_append(advice, "Mesa's EGL also needs libgl1-mesa-dri, and a card needs access to "
                            "/dev/dri; EGL_LOG_LEVEL=debug shows what fails\n");
}

static void opengl_advise(const tl_error *problem, text *advice) {
    if (problem && strstr(problem->message, "libEGL"))
        text_append(advice, "install the EGL loader and a driver: libegl1, libegl-mesa0 and "
                            "libgl1-mesa-dri\n");
    else
        advise_on_vendors(problem && problem->kind == ERROR_UNAVAILABLE, advice);
}

const backend opengl_backend = {
    .name = "opengl",
    .languages = OPENGL_LANGUAGES,
    .enumerate = opengl_enumerate,
    .open = opengl_open,
    .close = opengl_close,
    .allocate = opengl_allocate,
    .release = opengl_release,
    .write = opengl_write,
    .read = opengl_read,
    .build = opengl_build,
    .unload = opengl_unload,
    .run = opengl_run,
    .advise = opengl_advise,
};
