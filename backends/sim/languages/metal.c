/* Metal for the simulator. Clang preprocesses it, metal_rewrite.h turns it into C++, and clang
 * compiles that with prelude/metal*.inc in the place of Apple's library. */
#include "backends/sim/languages/metal_entry.h"
#include "backends/sim/languages/metal_errors.h"
#include "backends/sim/languages/metal_rewrite.h"

#include <stdlib.h>
#include <string.h>

/* Raise this when the same source comes to be rewritten in another way. */
static const char CACHE_VERSION[] = "metal 2";
enum { USUAL_VERSION = 320 };

#define EMPTY(name)                                                                                \
    { "metal_" #name, "" }
static const header_file HEADERS[] = {EMPTY(stdlib),
                                      EMPTY(array),
                                      EMPTY(assert),
                                      EMPTY(atomic),
                                      EMPTY(common),
                                      EMPTY(compute),
                                      EMPTY(geometric),
                                      EMPTY(graphics),
                                      EMPTY(integer),
                                      EMPTY(limits),
                                      EMPTY(logging),
                                      EMPTY(math),
                                      EMPTY(matrix),
                                      EMPTY(numeric),
                                      EMPTY(pack),
                                      EMPTY(types),
                                      EMPTY(quadgroup),
                                      EMPTY(relational),
                                      EMPTY(texture),
                                      EMPTY(simdgroup),
                                      EMPTY(uniform),
                                      EMPTY(type_traits),
                                      EMPTY(simdgroup_matrix),
                                      EMPTY(utility),
                                      {"simd/simd.h", ""},
                                      {NULL, NULL}};

/* 310 for -std=metal3.1. */
static int language_version(const kernel_source *source) {
    int version = USUAL_VERSION;
    for (size_t i = 0; i < source->option_count; i++) {
        const char *option = source->options[i];
        if (string_matches(option, "^-std=(macos-|ios-)?metal[1-9]\\.[0-9]$", 0))
            version = 100 * (strchr(option, '.')[-1] - '0') + 10 * (strchr(option, '.')[1] - '0');
    }
    return version;
}

static string_list language_words(clang_job *job) {
    string_list words = {0};
    clang_add_words(job, &words,
                    "-x c++ -std=c++17 -target nvptx64-nvidia-cuda --cuda-path=/nonexistent "
                    "-nostdinc -fno-math-errno -fno-exceptions -fno-threadsafe-statics -fdeclspec");
    return words;
}

static bool preprocess(clang_job *job, text *code, tl_error *err) {
    const kernel_source *source = job->request->source;
    string_list words = language_words(job);
    clang_add_source_words(job, &words);
    clang_add_words(job, &words, "-E");
    text unit = {0};
    text_printf(&unit, "#define __METAL_VERSION__ %d\n#include <metal_macros.inc>\n",
                language_version(source));
    source_append_unit(&unit, source);
    if (source->entry && strchr(source->entry, '<'))
        text_printf(&unit, "#line 1 \"" ENTRY_FILE "\"\n; " METAL_ENTRY_MARK " %s;\n",
                    source->entry);
    const char *input = text_finish(&unit, &job->pool);
    return clang_write_files(job, HEADERS, err) &&
           (clang_run(job, &words, input, code, err) || metal_explain(job, err));
}

static bool compile(clang_job *job, text *code, tl_error *err) {
    metal_rewriting rewritten;
    if (!preprocess(job, code, err) || !metal_rewrite(&job->pool, text_finish(code, &job->pool),
                                                      job->request->source, &rewritten, err))
        return false;
    string_list words = language_words(job);
    clang_add_words(job, &words,
                    "-Xclang -fsycl-is-device -Xclang -faddress-space-map-mangling=no");
    clang_add_half_words(job, &words);
    clang_add_text_words(job, &words);
    if (!clang_run(job, &words, rewritten.unit, code, err))
        return metal_explain(job, err);
    /* So that the cache has these too. */
    text_printf(code, IR_REMARK "%c%s\n", rewritten.has_coherent ? '+' : '-', rewritten.entry);
    return true;
}

static ir_symbol *find_entry(clang_job *job, tl_error *err) {
    FOR_EACH (symbol, job->module.symbols)
        if (symbol->is_function && symbol->is_defined && strstr(symbol->name, METAL_ENTRY) &&
            job->module.remark)
            return symbol;
    error_record(err, ERROR_UNSUPPORTED, "the simulator cannot find the kernel in what clang made");
    return NULL;
}

/* The last parameter is the grid, which the header does not pass. */
static bool describe_params(clang_job *job, const ir_symbol *entry, tl_error *err) {
    function_info *info = &job->out->info;
    ir_operands params = ir_params(&job->module, entry);
    if (!params.count || params.count > MAX_ARGS)
        return error_set_kind(err, ERROR_BUILD, "the kernel has more than %d parameters",
                              MAX_ARGS - 1);
    info->param_count = (int)params.count;
    for (size_t i = 0; i < params.count; i++) {
        ir_operand param = params.items[i];
        info->params[i] = (function_param){
            PARAM_OPAQUE, .size = (param.by_value ? param.by_value : param.type)->size};
    }
    const char *types = cxx_demangle(&job->pool, entry->name).params;
    cxx_describe_params(&job->pool, types ? types : "", info);
    info->param_count--;
    for (int i = 0; i < info->param_count; i++) {
        ir_operand param = params.items[i];
        function_param *described = &info->params[i];
        if (param.type->kind == IR_POINTER && !param.by_value)
            described->kind = param.type->space == 3 ? PARAM_SHARED : PARAM_BUFFER;
        if (!string_starts_with(param.value, "%_"))
            string_copy(described->name, sizeof(described->name), param.value + 1);
    }
    string_copy(info->entry, sizeof(info->entry), job->module.remark + 1);
    text_append(&job->out->symbol, entry->name);
    return true;
}

/* Device memory is coherent only within a group, unless it is declared otherwise. */
static void mark_incoherent(text *ptx) {
    text_replace_all(ptx, "\tld.global.", "\tld.incoherent.global.");
    text_replace_all(ptx, "\tst.global.", "\tst.incoherent.global.");
    text_replace_all(ptx, "\tld.volatile.global.", "\tld.volatile.incoherent.global.");
    text_replace_all(ptx, "\tst.volatile.global.", "\tst.volatile.incoherent.global.");
}

static void add_to_key(const kernel_source *source, digest *key) {
    digest_add_string(key, CACHE_VERSION);
    headers_add_to_key(HEADERS, key);
    digest_add(key, &source->pointer_args, sizeof(source->pointer_args));
    for (size_t i = 0; i < source->constant_count; i++) {
        digest_add(key, &source->constants[i].id, sizeof(source->constants[i].id));
        digest_add(key, &source->constants[i].value, sizeof(source->constants[i].value));
    }
}

static bool translate(const translation_request *request, compiled_kernel *out, tl_error *err) {
    clang_job job;
    out->info = function_info_unknown();
    bool ok = clang_open(&job, request, out, err);
    add_to_key(request->source, &job.tools);
    ok = ok && clang_read_source(&job, 0, compile, err);
    ir_symbol *entry = ok ? find_entry(&job, err) : NULL;
    ok = entry && describe_params(&job, entry, err) && metal_check_variables(&job, entry, err) &&
         clang_finish(&job, entry, err);
    if (ok && *job.module.remark != '+')
        mark_incoherent(&out->binary);
    clang_close(&job);
    return ok;
}

const front_end metal_front_end = {LANGUAGE_BIT(LANGUAGE_METAL), .has_literal_build = true,
                                   .is_lockstep = true,          .declares_coherence = true,
                                   .is_for_32_lanes = true,      .takes_grid = true,
                                   .find = clang_find,           .translate = translate};
