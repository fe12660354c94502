#include "backends/shared/cxx/cxx.h"

#include <stdlib.h>
#include <string.h>

/* Raise this when a change here or in a vendor's compiler file alters what is stored. */
static const char CACHE_VERSION[] = "2";

static bool compile_and_resolve(const cxx_compiler *compiler, const cxx_request *request,
                                compiled_kernel *out, tl_error *err) {
    arena pool = {0};
    kernel_list kernels = {0};
    const char *marker = entry_marker(&pool, request->source, request->target->dialect_target);
    const char *marker_error = NULL;
    bool ok = compiler->compile(request, marker, out, err);
    if (!ok && *marker && strstr(err->message, ENTRY_FILE)) {
        marker_error = arena_string(&pool, err->message);
        compiled_kernel_free(out);
        ok = compiler->compile(request, "", out, err);
    }
    ok = ok && compiler->list(&pool, out, &kernels, err) &&
         entry_resolve(&pool, request->source, &kernels, marker_error, out, err);
    free(kernels.items);
    arena_free(&pool);
    return ok;
}

bool cxx_compile(const cxx_compiler *compiler, const cxx_request *request, compiled_kernel *out,
                 tl_error *err) {
    const int modes[] = {request->for_device, request->line_info, (int)request->product};
    digest key = request->source->key;
    digest_add_string(&key, CACHE_VERSION);
    digest_add(&key, modes, sizeof(modes));
    digest_add_string(&key, RTC_PRELUDE);
    headers_add_to_key(STANDARD_HEADERS, &key);
    compiler->finish_key(request, &key);
    include_findings read = compiler->find_includes(request->source);
    digest_add(&key, &read.hash, sizeof(read.hash));
    if (read.complete && compiled_kernel_get(compiler->cache_section, key, out))
        return true;
    if (!compile_and_resolve(compiler, request, out, err))
        return false;
    /* A file may have been edited while the compiler ran. */
    if (read.complete && !out->has_own_cache &&
        digest_equal(read.hash, compiler->find_includes(request->source).hash))
        compiled_kernel_put(compiler->cache_section, key, out);
    return true;
}

bool cxx_compile_only(const cxx_compiler *compiler, const device_info *target,
                      const kernel_source *source, function_info *info, text *log, tl_error *err) {
    compiled_kernel compiled = {0};
    bool ok =
        cxx_compile(compiler, &(cxx_request){.target = target, .source = source}, &compiled, err);
    if (ok)
        *info = compiled.info;
    text_append(log, text_string(&compiled.log));
    compiled_kernel_free(&compiled);
    return ok;
}

static int fetch(int (*get_size)(rtc_program *, size_t *), int (*get)(rtc_program *, char *),
                 rtc_program *program, text *out) {
    size_t size = 0;
    int status = get_size(program, &size);
    if (status || !size)
        return status;
    char *bytes = xcalloc(size + 1, 1);
    status = get(program, bytes);
    text_append_bytes(out, bytes, status ? 0 : size);
    free(bytes);
    return status;
}

int rtc_compile(const rtc_api *rtc, const char *name, const char *unit,
                const header_file *const *headers, const string_list *options,
                compiled_kernel *out) {
    string_list names = {0}, texts = {0};
    for (; *headers; headers++) {
        for (const header_file *file = *headers; file->name; file++) {
            ARRAY_PUSH(&names, file->name);
            ARRAY_PUSH(&texts, *file->text ? file->text : "\n"); /* hiprtc rejects "" */
        }
    }
    rtc_program *program = NULL;
    int status = rtc->create(&program, unit, name, (int)names.count, texts.items, names.items);
    if (!status) {
        text log = {0};
        status = rtc->compile(program, (int)options->count, options->items);
        if (!fetch(rtc->log_size, rtc->log, program, &log))
            text_append(&out->log, text_string(&log)); /* its size may count the NUL */
        if (!status)
            status = fetch(rtc->code_size, rtc->code, program, &out->binary);
        rtc->destroy(&program);
        text_free(&log);
    }
    free(names.items);
    free(texts.items);
    return status;
}
