#include "backends/shared/wgsl/recording.h"

#include "backends/shared/wgsl/driver/recorder.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/library.h"
#include "base/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static struct { __typeof__(recorder_last_module) *last_module; } driver;

/* Gives the path under which the Vulkan loader finds the same library. It lies in memory, for a
 * folder might forbid programs. */
static const char *load_driver(arena *pool, tl_error *err) {
    const embedded_file *file = embedded_find("backends/shared/wgsl/driver/recorder.so");
    int fd = memfd_create("recorder.so", MFD_CLOEXEC);
    if (fd < 0 || !fd_write_all(fd, file->data, (size_t)(file->end - file->data))) {
        error_record(err, ERROR_UNAVAILABLE, "cannot make a file in memory: %s", strerror(errno));
        return NULL;
    }
    const char *path = arena_format(pool, "/proc/self/fd/%d", fd);
    void *library = library_open((const char *[]){path, NULL}, err);
    const library_symbol symbol = {.name = "recorder_last_module"};
    return library && library_bind(library, &symbol, 1, &driver, err) ? path : NULL;
}

/* The loader reads its variables anew for each instance. This one gets no other driver, and no
 * layer, since layers expect a real card. */
static bool find_card(arena *pool, const char *manifest, wgpu_card *card, tl_error *err) {
    const char *const settings[][2] = {
        {"VK_DRIVER_FILES", manifest},      {"VK_ICD_FILENAMES", manifest},
        {"VK_LOADER_DRIVERS_SELECT", NULL}, {"VK_LOADER_DRIVERS_DISABLE", NULL},
        {"VK_INSTANCE_LAYERS", NULL},       {"VK_LOADER_LAYERS_ENABLE", NULL},
        {"NODEVICE_SELECT", "1"},           {"VK_LOADER_LAYERS_DISABLE", "~all~"}};
    const char *before[COUNT_OF(settings)];
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *value = getenv(settings[i][0]);
        before[i] = value ? arena_string(pool, value) : NULL;
        environment_set(settings[i][0], settings[i][1]);
    }
    size_t count = wgpu_list_cards(WGPU_KEEP_DEBUG_INFO, card, 1);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        environment_set(settings[i][0], before[i]);
    return (count && string_equal(card->name, RECORDER_DEVICE_NAME)) ||
           error_set_kind(err, ERROR_UNAVAILABLE,
                          "the Vulkan loader does not take the driver on which WGSL is compiled; "
                          "VK_LOADER_DEBUG=error shows why");
}

static bool open_context(arena *pool, const char *folder, wgpu_context *context, tl_error *err) {
    const char *library = load_driver(pool, err);
    if (!library)
        return false;
    const char *path = path_join(pool, folder, "recorder.json");
    const char *manifest = arena_format(pool,
                                        "{\"file_format_version\": \"1.0.0\", \"ICD\": "
                                        "{\"library_path\": \"%s\", \"api_version\": \"1.3.0\"}}",
                                        library);
    static wgpu_card card; /* its adapter is never released */
    return file_write_atomic(path, manifest, strlen(manifest), 0600, err) &&
           find_card(pool, path, &card, err) && wgpu_context_open(context, &card, err);
}

wgpu_context *recording_context(tl_error *err) {
    static wgpu_context context;
    if (context.device)
        return &context;
    if (!wgpu_load(err))
        return NULL;
    if (!library_open((const char *[]){"libvulkan.so.1", NULL}, err)) {
        error_record_context(err, "WGSL needs the Vulkan loader, which is in libvulkan1");
        return NULL;
    }
    arena pool = {0};
    const char *folder = folder_create_temporary(&pool, err);
    bool ok = folder && open_context(&pool, folder, &context, err);
    if (folder)
        folder_remove(folder);
    arena_free(&pool);
    if (!ok)
        err->kind = ERROR_UNAVAILABLE;
    return ok ? &context : NULL;
}

bool recording_parse_last(arena *pool, spirv_module *module, tl_error *err) {
    size_t bytes = 0;
    const uint32_t *words = driver.last_module(&bytes);
    return spirv_parse(pool, words, bytes, NULL, module, err);
}
