#include "backends/opengl/context.h"

#include "backends/shared/cards/cards.h"
#include "backends/shared/glsl/host.h"
#include "base/parallel.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* From extensions that the core header leaves out. */
enum {
    GPU_MEMORY_DEDICATED_NVX = 0x9047,
    BUFFER_FREE_MEMORY_ATI = 0x87FB,
    DEVICE_UUID_EXT = 0x9597,
    UUID_BYTES = 16,
};
typedef void get_bytes_function(GLenum name, GLuint index, GLubyte *bytes);

/* Drivers keep sizes and offsets of buffers in 32 bits, some of them signed. */
static const int64_t LARGEST_BUFFER = (int64_t)INT32_MAX / 4096 * 4096;

typedef struct {
    EGLDisplay display;
    device_info info;
} found_device;

static struct {
    found_device devices[MAX_DEVICES];
    size_t count;
} found;

static EGLContext create_context(EGLDisplay display, EGLConfig config, int minor, bool notified) {
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 4,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 minor,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                 notified ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY
                                          : EGL_NONE,
                                 EGL_LOSE_CONTEXT_ON_RESET,
                                 EGL_NONE};
    return egl.CreateContext(display, config, EGL_NO_CONTEXT, attributes);
}

bool opengl_context_enter(const opengl_context *context, tl_error *err) {
    return egl.GetCurrentContext() == context->handle ||
           egl.MakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->handle) ||
           error_set(err, "eglMakeCurrent failed with 0x%04X", (unsigned)egl.GetError());
}

void opengl_context_close(opengl_context *context) {
    if (!context->handle)
        return;
    if (egl.GetCurrentContext() == context->handle)
        egl.MakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    egl.DestroyContext(context->display, context->handle);
    context->handle = EGL_NO_CONTEXT;
}

/* NVIDIA gives just the version that is asked for, so the newest is tried first. */
static bool start_context(EGLDisplay display, opengl_context *context, tl_error *err) {
    static const EGLint WANTED[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                    EGL_OPENGL_BIT, EGL_NONE};
    *context = (opengl_context){.display = display};
    if (!display || !egl.Initialize(display, NULL, NULL) || !egl.BindAPI(EGL_OPENGL_API))
        return error_set_kind(err, ERROR_UNAVAILABLE, "no EGL driver opens a device (0x%04X)",
                              (unsigned)egl.GetError());
    EGLConfig config = EGL_NO_CONFIG_KHR;
    EGLint configs = 0;
    if (!egl.ChooseConfig(display, WANTED, &config, 1, &configs) || !configs)
        config = EGL_NO_CONFIG_KHR;
    for (int attempt = 0; attempt < 8 && !context->handle; attempt++) {
        int minor = 6 - attempt / 2;
        context->handle = create_context(display, config, minor, attempt % 2 == 0);
        context->version = 400 + 10 * minor;
    }
    if (context->handle && opengl_context_enter(context, err) &&
        (context->version >= 440 || opengl_has_extension("GL_ARB_buffer_storage")))
        return true;
    opengl_context_close(context);
    return error_set_kind(err, ERROR_UNAVAILABLE,
                          "no device has OpenGL 4.3 with buffer storage and without a window");
}

static const char *gl_string(GLenum name) {
    const GLubyte *string = gl.GetString(name);
    return string ? (const char *)string : "";
}

static int64_t find_memory(bool on_cpu) {
    GLint kilobytes[4] = {0};
    if (on_cpu)
        return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (opengl_has_extension("GL_NVX_gpu_memory_info"))
        gl.GetIntegerv(GPU_MEMORY_DEDICATED_NVX, kilobytes);
    else if (opengl_has_extension("GL_ATI_meminfo"))
        gl.GetIntegerv(BUFFER_FREE_MEMORY_ATI, kilobytes);
    return kilobytes[0] > 0 ? (int64_t)kilobytes[0] * 1024 : LARGEST_BUFFER;
}

static void describe_limits(device_info *info) {
    GLint64 block = 0;
    gl.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block);
    info->memory = find_memory(info->on_cpu);
    info->max_buffer = MIN(info->memory, LARGEST_BUFFER);
    info->max_range = block > 0 ? MIN(info->max_buffer, block / 4 * 4) : info->max_buffer;
    info->offset_align = MAX(opengl_integer(GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT), 4);
    info->max_shared = opengl_integer(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE);
    info->max_local = opengl_integer(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS);
    for (GLuint i = 0; i < 3; i++) {
        GLint size = 0, count = 0;
        gl.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, i, &size);
        gl.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, i, &count);
        info->max_local_size[i] = size;
        info->max_groups[i] = count < 0 ? INT32_MAX : count;
    }
    bool counts_units = opengl_has_extension("GL_NV_shader_thread_group");
    info->compute_units = info->on_cpu   ? parallel_thread_count()
                          : counts_units ? MAX(opengl_integer(GL_SM_COUNT_NV), 1)
                                         : GUESSED_COMPUTE_UNITS;
}

static void describe_subgroups(device_info *info) {
    const GLint wanted = GL_SUBGROUP_FEATURE_BASIC_BIT_KHR | GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR |
                         GL_SUBGROUP_FEATURE_ARITHMETIC_BIT_KHR;
    if (!opengl_has_extension("GL_KHR_shader_subgroup") ||
        !(opengl_integer(GL_SUBGROUP_SUPPORTED_STAGES_KHR) & GL_COMPUTE_SHADER_BIT))
        return;
    info->subgroup_size = opengl_integer(GL_SUBGROUP_SIZE_KHR);
    info->has_subgroup_ops =
        (opengl_integer(GL_SUBGROUP_SUPPORTED_FEATURES_KHR) & wanted) == wanted;
}

/* The API gives no vendor's number. */
static void describe_card(device_info *info) {
    const char *maker = gl_string(GL_VENDOR);
    uint32_t vendor = string_matches(maker, "^(AMD|ATI|X\\.Org)", 0) ? VENDOR_AMD
                      : string_starts_with(maker, "Intel")           ? VENDOR_INTEL
                                                                     : 0;
    info->watchdog_s = card_watchdog_s(vendor, QUEUE_GRAPHICS);
    if (vendor == VENDOR_AMD)
        amd_add_last_cache("", info);
}

static bool describe(found_device *out, tl_error *err) {
    const char *name = gl_string(GL_RENDERER);
    bool on_cpu =
        strstr(name, "llvmpipe") || strstr(name, "softpipe") || strstr(name, "SwiftShader");
    /* Without NV_shader_buffer_load, NV_gpu_shader5's narrow types may be 32 bits wide. */
    bool narrow = opengl_has_extension("GL_NV_gpu_shader5") &&
                  opengl_has_extension("GL_NV_shader_buffer_load");
    device_info *info = &out->info;
    *info = (device_info){
        .backend = "opengl",
        .on_cpu = on_cpu,
        .emulated = on_cpu,
        .languages = OPENGL_LANGUAGES,
        .dialect_target = LANGUAGE_GLSL,
        .has_f16 = narrow || opengl_has_extension("GL_AMD_gpu_shader_half_float"),
        .has_f64 = true,
        .has_narrow_storage = narrow,
        .bounded_ranges = true,
        .compiles_at_launch = true,
        .builds_per_local = true,
    };
    string_copy(info->name, sizeof(info->name), name);
    snprintf(info->driver, sizeof(info->driver), "OpenGL %s", gl_string(GL_VERSION));
    snprintf(info->compiler, sizeof(info->compiler), "GLSL %s",
             gl_string(GL_SHADING_LANGUAGE_VERSION));
    describe_limits(info);
    describe_subgroups(info);
    if (!on_cpu)
        describe_card(info);
    get_bytes_function *get_bytes =
        (get_bytes_function *)egl.GetProcAddress("glGetUnsignedBytei_vEXT");
    if (!on_cpu && get_bytes && opengl_has_extension("GL_EXT_memory_object"))
        get_bytes(DEVICE_UUID_EXT, 0, info->uuid);
    /* A query of an extension that fails leaves its default; the core's limits decide. */
    bool answered = opengl_check("asking for the device's limits", err);
    return answered || (info->max_local > 0 && info->max_shared > 0);
}

/* Mesa falls back to llvmpipe for every card that it cannot drive. */
static bool is_listed(const found_device *candidate) {
    static const GLubyte UNKNOWN[UUID_BYTES];
    bool identified =
        candidate->info.on_cpu || memcmp(candidate->info.uuid, UNKNOWN, UUID_BYTES) != 0;
    for (size_t i = 0; identified && i < found.count; i++)
        if (string_equal(found.devices[i].info.name, candidate->info.name) &&
            memcmp(found.devices[i].info.uuid, candidate->info.uuid, UUID_BYTES) == 0)
            return true;
    return false;
}

/* Hardware goes before software. `err` keeps the reason for leaving a display out. */
static void consider(EGLDisplay display, tl_error *err) {
    opengl_context context;
    found_device candidate = {.display = display};
    if (!start_context(display, &context, err))
        return;
    bool usable = describe(&candidate, err) && !is_listed(&candidate);
    opengl_context_close(&context);
    if (!usable)
        return;
    size_t place = found.count++;
    for (; place && !candidate.info.on_cpu && found.devices[place - 1].info.on_cpu; place--)
        found.devices[place] = found.devices[place - 1];
    found.devices[place] = candidate;
}

static bool find_devices(tl_error *err) {
    if (found.count)
        return true;
    if (!opengl_load(err))
        return false;
    EGLDeviceEXT handles[MAX_DEVICES];
    EGLint count = 0;
    if (!egl.QueryDevicesEXT || !egl.QueryDevicesEXT(MAX_DEVICES, handles, &count))
        count = 0;
    for (EGLint i = 0; i < count; i++)
        consider(egl.GetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, handles[i], NULL), err);
    if (!found.count)
        consider(egl.GetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL), err);
    for (size_t i = 0; i < found.count; i++)
        found.devices[i].info.index = (int)i;
    if (!found.count)
        err->kind = ERROR_UNAVAILABLE;
    return found.count != 0;
}

bool opengl_enumerate(const open_options *options, device_info *devices, size_t *count,
                      tl_error *err) {
    (void)options;
    if (!find_devices(err))
        return false;
    for (*count = 0; *count < found.count; ++*count)
        devices[*count] = found.devices[*count].info;
    return true;
}

bool opengl_context_open(int index, opengl_context *context, device_info *info, tl_error *err) {
    if (!find_devices(err))
        return false;
    if (index < 0 || (size_t)index >= found.count)
        return error_set_kind(err, ERROR_UNAVAILABLE, "there is no device opengl:%d", index);
    *info = found.devices[index].info;
    return start_context(found.devices[index].display, context, err);
}
