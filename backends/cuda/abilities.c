/* What the installed compilers say that they can do. */
#include "backends/cuda/cuda.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

enum { ANSWER_SECONDS = 60 };

long cuda_arch_number(const char *arch) {
    return strtol(arch + strlen("sm_"), NULL, 10);
}

long nvrtc_nearest_arch(const nvrtc_extras *nvrtc, long wanted) {
    int count = 0;
    if (nvrtc->arch_count(&count))
        return wanted;
    int *known = xcalloc((size_t)count + 1, sizeof(int));
    long best = nvrtc->archs(known) ? wanted : 0;
    for (int i = 0; i < count; i++)
        best = known[i] <= wanted ? MAX(best, known[i]) : best;
    free(known);
    return best;
}

/* "" if it fails. */
static const char *ask(arena *pool, const char *nvcc, const char *flag) {
    text answer = {0};
    tl_error ignored;
    int code = 0;
    if (!process_run((const char *[]){nvcc, flag, NULL}, ANSWER_SECONDS, &answer, &code,
                     &ignored) ||
        code)
        text_clear(&answer);
    return text_finish(&answer, pool);
}

long nvcc_nearest_arch(const char *nvcc, long wanted) {
    static const char PREFIX[] = "compute_";
    arena pool = {0};
    const char *at = strstr(ask(&pool, nvcc, "--list-gpu-arch"), PREFIX);
    long best = at ? 0 : wanted;
    for (; at; at = strstr(at + 1, PREFIX)) {
        long known = strtol(at + strlen(PREFIX), NULL, 10);
        best = known <= wanted ? MAX(best, known) : best;
    }
    arena_free(&pool);
    return best;
}

int nvcc_version(const char *nvcc) {
    static const char PREFIX[] = "release ";
    arena pool = {0};
    const char *at = strstr(ask(&pool, nvcc, "--version"), PREFIX);
    char *dot = NULL;
    long major = at ? strtol(at + strlen(PREFIX), &dot, 10) : 0;
    long minor = dot && *dot == '.' ? strtol(dot + 1, NULL, 10) : 0;
    arena_free(&pool);
    return (int)(1000 * major + 10 * minor);
}
