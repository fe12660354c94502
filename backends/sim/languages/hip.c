/* HIP for the simulator. Clang compiles it as CUDA, with preludes in the place of ROCm's headers.
 */
#include "backends/sim/languages/clang.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>

#define HALF_NAMES "typedef __half half;\ntypedef __half2 half2;\n"

static const header_file HEADERS[] = {
    {"hip/hip_runtime.h", ""},
    {"hip/hip_runtime_api.h", ""},
    {"hip/hip_common.h", ""},
    {"hip/hip_version.h", ""},
    {"hip/hip_vector_types.h", ""},
    {"hip/hip_ext.h", ""},
    {"hip/device_functions.h", ""},
    {"hip/math_functions.h", ""},
    {"hip/hip_fp16.h", HALF_NAMES},
    {"hip/hip_bf16.h", "#include <hip_bfloat16.inc>\n"},
    {"hip/hip_bfloat16.h", "#include <hip_bfloat16.inc>\n"},
    {"hip/hip_fp8.h", HALF_NAMES "#include <hip_fp8.inc>\n"},
    {"hip/hip_cooperative_groups.h", "#include <hip_groups.inc>\n"},
    {"hip/hip_math_constants.h",
     "#define HIP_INF_F INFINITY\n#define HIP_NAN_F NAN\n#define HIP_PI_F 3.141592654f\n"},
    /* The prelude has what a kernel needs of these, which take long to read. */
    {"quick/cmath", ""},
    {"quick/math.h", ""},
    {NULL, NULL},
};

/* What ROCm's headers bring along, and sources rely on. */
static const char LIBRARY[] =
    "#include <algorithm>\n#include <cmath>\n#include <cstdint>\n#include <cstdio>\n"
    "#include <cstdlib>\n#include <cstring>\n#include <limits>\n#include <math.h>\n"
    "#include <stdlib.h>\n#include <type_traits>\n#include <utility>\n";

static string_list language_words(clang_job *job) {
    const kernel_source *source = job->request->source;
    const char *standard = "-std=c++17";
    for (size_t i = 0; i < source->option_count; i++)
        if (string_matches(source->options[i], "^--?std=(c|gnu)\\+\\+2", 0))
            standard = "-std=c++20";
    string_list words = {0};
    clang_add_cxx_words(job, &words);
    clang_add_words(job, &words, standard);
    return words;
}

/* The prelude takes several times as long to read as a kernel does, so it is precompiled. */
static bool add_precompiled_prelude(clang_job *job, string_list *words, tl_error *err) {
    string_list own = language_words(job);
    clang_add_words(job, &own,
                    "-O1 -S -Xclang -emit-pch -Xclang -fmodules-embed-all-files -Xclang "
                    "-fpch-instantiate-templates");
    const char *path = path_join(&job->pool, job->folder, "prelude.pch");
    text header = {0};
    bool ok = clang_run_own(job, &own, "#include <hip_runtime.inc>\n", &header, err) &&
              file_write_atomic(path, header.data, header.length, 0600, err);
    clang_add_words(job, words, "-Xclang -fno-validate-pch -Xclang -include-pch -Xclang");
    ARENA_PUSH(&job->pool, words, path);
    ARENA_PUSH(&job->pool, words, arena_format(&job->pool, "-isystem%s/quick", job->folder));
    text_free(&header);
    return ok;
}

/* The quick way does for most files without host code. */
static bool compile_once(clang_job *job, bool is_quick, const char *tail, text *code,
                         tl_error *err) {
    const kernel_source *source = job->request->source;
    string_list words = language_words(job);
    clang_add_source_words(job, &words);
    if (is_quick && !add_precompiled_prelude(job, &words, err))
        return false;
    text unit = {0};
    text_printf(&unit, "%s#define __SIM_LANES %d\n#include <hip_width.inc>\n%s",
                is_quick ? "" : "#include <hip_runtime.inc>\n",
                (int)job->request->target->subgroup_size, is_quick ? "" : LIBRARY);
    if (!string_matches(source->text, "[ >]half2? *[;=]|struct +half", 0)) /* as hiprtc has them */
        text_append(&unit, HALF_NAMES);
    source_append_unit(&unit, source);
    text_append(&unit, tail);
    return clang_run(job, &words, text_finish(&unit, &job->pool), code, err) ||
           clang_explain(job, err);
}

static bool compile_with(clang_job *job, const char *tail, text *code, tl_error *err) {
    return compile_once(job, true, tail, code, err) ||
           (!strstr(err->message, ENTRY_FILE) && compile_once(job, false, tail, code, err));
}

static bool compile(clang_job *job, text *code, tl_error *err) {
    const char *marker = entry_marker(&job->pool, job->request->source, LANGUAGE_HIP);
    if (!clang_write_files(job, HEADERS, err))
        return false;
    if (compile_with(job, marker, code, err))
        return true;
    const char *reason = arena_string(&job->pool, err->message);
    if (!strstr(reason, ENTRY_FILE) || !compile_with(job, "", code, err))
        return false;
    text_printf(code, IR_REMARK "%s\n", reason); /* so that the cache has it too */
    return true;
}

/* The value of an annotation of the kernel, or 0. */
static int64_t annotation(clang_job *job, const ir_symbol *kernel, const char *name) {
    const char *pattern = arena_format(&job->pool, "@%s, !\"%s\", i32 ", kernel->name, name);
    const char *found = NULL;
    FOR_EACH (node, job->module.metadata)
        found = found || !node || node[1] != '{' ? found : strstr(node, pattern);
    return found ? strtol(found + strlen(pattern), NULL, 10) : 0;
}

static kernel_record describe_kernel(clang_job *job, const ir_symbol *kernel) {
    kernel_record record = {kernel->name, function_info_unknown()};
    ir_operands params = ir_params(&job->module, kernel);
    record.info.param_count = (int)params.count;
    record.info.max_local = annotation(job, kernel, "maxntidx");
    for (size_t i = 0; i < MIN(params.count, MAX_ARGS); i++) {
        const ir_type *type =
            params.items[i].by_value ? params.items[i].by_value : params.items[i].type;
        record.info.params[i] = type->kind == IR_POINTER
                                    ? (function_param){PARAM_BUFFER, .size = 0}
                                    : (function_param){PARAM_OPAQUE, .size = type->size};
    }
    return record;
}

static ir_symbol *choose_kernel(clang_job *job, tl_error *err) {
    kernel_list kernels = {0};
    FOR_EACH (symbol, job->module.symbols)
        if (symbol->is_function && symbol->is_defined &&
            (strstr(symbol->head, " ptx_kernel ") || annotation(job, symbol, "kernel")))
            ARRAY_PUSH(&kernels, describe_kernel(job, symbol));
    const text *name = &job->out->symbol;
    bool ok = entry_resolve(&job->pool, job->request->source, &kernels, job->module.remark,
                            job->out, err);
    free(kernels.items);
    return ok ? ir_find(&job->module, name->data, name->length) : NULL;
}

static bool translate(const translation_request *request, compiled_kernel *out, tl_error *err) {
    clang_job job;
    out->info = function_info_unknown();
    bool ok = clang_open(&job, request, out, err);
    headers_add_to_key(HEADERS, &job.tools);
    ok = ok && clang_read_source(&job, request->target->subgroup_size, compile, err);
    ir_symbol *kernel = ok ? choose_kernel(&job, err) : NULL;
    ok = kernel && clang_finish(&job, kernel, err);
    clang_close(&job);
    return ok;
}

const front_end hip_front_end = {LANGUAGE_BIT(LANGUAGE_HIP), .has_literal_build = true,
                                 .is_lockstep = true, .find = clang_find, .translate = translate};
