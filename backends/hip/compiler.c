/* HIP C++ to a code object, through hiprtc where that will do. */
#include "backends/hip/hip.h"
#include "base/file.h"
#include "base/library.h"
#include "source/compiler/compiler_options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *rocm_open(const char *stem, tl_error *err) {
    static const char *const SUFFIXES[] = {"", ".7", ".6", ".5"};
    const char *const roots[] = {getenv("ROCM_PATH"), getenv("HIP_PATH"), "", "/opt/rocm"};
    arena pool = {0};
    string_list names = {0};
    ARRAY_PUSH(&names, stem); /* only gives the error its subject */
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        for (size_t j = 0; roots[i] && j < COUNT_OF(SUFFIXES); j++)
            ARRAY_PUSH(&names, arena_format(&pool, "%s%s%s.so%s", roots[i],
                                            *roots[i] ? "/lib/" : "", stem, SUFFIXES[j]));
    ARRAY_PUSH(&names, NULL);
    void *library = library_open(names.items, err);
    free(names.items);
    arena_free(&pool);
    return library;
}

typedef struct {
    rtc_api rtc;
    const char *library; /* its path; NULL if it was not found */
    tl_error problem;
} hiprtc;

/* Early releases of ROCm 5 have hiprtc inside the runtime. */
static const hiprtc *find_hiprtc(void) {
    static const library_symbol SYMBOLS[] = {
#define X(field, nvrtc, name, params) {"hiprtc" #name, offsetof(rtc_api, field), false},
        EACH_RTC_SYMBOL(X)
#undef X
    };
    static hiprtc found;
    static arena pool;
    if (found.library)
        return &found;
    tl_error ignored;
    void *library = rocm_open("libhiprtc", &found.problem);
    if (!library)
        library = rocm_open("libamdhip64", &ignored);
    if (library && library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &found.rtc, &found.problem))
        found.library = path_of_code(&pool, (void *)found.rtc.version);
    return &found;
}

/* hiprtcVersion is 9.0 in every release; the file's name says more. */
void hip_compiler_name(char *out, size_t size) {
    const char *library = find_hiprtc()->library;
    const char *version = library ? strstr(path_name(library), ".so.") : NULL;
    snprintf(out, size, "%s%s%s", library ? "hiprtc" : "none", version ? " " : "",
             version ? version + strlen(".so.") : "");
}

typedef struct {
    int (*count)(size_t *count);
    int (*name)(size_t index, const char **name);
} target_list;

/* Some releases of hiprtc abort on a target that they do not know, so its back end is asked first.
 * True also where that cannot be done. */
static bool knows_target(arena *pool, const char *library, const char *arch) {
    static const library_symbol SYMBOLS[] = {
        {"amd_comgr_get_isa_count", offsetof(target_list, count), false},
        {"amd_comgr_get_isa_name", offsetof(target_list, name), false},
    };
    const char *names[] = {
        path_matching(pool, arena_format(pool, "%s/libamd_comgr.so.?", path_folder(pool, library))),
        NULL};
    tl_error ignored;
    target_list targets;
    size_t count = 0;
    void *comgr = names[0] ? library_open(names, &ignored) : NULL;
    if (!comgr || !library_bind(comgr, SYMBOLS, COUNT_OF(SYMBOLS), &targets, &ignored) ||
        targets.count(&count))
        return true;
    for (size_t i = 0; i < count; i++) {
        const char *name = NULL;
        if (targets.name(i, &name) || string_ends_with(name, arena_format(pool, "-%s", arch)))
            return true;
    }
    return false;
}

/* The folder that holds hip/, or NULL. */
static const char *own_headers(arena *pool, const char *library) {
    const char *header =
        path_matching(pool, arena_format(pool, "%s/{..,../..}/include/hip/hip_version.h",
                                         path_folder(pool, library)));
    return header ? path_folder(pool, path_folder(pool, header)) : NULL;
}

static void list_options(arena *pool, const cxx_request *request, const char *library,
                         string_list *options) {
    const kernel_source *source = request->source;
    string_list folders = {0};
    source_list_folders(pool, source, &folders);
    const char *own = own_headers(pool, library);
    /* The compiler searches /usr/include by itself, and must do so last. */
    if (own && !file_exists(path_join(pool, own, "stdio.h")))
        ARRAY_PUSH(&folders, own);
    for (size_t i = 0; i < folders.count; i++)
        ARRAY_PUSH(options, arena_format(pool, "-I%s", path_absolute(pool, folders.items[i])));
    ARRAY_PUSH(options, arena_format(pool, "--gpu-architecture=%s", request->target->arch));
    ARRAY_PUSH(options, "-O3");
    ARRAY_PUSH(options, "-std=c++17");
    for (size_t i = 0; i < source->option_count; i++)
        ARRAY_PUSH(options, source->options[i]);
    free(folders.items);
}

/* ROCm 6.3's header for bf16 includes, as files beside itself, some that hiprtc has built in.
 * Through a link, it finds the stand-ins beside itself instead. */
static bool link_bf16_header(arena *pool, const char *library, const char *folder, tl_error *err) {
    static const char NAME[] = "hip/amd_detail/amd_hip_bf16.h";
    const char *own = own_headers(pool, library), *real = own ? path_join(pool, own, NAME) : "";
    return !file_exists(real) || symlink(real, path_join(pool, folder, NAME)) == 0 ||
           error_set(err, "cannot make a link in %s: %s", folder, strerror(errno));
}

static bool run_hiprtc(arena *pool, const hiprtc *compiler, const cxx_request *request,
                       const char *tail, compiled_kernel *out, tl_error *err) {
    static const header_file *const HEADERS[] = {STANDARD_HEADERS, NULL};
    if (!knows_target(pool, compiler->library, request->target->arch))
        return error_set_kind(err, ERROR_UNAVAILABLE, "%s cannot compile for %s",
                              request->target->compiler, request->target->arch);
    /* hiprtc cannot take a header from memory if its name has a folder in it. */
    const char *folder = folder_create_temporary(pool, err);
    if (!folder || !headers_write(HIPRTC_HEADERS, folder, err) ||
        !link_bf16_header(pool, compiler->library, folder, err)) {
        folder_remove(folder);
        return false;
    }
    string_list options = {0};
    ARRAY_PUSH(&options, arena_format(pool, "-I%s", folder));
    list_options(pool, request, compiler->library, &options);
    int status = rtc_compile(&compiler->rtc, "tlbench_unit",
                             cxx_assemble_unit(pool, RTC_PRELUDE, request->source, tail), HEADERS,
                             &options, out);
    free(options.items);
    folder_remove(folder);
    return !status || log_to_error(text_string(&out->log), "hiprtc", err);
}

const char *hip_find_hipcc(arena *pool) {
    const char *library = find_hiprtc()->library;
    const char *const roots[] = {getenv("ROCM_PATH"), getenv("HIP_PATH"),
                                 library ? path_folder(pool, path_folder(pool, library)) : NULL};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (roots[i] && *roots[i] && file_exists(path_join(pool, roots[i], "bin/hipcc")))
            return path_join(pool, roots[i], "bin/hipcc");
    const char *on_path = path_find_program(pool, "hipcc");
    return on_path ? on_path : path_matching(pool, "/opt/rocm/bin/hipcc");
}

static bool takes_too_much_shared(const tl_error *err) {
    static const char *const SIGNS[] = {"local memory limit exceeded", "local memory (", NULL};
    return string_contains_any(err->message, SIGNS);
}

/* Whether hiprtc has stumbled over host code, the runtime's API or the C++ library. */
static bool needs_hipcc(const kernel_source *source, const tl_error *err) {
    static const char HOSTED[] =
        "/include/c\\+\\+/|in namespace 'std'|'[a-z_]+' file not found|(type name|identifier) "
        "'hip(Stream|Error|Event|Success|Malloc|Free|Mem|Device|Get|Set|Launch)";
    return cxx_has_host_code(source) || string_matches(err->message, HOSTED, 0);
}

/* hiprtc where it will do, because it is several times as fast. */
static bool compile_source(arena *pool, const cxx_request *request, const char *tail,
                           compiled_kernel *out, tl_error *err) {
    const hiprtc *compiler = find_hiprtc();
    const char *hipcc = hip_find_hipcc(pool);
    if (hipcc && (!compiler->library || cxx_has_host_code(request->source)))
        return hipcc_compile(pool, hipcc, request, tail, out, err);
    if (!compiler->library) {
        *err = compiler->problem;
        return false;
    }
    if (run_hiprtc(pool, compiler, request, tail, out, err))
        return true;
    if (err->kind != ERROR_BUILD || strstr(err->message, ENTRY_FILE) || takes_too_much_shared(err))
        return false;
    compiled_kernel second = {0};
    tl_error problem;
    error_record(&problem, ERROR_UNAVAILABLE, "the source needs hipcc, which is not installed: %s",
                 err->message);
    bool ok = hipcc && hipcc_compile(pool, hipcc, request, tail, &second, &problem);
    if (!ok && problem.kind != ERROR_BUILD) {
        compiled_kernel_free(&second);
        if (needs_hipcc(request->source, err))
            *err = problem;
        return false;
    }
    compiled_kernel_free(out);
    *out = second;
    *err = problem;
    return ok;
}

static bool compile(const cxx_request *request, const char *tail, compiled_kernel *out,
                    tl_error *err) {
    arena pool = {0};
    bool ok = compile_source(&pool, request, tail, out, err);
    arena_free(&pool);
    if (!ok && takes_too_much_shared(err))
        err->kind = ERROR_UNSUPPORTED;
    if (!ok && string_matches(err->message, "'hip/hip_(bf16|fp8)\\.h' file not found", 0))
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "ROCm's headers are too old, or not installed: %s", err->message);
    return ok;
}

static void finish_key(const cxx_request *request, digest *key) {
    (void)request;
    digest_add_file_stamp(key, find_hiprtc()->library);
    headers_add_to_key(HIPRTC_HEADERS, key);
}

static include_findings find_includes(const kernel_source *source) {
    static const char *const FLAG_VARIABLES[] = {"HIPRTC_COMPILE_OPTIONS_APPEND",
                                                 "AMD_COMGR_DRIVER_OPTIONS_APPEND", NULL};
    arena pool = {0};
    include_search search = {0};
    const char *library = find_hiprtc()->library;
    const char *own = library ? own_headers(&pool, library) : NULL;
    compiler_environment_folders(&pool, &search.folders);
    if (own)
        ARRAY_PUSH(&search.installed, own);
    ARRAY_PUSH(&search.installed, "/usr/local/include");
    ARRAY_PUSH(&search.installed, "/usr/include");
    include_findings found = source_find_includes(source, search, FLAG_VARIABLES);
    arena_free(&pool);
    return found;
}

const cxx_compiler hip_compiler = {"hip", finish_key, find_includes, compile,
                                   code_object_list_kernels};
