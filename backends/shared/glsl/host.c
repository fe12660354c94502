#include "backends/shared/glsl/host.h"

#include "base/cache.h"
#include "base/parallel.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum { COPY_GRAIN = 1 << 20 };

static void place_cache(const char *variable, const char *name) {
    arena pool = {0};
    const char *folder = getenv(variable) ? NULL : cache_folder(&pool, name);
    if (folder)
        setenv(variable, folder, 0);
    arena_free(&pool);
}

void host_place_shader_caches(void) {
    if (!getenv("MESA_GLSL_CACHE_DIR")) /* its older name */
        place_cache("MESA_SHADER_CACHE_DIR", "mesa");
    place_cache("__GL_SHADER_DISK_CACHE_PATH", "nvidia-shaders");
}

typedef struct {
    char *to;
    const char *from;
} copy_job;

static void copy_part(void *context, int64_t first, int64_t end) {
    const copy_job *job = context;
    memcpy(job->to + first, job->from + first, (size_t)(end - first));
}

void host_copy(void *to, const void *from, size_t bytes) {
    if (bytes <= COPY_GRAIN)
        memcpy(to, from, bytes);
    else
        parallel_for((int64_t)bytes, COPY_GRAIN, copy_part, &(copy_job){to, from});
}

bool host_has_file(const char *const *patterns) {
    bool found = false;
    for (; *patterns && !found; patterns++) {
        glob_t matches = {0};
        found = glob(*patterns, GLOB_NOSORT | GLOB_BRACE, NULL, &matches) == 0;
        globfree(&matches);
    }
    return found;
}

bool host_has_nvidia_driver(void) {
    return host_has_file((const char *[]){"/proc/driver/nvidia/version", "/dev/nvidiactl", NULL});
}

bool host_advise_on_override(const char *const *variables, bool unavailable, text *advice) {
    while (*variables && !getenv(*variables))
        variables++;
    if (*variables && unavailable)
        text_printf(advice, "%s=%s hides all other drivers; correct or unset it\n", *variables,
                    getenv(*variables));
    return *variables != NULL;
}

bool host_check_buffer_size(const device_info *info, size_t bytes, tl_error *err) {
    return bytes <= (size_t)info->max_buffer ||
           error_set_kind(err, ERROR_UNSUPPORTED, "%zu bytes are more than one buffer's %zu", bytes,
                          (size_t)info->max_buffer);
}
