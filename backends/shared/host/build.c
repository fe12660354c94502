/* From a source file or a built library to a host function. */
#include "backends/shared/host/entry_type.h"
#include "backends/shared/host/host.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/library.h"
#include "source/compiler/shared_object.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const char *const ABSENT[] = {"No such file", "file not found", "cannot find -l", NULL};

static void choose_compiler(const kernel_source *source, const host_tools *tools,
                            shared_object_request *request) {
    const host_compiler *compiler = &LANGUAGES[source->language].compiler;
    request->extension = compiler->extension;
    request->compiler = source->compiler ? source->compiler
                        : compiler->variable
                            ? shared_object_compiler(compiler->variable, compiler->usual)
                            : tools->compiler;
    ARRAY_PUSH(&request->flags, "-O3");
    ARRAY_PUSH(&request->flags, compiler->position_independent);
}

/* Packages for Python have a library under its versioned name only, which -l does not find. */
static const char *find_library(arena *pool, const char *option, const string_list *folders) {
    for (size_t i = 0; string_starts_with(option, "-l") && i < folders->count; i++) {
        const char *plain = arena_format(pool, "%s/lib%s.so", folders->items[i], option + 2);
        if (file_exists(plain))
            break;
        const char *versioned = path_matching(pool, arena_format(pool, "%s.[0-9]*", plain));
        if (versioned)
            return arena_format(pool, "-l:%s", path_name(versioned));
    }
    return option;
}

/* The user's options follow the source, where libraries must stand. What -L finds, the loader finds
 * too. */
static void add_options(arena *pool, const kernel_source *source, host_tools *tools,
                        shared_object_request *request) {
    string_list includes = {0}, folders = {0};
    source_list_folders(pool, source, &includes);
    for (size_t i = 0; i < includes.count; i++)
        ARRAY_PUSH(&request->flags, arena_format(pool, "-I%s", includes.items[i]));
    for (size_t i = 0; i < tools->flags.count; i++)
        ARRAY_PUSH(&request->flags, tools->flags.items[i]);
    for (size_t i = 0; i < source->option_count; i++)
        if (string_starts_with(source->options[i], "-L") && source->options[i][2])
            ARRAY_PUSH(&folders, path_absolute(pool, source->options[i] + 2));
    for (size_t i = 0; i < tools->library_folders.count; i++)
        ARRAY_PUSH(&folders, tools->library_folders.items[i]);
    for (size_t i = 0; i < source->option_count; i++)
        ARRAY_PUSH(&request->libraries, find_library(pool, source->options[i], &folders));
    for (size_t i = 0; i < folders.count; i++) {
        ARRAY_PUSH(&request->libraries, arena_format(pool, "-L%s", folders.items[i]));
        ARRAY_PUSH(&request->libraries, "-Xlinker");
        ARRAY_PUSH(&request->libraries, arena_format(pool, "-rpath=%s", folders.items[i]));
    }
    if (tools->library)
        ARRAY_PUSH(&request->libraries, tools->library);
    ARRAY_PUSH(&request->libraries, "-lm");
    free(includes.items);
    free(folders.items);
}

/* A baseline is not at fault where its library is missing. */
static bool explain_failure(const kernel_source *source, const char *compiler, const char *log,
                            tl_error *err) {
    if (err->kind != ERROR_BUILD)
        return false;
    log_to_error(log, compiler, err);
    if (strstr(log, "Unsupported gpu architecture")) { /* nvcc lacks the card */
        err->kind = ERROR_UNAVAILABLE;
        return false;
    }
    if (!embedded_find(source->path) || !string_contains_any(log, ABSENT))
        return false;
    const char *what = strstr(err->message, "error: ");
    return error_set_kind(err, ERROR_UNAVAILABLE,
                          "its library is not installed, with its headers: %s",
                          what ? what + strlen("error: ") : err->message);
}

static bool compile_native(const kernel_source *source, host_tools *tools, text *binary, text *log,
                           tl_error *err) {
    arena pool = {0};
    text unit = {0};
    host_tools none = {0};
    tools = tools ? tools : &none;
    source_append_unit(&unit, source);
    shared_object_request request = {.source = text_finish(&unit, &pool), .key = source->key};
    choose_compiler(source, tools, &request);
    add_options(&pool, source, tools, &request);
    bool ok = shared_object_compile(&request, binary, log, err) ||
              explain_failure(source, request.compiler, text_string(log), err);
    free(request.flags.items);
    free(request.libraries.items);
    arena_free(&pool);
    return ok;
}

/* Where that fails for want of a header or a library, the program is not at fault. */
static futhark_kernel *compile_futhark(futhark_request request, host_tools *tools, text *binary,
                                       function_info *info, text *log, tl_error *err) {
    arena pool = {0};
    kernel_source unit;
    request.include_options = tools ? &tools->flags : &(string_list){0};
    futhark_kernel *kernel = futhark_translate(&pool, &request, &unit, info, log, err);
    if (kernel && !compile_native(&unit, tools, binary, log, err)) {
        if (err->kind == ERROR_BUILD && string_contains_any(text_string(log), ABSENT)) {
            err->kind = ERROR_UNAVAILABLE;
            error_record_context(err, "Futhark's code needs the headers and libraries of %s",
                                 request.device->backend);
        }
        futhark_free(kernel);
        kernel = NULL;
    }
    arena_free(&pool);
    return kernel;
}

static void free_tools(host_tools *tools) {
    if (!tools)
        return;
    free(tools->flags.items);
    free(tools->library_folders.items);
    *tools = (host_tools){0};
}

bool host_compile(const device_info *target, const kernel_source *source, host_tools *tools,
                  function_info *info, text *log, tl_error *err) {
    text binary = {0};
    futhark_kernel *kernel = NULL;
    string_copy(info->entry, sizeof(info->entry), source->entry ? source->entry : "");
    bool ok = source->language == LANGUAGE_FUTHARK
                  ? (kernel = compile_futhark((futhark_request){.device = target, .source = source},
                                              tools, &binary, info, log, err)) != NULL
                  : compile_native(source, tools, &binary, log, err);
    futhark_free(kernel);
    free_tools(tools);
    text_free(&binary);
    return ok;
}

static bool load_futhark(const device_info *target, const kernel_source *source, host_tools *tools,
                         host_function *out, function_info *info, text *log, tl_error *err) {
    text binary = {0};
    futhark_request request = {.device = target, .source = source, .will_run = true};
    out->futhark = compile_futhark(request, tools, &binary, info, log, err);
    void *library = out->futhark ? shared_object_load(&binary, err) : NULL;
    text_free(&binary);
    return library && futhark_bind(out->futhark, library, err);
}

/* By its path, so that it finds what lies beside it. */
static void *open_library(const kernel_source *source, text *binary, tl_error *err) {
    arena pool = {0};
    void *library = dlopen(path_absolute(&pool, source->path), RTLD_NOW | RTLD_LOCAL);
    arena_free(&pool);
    if (!library)
        error_record(err, ERROR_BUILD, "the library does not load: %s", dlerror());
    return library && file_read(source->path, (size_t)1 << 32, binary, err) ? library : NULL;
}

static bool find_entry(void *library, const text *binary, const kernel_source *source,
                       host_function *out, tl_error *err) {
    arena pool = {0};
    void *address = dlsym(library, source->entry);
    if (!address) /* with C++ linkage */
        address = dlsym(library, arena_format(&pool, "_Z%zu%sPK12tlbench_call",
                                              strlen(source->entry), source->entry));
    arena_free(&pool);
    memcpy(&out->call, &address, sizeof(address));
    if (!address)
        return entry_type_explain_missing(source->path, binary, source->entry, err);
    return source->language != LANGUAGE_LIBRARY ||
           entry_type_check(source->path, binary, source->entry, err);
}

/* What include/tlbench_sycl.h adds to a library. */
static bool bind_sycl(void *library, host_function *out, tl_error *err) {
    static const library_symbol SYMBOLS[] = {
        {"tlbench_sycl_call", offsetof(host_function, through), false},
        {"tlbench_sycl_wait", offsetof(host_function, finish), false}};
    return library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), out, err) ||
           error_set_kind(err, ERROR_BUILD, "the include of <tlbench_sycl.h> is not compiled");
}

static bool mentions(const text *binary, const char *symbol) {
    return memmem(binary->data, binary->length, symbol, strlen(symbol)) != NULL;
}

static bool load_native(const kernel_source *source, host_tools *tools, host_function *out,
                        function_info *info, text *log, tl_error *err) {
    text binary = {0};
    void *library = NULL;
    if (source->language == LANGUAGE_LIBRARY)
        library = open_library(source, &binary, err);
    else if (compile_native(source, tools, &binary, log, err))
        library = shared_object_load(&binary, err);
    info->has_own_queues =
        library && (mentions(&binary, "clCreateCommandQueue") || mentions(&binary, "SetHostTask"));
    bool ok = library && find_entry(library, &binary, source, out, err) &&
              (source->language != LANGUAGE_SYCL || bind_sycl(library, out, err));
    text_free(&binary);
    return ok;
}

device_function *host_wrap(tlbench_function *call, dtype type) {
    host_function *function = xmalloc(sizeof(*function));
    *function = (host_function){.call = call, .dtype = type};
    return (device_function *)function;
}

device_function *host_build(const device_info *target, const kernel_source *source,
                            host_tools *tools, function_info *info, text *log, tl_error *err) {
    host_function *function = (host_function *)host_wrap(NULL, source->dtype);
    string_copy(info->entry, sizeof(info->entry), source->entry ? source->entry : "");
    bool ok;
    if (source->language == LANGUAGE_FUTHARK)
        ok = load_futhark(target, source, tools, function, info, log, err);
    else if (!source->entry)
        ok = error_set_kind(err, ERROR_BUILD, "the header needs 'entry', the function's name");
    else if (source->language == LANGUAGE_PYTHON)
        ok = python_load(target, source, function, log, err);
    else
        ok = load_native(source, tools, function, info, log, err);
    free_tools(tools);
    if (ok &&
        info->has_own_queues) /* their work would run while the batch is held, before its clock */
        function->holds.broken = MOST_BROKEN_HOLDS;
    if (ok)
        return (device_function *)function;
    futhark_free(function->futhark);
    free(function);
    return NULL;
}
