/* HIP C++ to a code object through hipcc, which takes host code and the C++ library. */
#include "backends/hip/hip.h"
#include "base/file.h"
#include "source/compiler/cached_compile.h"

#include <stdlib.h>
#include <string.h>

static void list_words(arena *pool, const cxx_request *request, const char *unit,
                       string_list *words) {
    static const char *const USUAL[] = {"--cuda-device-only", "--no-gpu-bundle-output", "-O3",
                                        "-std=c++17"};
    const kernel_source *source = request->source;
    string_list folders = {0};
    source_list_folders(pool, source, &folders);
    FOR_EACH (folder, folders)
        ARRAY_PUSH(words, arena_format(pool, "-I%s", folder));
    free(folders.items);
    ARRAY_PUSH(words, arena_format(pool, "--offload-arch=%s", request->target->arch));
    for (size_t i = 0; i < COUNT_OF(USUAL); i++)
        ARRAY_PUSH(words, USUAL[i]);
    for (size_t i = 0; i < source->option_count; i++)
        ARRAY_PUSH(words, source->options[i]);
    ARRAY_PUSH(words, unit);
}

static bool explain_failure(const cxx_request *request, const char *log, tl_error *err) {
    static const char *const UNKNOWN_TARGET[] = {"invalid target ID",
                                                 "unsupported HIP gpu architecture", NULL};
    static const char *const BROKEN[] = {"cannot find ROCm device library",
                                         "cannot find HIP runtime", "Could not find standard C++",
                                         "'cmath' file not found", NULL};
    log_to_error(log, "hipcc", err);
    if (string_contains_any(log, UNKNOWN_TARGET))
        return error_set_kind(err, ERROR_UNAVAILABLE, "hipcc cannot compile for %s",
                              request->target->arch);
    if (string_contains_any(log, BROKEN))
        return error_set_kind(err, ERROR_UNAVAILABLE, "hipcc does not work: %s", err->message);
    return false;
}

bool hipcc_compile(arena *pool, const char *hipcc, const cxx_request *request, const char *tail,
                   compiled_kernel *out, tl_error *err) {
    static const char UNIT[] = "tlbench_unit.hip";
    const char *folder = folder_create_temporary(pool, err);
    const char *code =
        cxx_assemble_unit(pool, "#include <hip/hip_runtime.h>\n", request->source, tail);
    bool ok = folder && headers_write((header_file[]){{UNIT, code}, {NULL, NULL}}, folder, err);
    if (ok) {
        compile_command run = {.compiler = hipcc,
                               .step = "-c",
                               .folder = folder,
                               .product = path_join(pool, folder, "unit.out"),
                               .cacheable = request->source->cacheable};
        list_words(pool, request, path_join(pool, folder, UNIT), &run.words);
        setenv("HIP_PLATFORM", "amd", 1); /* else it may hand the file to nvcc */
        out->has_own_cache = true;
        string_copy(out->info.compiler, sizeof(out->info.compiler), "hipcc");
        ok =
            cached_compile(&run, &out->log, &out->info.from_cache, err)
                ? file_read(run.product, (size_t)1 << 30, &out->binary, err)
                : err->kind == ERROR_BUILD && explain_failure(request, text_string(&out->log), err);
        free(run.words.items);
    }
    folder_remove(folder);
    return ok;
}
