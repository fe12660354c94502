/* Finding, describing and opening OpenCL devices. */
#include "backends/opencl/opencl.h"
#include "backends/shared/cards/cards.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    opencl_device dev;
    char platform_name[128];
    size_t position; /* in the loader's order */
} found_device;

typedef ARRAY(found_device) found_devices;

/* A property that the device lacks reads as "". */
static char *device_string(arena *pool, cl_device_id id, cl_device_info property) {
    size_t size = 0;
    if (cl.GetDeviceInfo(id, property, 0, NULL, &size) != CL_SUCCESS)
        return arena_string(pool, "");
    char *value = arena_alloc(pool, size + 1, 1);
    bool ok = cl.GetDeviceInfo(id, property, size, value, NULL) == CL_SUCCESS;
    return string_trim(pool, value, ok ? strnlen(value, size) : 0);
}

/* Reads a property of 32 or 64 bits; one that the device lacks reads as 0. */
static int64_t device_number(cl_device_id id, cl_device_info property) {
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {.wide = 0};
    size_t size = 0;
    if (cl.GetDeviceInfo(id, property, 0, NULL, &size) != CL_SUCCESS || size > sizeof(value) ||
        cl.GetDeviceInfo(id, property, size, &value, NULL) != CL_SUCCESS)
        return 0;
    return size == sizeof(value.narrow) ? value.narrow : (int64_t)MIN(value.wide, INT64_MAX);
}

static bool has_extension(const char *extensions, const char *name) {
    size_t length = strlen(name);
    for (const char *at = extensions; (at = strstr(at, name)); at += length)
        if (at[length] == ' ' || at[length] == '\0')
            return true;
    return false;
}

static void describe_features(opencl_device *dev, const char *extensions) {
    device_info *info = &dev->base.info;
    bool intel = has_extension(extensions, "cl_intel_subgroups");
    bool khronos = has_extension(extensions, "cl_khr_subgroups") ||
                   (dev->version >= 210 && device_number(dev->id, CL_DEVICE_MAX_NUM_SUB_GROUPS));
    dev->has_subgroups = intel || khronos;
    info->has_subgroup_ops =
        intel || (khronos && has_extension(extensions, "cl_khr_subgroup_shuffle"));
    info->takes_ptx = dev->driver == DRIVER_NVIDIA;
    info->has_matrix_units =
        info->takes_ptx && device_number(dev->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 8;
    info->has_f16 = has_extension(extensions, "cl_khr_fp16");
    info->has_f64 = has_extension(extensions, "cl_khr_fp64");
    info->has_narrow_storage = true;
    if (dev->driver != DRIVER_INTEL || !has_extension(extensions, "cl_intel_unified_shared_memory"))
        info->languages &= ~LANGUAGE_BIT(LANGUAGE_SYCL);
    if (has_extension(extensions, "cl_khr_device_uuid") &&
        cl.GetDeviceInfo(dev->id, CL_DEVICE_UUID_KHR, sizeof(info->uuid), info->uuid, NULL) !=
            CL_SUCCESS)
        memset(info->uuid, 0, sizeof(info->uuid));
    if (has_extension(extensions, "cl_nv_device_attribute_query"))
        info->subgroup_size = device_number(dev->id, CL_DEVICE_WARP_SIZE_NV);
    else if (has_extension(extensions, "cl_amd_device_attribute_query"))
        info->subgroup_size = device_number(dev->id, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    if (!info->subgroup_size && dev->has_subgroups) {
        /* These compilers choose a size for each kernel; this is the one for the largest group. */
        int64_t most = device_number(dev->id, CL_DEVICE_MAX_NUM_SUB_GROUPS);
        info->subgroup_size = most ? info->max_local / most : 0;
    }
}

static void describe_limits(opencl_device *dev) {
    device_info *info = &dev->base.info;
    info->compute_units = MAX(device_number(dev->id, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    info->max_shared = device_number(dev->id, CL_DEVICE_LOCAL_MEM_SIZE);
    info->max_local = device_number(dev->id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    info->max_range = info->max_buffer = device_number(dev->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->memory = device_number(dev->id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->offset_align = MAX(device_number(dev->id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 4);
    /* On a GPU this property is the first-level caches (NVIDIA, AMD), not the last. */
    info->cache = info->on_cpu ? device_number(dev->id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE) : 0;
    size_t sizes[16] = {0};
    bool known = cl.GetDeviceInfo(dev->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof(sizes), sizes,
                                  NULL) == CL_SUCCESS;
    for (int axis = 0; axis < 3; axis++) {
        info->max_local_size[axis] = known ? (int64_t)sizes[axis] : info->max_local;
        info->max_groups[axis] = INT32_MAX;
    }
}

/* ROCm gives the group size that it prefers as the largest, and compiles for that unless a kernel
 * fixes its own. */
static void describe_rocm(opencl_device *dev) {
    device_info *info = &dev->base.info;
    int64_t largest = device_number(dev->id, CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD);
    if (largest > info->max_local) {
        info->max_unfixed_local = info->max_local;
        info->max_local = largest;
    }
}

static void describe_card(opencl_device *dev, const char *extensions) {
    device_info *info = &dev->base.info;
    uint32_t vendor = (uint32_t)device_number(dev->id, CL_DEVICE_VENDOR_ID);
    if (has_extension(extensions, "cl_amd_device_attribute_query"))
        describe_rocm(dev);
    else if (has_extension(extensions, "cl_nv_device_attribute_query"))
        info->watchdog_s =
            device_number(dev->id, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) ? NVIDIA_WATCHDOG_S : 0;
    else
        info->watchdog_s = card_watchdog_s(vendor, QUEUE_COMPUTE);
    if (vendor == VENDOR_AMD) /* ROCm names a device by its architecture */
        amd_add_last_cache(info->name, info);
    if (vendor == VENDOR_INTEL) /* there it is the last level */
        info->cache = device_number(dev->id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
}

static opencl_driver identify_driver(const char *platform_name) {
    if (strstr(platform_name, "Portable Computing Language"))
        return DRIVER_POCL;
    if (strstr(platform_name, "NVIDIA"))
        return DRIVER_NVIDIA;
    if (strstr(platform_name, "Intel"))
        return DRIVER_INTEL;
    return strstr(platform_name, "Oclgrind") ? DRIVER_OCLGRIND : DRIVER_OTHER;
}

/* 120 from "OpenCL 1.2 vendor text". */
static int parse_version(const char *version) {
    char *dot = NULL;
    long major = strtol(version + strcspn(version, "0123456789"), &dot, 10);
    return (int)(100 * major + (*dot == '.' ? 10 * strtol(dot + 1, NULL, 10) : 0));
}

static void describe(found_device *found) {
    opencl_device *dev = &found->dev;
    device_info *info = &dev->base.info;
    arena pool = {0};
    char platform_version[512] = "";
    if (cl.GetPlatformInfo(dev->platform, CL_PLATFORM_VERSION, sizeof(platform_version),
                           platform_version, NULL) != CL_SUCCESS)
        platform_version[0] = '\0';
    dev->driver = identify_driver(found->platform_name);
    dev->version = parse_version(device_string(&pool, dev->id, CL_DEVICE_VERSION));
    string_copy(info->backend, sizeof(info->backend), opencl_backend.name);
    string_copy(info->name, sizeof(info->name), device_string(&pool, dev->id, CL_DEVICE_NAME));
    snprintf(info->driver, sizeof(info->driver), "%s %s",
             dev->driver == DRIVER_POCL ? "PoCL" : found->platform_name,
             device_string(&pool, dev->id, CL_DRIVER_VERSION));
    string_copy(info->compiler, sizeof(info->compiler), platform_version);
    /* Intel's FPGA emulator calls itself an accelerator. */
    info->on_cpu = info->emulated = (device_number(dev->id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) ||
                                    strstr(found->platform_name, "FPGA Emulation");
    info->languages = opencl_backend.languages;
    info->dialect_target = LANGUAGE_OPENCL;
    info->compiles_at_launch = dev->driver == DRIVER_POCL;
    if (dev->driver == DRIVER_POCL)
        string_copy(info->compiler_sources, sizeof(info->compiler_sources), "lib/llvmopencl/");
    if (dev->driver == DRIVER_POCL) /* 3.1 lets threads that skip a loop meet barriers in it */
        string_copy(info->cautious_option, sizeof(info->cautious_option), "-cl-opt-disable");
    info->builds_per_local = dev->driver == DRIVER_POCL;
    info->contexts_differ = dev->driver == DRIVER_NVIDIA;
    dev->leads_in = !info->on_cpu; /* there it would take a core from the driver */
    describe_limits(dev);
    const char *extensions = device_string(&pool, dev->id, CL_DEVICE_EXTENSIONS);
    describe_features(dev, extensions);
    if (!info->on_cpu)
        describe_card(dev, extensions);
    arena_free(&pool);
}

/* A platform that fails is left out, so that it cannot hide the others. */
static void add_platform(cl_platform_id platform, const open_options *options, found_devices *all) {
    found_device found = {.dev = {.base.api = &opencl_backend, .platform = platform}};
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof(found.platform_name),
                           found.platform_name, NULL) != CL_SUCCESS)
        return;
    if (options->sanitize &&
        (all->count || identify_driver(found.platform_name) != DRIVER_OCLGRIND))
        return;
    if (cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < MIN(count, MAX_DEVICES); i++) {
        found_device next = found;
        next.dev.id = ids[i];
        next.dev.timed = options->timed;
        next.position = all->count;
        describe(&next);
        if (next.dev.version >= 120) /* else Mesa's Clover would be listed first, and not open */
            ARRAY_PUSH(all, next);
    }
}

/* It comes last, so that installing it changes no other device's number. */
static bool is_added(const opencl_device *dev) {
    return opencl_has_added_driver && dev->driver == DRIVER_INTEL && dev->base.info.on_cpu;
}

/* Loaders list platforms in the order of a folder, or by rules of their own. */
static int compare_devices(const void *left, const void *right) {
    const found_device *a = left, *b = right;
    int order = a->dev.base.info.emulated - b->dev.base.info.emulated;
    if (!order)
        order = is_added(&a->dev) - is_added(&b->dev);
    if (!order)
        order = (a->dev.driver == DRIVER_OCLGRIND) - (b->dev.driver == DRIVER_OCLGRIND);
    if (!order)
        order = strcmp(a->platform_name, b->platform_name);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static bool find_devices(const open_options *options, found_devices *all, tl_error *err) {
    pocl_cache_adopt();
    if (options->avoids_cache)
        setenv("POCL_KERNEL_CACHE", "0", 1);
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (!opencl_list_platforms(options, platforms, &count, err))
        return false;
    for (cl_uint i = 0; i < count; i++)
        add_platform(platforms[i], options, all);
    if (!all->count)
        return error_set_kind(err, ERROR_UNAVAILABLE, "%s",
                              options->sanitize
                                  ? "the OpenCL loader does not load Oclgrind"
                                  : "no OpenCL platform has a device of version 1.2 or later");
    qsort(all->items, all->count, sizeof(*all->items), compare_devices);
    all->count = MIN(all->count, MAX_DEVICES);
    for (size_t i = 0; i < all->count; i++)
        all->items[i].dev.base.info.index = (int)i;
    return true;
}

bool opencl_enumerate(const open_options *options, device_info *devices, size_t *count,
                      tl_error *err) {
    found_devices all = {0};
    bool ok = find_devices(options, &all, err);
    for (size_t i = 0; i < all.count; i++)
        devices[i] = all.items[i].dev.base.info;
    *count = all.count;
    free(all.items);
    return ok;
}

static bool connect_device(opencl_device *dev, tl_error *err) {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)dev->platform, 0};
    cl_int status = CL_SUCCESS;
    dev->context = cl.CreateContext(properties, 1, &dev->id, NULL, NULL, &status);
    if (!opencl_check(status, ERROR_UNAVAILABLE, "cannot create an OpenCL context", err))
        return false;
    dev->queue = cl.CreateCommandQueue(dev->context, dev->id, CL_QUEUE_PROFILING_ENABLE, &status);
    return opencl_check(status, ERROR_UNAVAILABLE, "cannot create an OpenCL queue", err);
}

device *opencl_open(int index, const open_options *options, tl_error *err) {
    found_devices all = {0};
    if (!find_devices(options, &all, err))
        return NULL;
    size_t position = options->sanitize ? 0 : (size_t)index; /* Oclgrind stands in for any device */
    opencl_device *dev = NULL;
    if (position < all.count) {
        dev = xmalloc(sizeof(*dev));
        *dev = all.items[position].dev;
    } else {
        error_set_kind(err, ERROR_UNAVAILABLE, "there is no device opencl:%d", index);
    }
    free(all.items);
    if (dev && !(connect_device(dev, err) && (!options->hosts_sycl || sycl_open(dev, err)))) {
        opencl_close(&dev->base);
        return NULL;
    }
    return (device *)dev;
}

void opencl_close(device *handle) {
    opencl_device *dev = (opencl_device *)handle;
    if (dev)
        opencl_unload(handle, dev->lead_in);
    if (dev && dev->tick)
        cl.ReleaseMemObject(dev->tick);
    if (dev && dev->queue)
        cl.ReleaseCommandQueue(dev->queue);
    if (dev && dev->context)
        cl.ReleaseContext(dev->context);
    free(dev);
}
