/* CUDA for the simulator: the PTX that the CUDA backend's own compilers make of it. */
#include "backends/cuda/cuda.h"
#include "backends/sim/languages/cuda_subscripts.h"
#include "backends/sim/languages/front_end.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>

static bool find_toolkit(char *name, size_t size, tl_error *err) {
    enum { SIMULATED_ARCH = 90 };
    cuda_toolkit_choose(SIMULATED_ARCH);
    const cuda_toolkit *kit = cuda_toolkit_find();
    cuda_toolkit_name(name, size);
    return kit->version || kit->nvcc ||
           error_set_kind(
               err, ERROR_UNAVAILABLE,
               "for CUDA, install NVRTC with `tlbench-install-nvrtc`, or the CUDA toolkit");
}

static bool find_nothing(char *name, size_t size, tl_error *err) {
    (void)err;
    string_copy(name, size, "");
    return true;
}

static bool is_among(const header_file *headers, const char *path) {
    while (headers->name && !string_equal(path_name(headers->name), path_name(path)))
        headers++;
    return headers->name;
}

static bool is_library(const char *path) {
    static const char *const PLACES[] = {"/usr/include/",   "/usr/lib/",  "/targets/",
                                         "tlbench_unit.cu", "__nv_nvrtc", NULL};
    bool found = string_contains_any(path, PLACES) || is_among(STANDARD_HEADERS, path) ||
                 is_among(NVRTC_HEADERS, path) || is_among(HIP_ON_CUDA_HEADERS, path);
    FOR_EACH (folder, cuda_toolkit_find()->includes)
        found |= string_starts_with(path, folder);
    return found;
}

static void list_subscripts(const kernel_source *source, const char *path, unsigned long number,
                            text *pragmas) {
    enum { LARGEST_SOURCE = 1 << 24 };
    text code = {0};
    tl_error ignored; /* then its rows go unchecked */
    if (string_ends_with(path, source->path) && !source->was_portable)
        cuda_list_subscripts(source->text, number, pragmas);
    else if (file_read(path, LARGEST_SOURCE, &code, &ignored))
        cuda_list_subscripts(text_string(&code), number, pragmas);
    text_free(&code);
}

static void describe_files(const translation_request *request, text *ptx) {
    const kernel_source *source = request->source;
    arena pool = {0};
    text pragmas = {0};
    for (const char *at = text_string(ptx); (at = strstr(at, "\t.file\t"));) {
        char *name = NULL;
        unsigned long number = strtoul(at += strlen("\t.file\t"), &name, 10);
        name += strspn(name, " \t\"");
        const char *path = arena_copy(&pool, name, strcspn(name, "\"\n"));
        if (!string_ends_with(path, source->path) && is_library(path))
            text_printf(&pragmas, "\n.pragma \"sim.library %lu\";", number);
        else if (request->literal)
            list_subscripts(source, path, number, &pragmas);
    }
    ptx->length = strlen(text_string(ptx)); /* NVRTC counts the NUL */
    text_append(ptx, text_string(&pragmas));
    text_free(&pragmas);
    arena_free(&pool);
}

/* A launch fails on a card if its threads need more registers than a multiprocessor has. */
static void limit_threads(function_info *info) {
    enum { REGISTERS = 65536, REGISTER_STEP = 8, THREAD_STEP = 128 };
    if (info->registers <= 0)
        return;
    int64_t most = REGISTERS / ROUND_UP(info->registers, REGISTER_STEP) / THREAD_STEP * THREAD_STEP;
    info->max_local = info->max_local ? MIN(info->max_local, most) : most;
}

static bool translate(const translation_request *request, compiled_kernel *out, tl_error *err) {
    cxx_request compile = {request->target, request->source, .for_device = true,
                           .line_info = !request->literal,
                           .product = request->literal ? PRODUCT_LITERAL_PTX : PRODUCT_PTX};
    if (!cxx_compile(&cuda_compiler, &compile, out, err))
        return false;
    describe_files(request, &out->binary);
    limit_threads(&out->info);
    return true;
}

const front_end cuda_front_end = {LANGUAGE_BIT(LANGUAGE_CUDA),
                                  .has_literal_build = true,
                                  .is_for_32_lanes = true,
                                  .find = find_toolkit,
                                  .cuda_version = cuda_toolkit_version,
                                  .translate = translate};
const front_end ptx_front_end = {LANGUAGE_BIT(LANGUAGE_PTX), .is_for_32_lanes = true,
                                 .find = find_nothing, .translate = translate};
