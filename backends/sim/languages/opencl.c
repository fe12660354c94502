/* OpenCL C for the simulator. The subgroup's size is read at run time, so both devices share a
 * build. */
#include "backends/shared/opencl_c/opencl_c.h"
#include "backends/sim/languages/opencl_builtins.h"

#include <stdlib.h>
#include <string.h>

static bool defines_macro(const kernel_source *source, const char *name) {
    for (size_t i = 0; i < source->macro_count; i++)
        if (string_equal(source->macros[i].name, name))
            return true;
    for (size_t i = 0; i < source->option_count; i++)
        if (strstr(source->options[i], name))
            return true;
    return false;
}

static bool compile_as(clang_job *job, const char *standard, const char *written, text *code,
                       tl_error *err) {
    kernel_source source = *job->request->source;
    string_list words = {0};
    clang_add_words(job, &words,
                    "-x cl -target nvptx64-nvidia-cuda --cuda-path=/nonexistent -nogpulib "
                    "-cl-kernel-arg-info -cl-no-stdinc -Xclang -fdeclare-opencl-builtins -Xclang "
                    "-cl-ext=+all,-cl_amd_media_ops,-cl_amd_media_ops2,-cl_clang_storage_class_"
                    "specifiers,-cl_intel_device_side_avc_motion_estimation,-__cl_clang_function_"
                    "pointers,-__cl_clang_variadic_functions");
    clang_add_words(job, &words, standard);
    clang_add_source_words(job, &words);
    for (size_t i = 0; i < source.option_count; i++)
        if (string_matches(source.options[i], "^-cl-(std=|single-precision-constant)", 0))
            ARENA_PUSH(&job->pool, &words, source.options[i]);
    if (source_has_option(&source, "-cl-fast-relaxed-math"))
        clang_add_words(job, &words, "-D__FAST_RELAXED_MATH__");
    if (defines_macro(&source, "cl_qcom_reqd_sub_group_size"))
        clang_add_words(job, &words, "-D__SIM_AS_QUALCOMM");
    text unit = {0};
    text_append(&unit, "#include <opencl.inc>\n");
    source.text = written;
    source_append_unit(&unit, &source);
    if (!clang_run(job, &words, text_finish(&unit, &job->pool), code, err))
        return clang_explain(job, err);
    text_replace_all(code, "%opencl.event_t*", "i8*"); /* as the built-in functions have it */
    return true;
}

/* Drivers differ in the standard that they assume, and what only the file's other kernels need
 * must not cost this one its run. If nothing helps, the first error stands. */
static bool compile(clang_job *job, text *code, tl_error *err) {
    static const char OLD[] = "-cl-std=CL1.2", NEW[] = "-cl-std=CL3.0";
    const kernel_source *source = job->request->source;
    bool is_new = opencl_c_is_after_1_2(source->text);
    if (compile_as(job, is_new ? NEW : OLD, source->text, code, err))
        return true;
    const char *log = arena_string(&job->pool, text_string(&job->out->log));
    const char *alone =
        source->entry ? opencl_isolate_entry(&job->pool, source->text, source->entry) : NULL;
    tl_error no_better;
    if ((!source_has_option(source, "-cl-std") &&
         compile_as(job, is_new ? OLD : NEW, source->text, code, &no_better)) ||
        (alone && err->kind == ERROR_UNSUPPORTED && compile_as(job, NEW, alone, code, &no_better)))
        return true;
    text_clear(&job->out->log);
    text_append(&job->out->log, log);
    return false;
}

static string_list attached(clang_job *job, const ir_symbol *kernel, const char *name) {
    return ir_tuple(&job->module, ir_attachment(kernel->head, name));
}

static ir_symbol *choose_kernel(clang_job *job, tl_error *err) {
    string_list names = {0};
    size_t chosen = 0;
    /* From clang 21 on, a kernel's code is in a function of its own with the same attachments. */
    FOR_EACH (symbol, job->module.symbols)
        if (symbol->is_defined && ir_attachment(symbol->head, "kernel_arg_type") >= 0 &&
            !string_starts_with(symbol->name, "__clang_ocl_kern_imp_"))
            ARENA_PUSH(&job->pool, &names, symbol->name);
    if (!entry_choose(job->request->source->entry, &names, &chosen, err) || !names.items)
        return NULL;
    const char *name = names.items[chosen];
    text_append(&job->out->symbol, name);
    string_copy(job->out->info.entry, sizeof(job->out->info.entry), name);
    return ir_find(&job->module, name, strlen(name));
}

static bool describe_params(clang_job *job, const ir_symbol *kernel, tl_error *err) {
    function_info *info = &job->out->info;
    string_list types = attached(job, kernel, "kernel_arg_type");
    string_list names = attached(job, kernel, "kernel_arg_name");
    ir_operands params = ir_params(&job->module, kernel);
    if (!opencl_c_count_params(MIN(params.count, MIN(types.count, names.count)), info, err))
        return false;
    for (int i = 0; i < info->param_count; i++) {
        ir_operand param = params.items[i];
        param_kind kind = param.type->kind != IR_POINTER || param.by_value ? PARAM_OPAQUE
                          : param.type->space == 3                         ? PARAM_SHARED
                                                                           : PARAM_BUFFER;
        if (!opencl_c_describe_param(i, kind, types.items[i], names.items[i], info, err))
            return false;
        if (kind == PARAM_OPAQUE)
            info->params[i].size = (param.by_value ? param.by_value : param.type)->size;
    }
    return true;
}

static void describe_group(clang_job *job, const ir_symbol *kernel) {
    string_list local = attached(job, kernel, "reqd_work_group_size");
    for (size_t axis = 0; axis < MIN(local.count, 3); axis++)
        job->out->info.local[axis] = (uint32_t)strtoul(local.items[axis], NULL, 10);
}

/* The device of 32 lanes also has the narrower subgroups of Intel's. */
static bool choose_lanes(clang_job *job, const ir_symbol *kernel, int64_t *lanes, tl_error *err) {
    string_list asked = attached(job, kernel, "intel_reqd_sub_group_size");
    int64_t own = job->request->target->subgroup_size;
    *lanes = asked.count ? strtol(asked.items[0], NULL, 10) : own;
    return *lanes == own || (own == 32 && (*lanes == 8 || *lanes == 16)) ||
           error_set_kind(err, ERROR_UNSUPPORTED, "the kernel asks for subgroups of %lld lanes",
                          (long long)*lanes);
}

static bool translate(const translation_request *request, compiled_kernel *out, tl_error *err) {
    clang_job job;
    int64_t lanes = 0;
    out->info = function_info_unknown();
    bool ok = clang_open(&job, request, out, err) && clang_read_source(&job, 0, compile, err);
    ir_symbol *kernel = ok ? choose_kernel(&job, err) : NULL;
    ok = kernel && describe_params(&job, kernel, err) && choose_lanes(&job, kernel, &lanes, err) &&
         opencl_add_builtins(&job, kernel, err) && clang_finish(&job, kernel, err);
    if (ok)
        describe_group(&job, kernel);
    if (ok && lanes != request->target->subgroup_size)
        text_printf(&out->binary, ".pragma \"sim.lanes %lld\";\n", (long long)lanes);
    clang_close(&job);
    return ok;
}

const front_end opencl_front_end = {
    LANGUAGE_BIT(LANGUAGE_OPENCL), .has_literal_build = true, .is_lockstep = true,
    .needs_all_at_barriers = true, .find = clang_find,        .translate = translate};
