/* NVIDIA's wheels spread the toolkit's headers over several packages, and PyTorch brings only some.
 */
#include "backends/cuda/cuda.h"
#include "base/file.h"

#include <string.h>

typedef struct {
    const char *names;                 /* a pattern for those of its headers */
    const char *sample;                /* one of them */
    const char *wheel, *earlier_wheel; /* from CUDA 13 on; and before, without its suffix */
    bool is_basic;
} header_part;

static const header_part PARTS[] = {
    {"^(cuda_[a-z0-9_]+\\.h|mma\\.h|cooperative_groups.*|(vector_types|math_constants)\\.h)$",
     "cuda_fp16.h", "runtime", "runtime", true},
    {"^crt/", "crt/mma.h", "crt", "nvcc", true},
    {"^nv/", "nv/target", "cccl", "cccl", true},
    {"^cuda/", "cuda/std/type_traits", "cccl", "cccl", false},
    {"^cub/", "cub/cub.cuh", "cccl", "cccl", false},
    {"^thrust/", "thrust/version.h", "cccl", "cccl", false},
};

static bool is_installed(arena *pool, const cuda_toolkit *kit, const header_part *part) {
    FOR_EACH (folder, kit->includes)
        if (file_exists(path_join(pool, folder, part->sample)))
            return true;
    return false;
}

static const char *describe_lack(arena *pool, const cuda_toolkit *kit, const header_part *part,
                                 const char *header) {
    int major = kit->version / 1000;
    const char *wheel = major && major < 13
                            ? arena_format(pool, "nvidia-cuda-%s-cu%d", part->earlier_wheel, major)
                            : arena_format(pool, "nvidia-cuda-%s", part->wheel);
    if (major)
        wheel = arena_format(pool, "%s==%d.%d.*", wheel, major, kit->version % 1000 / 10);
    return arena_format(pool,
                        "the toolkit's header %s is not installed: pip install '%s', or set "
                        "CUDA_HOME to a whole toolkit",
                        header, wheel);
}

/* In NVRTC's words, or in those of nvcc's preprocessor. NULL if the log names none. */
static const char *missing_header(arena *pool, const char *log) {
    static const char NVRTC[] = "open source file \"";
    const char *name = strstr(log, NVRTC), *end = strstr(log, ": No such file");
    if (name)
        return arena_copy(pool, name + strlen(NVRTC), strcspn(name + strlen(NVRTC), "\"\n"));
    for (name = end; end && name > log && name[-1] != ' ';)
        name--;
    return end ? arena_copy(pool, name, (size_t)(end - name)) : NULL;
}

void cuda_blame_missing_headers(const cuda_toolkit *kit, const char *log, tl_error *err) {
    arena pool = {0};
    const char *header = missing_header(&pool, log);
    for (const header_part *part = PARTS; header && part < PARTS + COUNT_OF(PARTS); part++)
        if (string_matches(header, part->names, 0) && !is_installed(&pool, kit, part))
            error_record(err, ERROR_UNAVAILABLE, "%s", describe_lack(&pool, kit, part, header));
    arena_free(&pool);
}

void cuda_list_missing_headers(const cuda_toolkit *kit, text *advice) {
    arena pool = {0};
    for (const header_part *part = PARTS; part < PARTS + COUNT_OF(PARTS); part++)
        if (part->is_basic && !is_installed(&pool, kit, part))
            text_printf(advice, "%s\n", describe_lack(&pool, kit, part, part->sample));
    arena_free(&pool);
}
