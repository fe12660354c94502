/* CUDA C++ to a cubin: NVRTC where it will do, because it is ten times as fast, and else nvcc. */
#include "backends/cuda/cuda.h"
#include "base/file.h"
#include "source/compiler/cached_compile.h"
#include "source/lexer.h"
#include "source/torch_extension.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const cxx_request *request;
    const kernel_source *source;
    const cuda_toolkit *kit;
    arena pool;
    const char *tail;
    const char *rtc_prelude;
} compile_job;

static const char *assemble_unit(compile_job *job, const char *prelude) {
    if (job->source->language == LANGUAGE_HIP)
        prelude = arena_format(&job->pool, "%s#include <hip/hip_runtime.h>\n", prelude);
    return cxx_assemble_unit(&job->pool, prelude, job->source, job->tail);
}

static long arch_number(const cxx_request *request) {
    return cuda_arch_number(request->target->arch);
}

/* From Hopper on, a card's own instructions (wgmma and the like) need the suffix. */
static const char *real_arch(compile_job *job) {
    const cxx_request *request = job->request;
    int64_t version = request->target->cuda_version;
    bool specific =
        request->for_device && arch_number(request) >= 90 && (!version || version >= 12000);
    return arena_format(&job->pool, "%s%s", request->target->arch, specific ? "a" : "");
}

static void add_common_options(compile_job *job, const char *arch, string_list *options) {
    const kernel_source *source = job->source;
    if (!source_has_option(source, "-arch") && !source_has_option(source, "--gpu-architecture") &&
        !source_has_option(source, "-gencode"))
        ARRAY_PUSH(options, arena_format(&job->pool, "--gpu-architecture=%s", arch));
    if (!source_has_option(source, "-std") && !source_has_option(source, "--std"))
        ARRAY_PUSH(options, "--std=c++17");
    if (job->request->line_info)
        ARRAY_PUSH(options, "-lineinfo");
    if (job->request->product == PRODUCT_LITERAL_PTX && !source_has_option(source, "-G"))
        ARRAY_PUSH(options, "-G");
    ARRAY_PUSH(options, "--ptxas-options=-v");
    string_list folders = {0};
    source_list_folders(&job->pool, source, &folders);
    for (size_t i = 0; i < folders.count; i++)
        ARRAY_PUSH(options, arena_format(&job->pool, "-I%s", folders.items[i]));
    free(folders.items);
}

/* A card that is newer than the compiler gets PTX for the nearest architecture, which its driver
 * finishes. A target that was only named must be known. */
static bool can_reach(const compile_job *job, const char *compiler, long nearest, tl_error *err) {
    const cxx_request *request = job->request;
    return nearest == arch_number(request) || (nearest && request->for_device) ||
           error_set_kind(err, ERROR_UNAVAILABLE, "%s cannot compile for %s", compiler,
                          request->target->arch);
}

/* Turns "file(3): error" into "file:3: error", as the other compilers have it. */
static void normalise_locations(text *log) {
    for (char *close = log->data; close && (close = strstr(close, "): ")); close++) {
        char *open = close;
        while (open > log->data && isdigit((unsigned char)open[-1]))
            open--;
        if (open == close || open == log->data || open[-1] != '(')
            continue;
        open[-1] = ':';
        memmove(close, close + 1, strlen(close));
        log->length--;
    }
}

static bool explain_failure(const compiled_kernel *out, const char *compiler, tl_error *err) {
    log_to_error(text_string(&out->log), compiler, err);
    if (strstr(err->message, "uses too much shared data"))
        err->kind = ERROR_UNSUPPORTED;
    return false;
}

static bool run_nvrtc(compile_job *job, compiled_kernel *out, tl_error *err) {
    /* Usual on nvcc's command line, and what NVRTC does anyway. */
    static const char *const NEEDLESS[] = {"-O2", "-O3", "--expt-relaxed-constexpr", NULL};
    static const header_file *const HEADERS[] = {STANDARD_HEADERS, NVRTC_HEADERS,
                                                 HIP_ON_CUDA_HEADERS, NULL};
    const cuda_toolkit *kit = job->kit;
    rtc_api rtc = kit->rtc;
    const char *arch = real_arch(job);
    long nearest = nvrtc_nearest_arch(&kit->extras, arch_number(job->request));
    bool is_too_new = nearest != arch_number(job->request);
    if (!can_reach(job, job->request->target->compiler, nearest, err))
        return false;
    if (is_too_new)
        arch = arena_format(&job->pool, "compute_%ld", nearest);
    else if (job->request->product == PRODUCT_LITERAL_PTX) /* ptxas has seen the other build */
        arch = arena_format(&job->pool, "compute_%s", arch + strlen("sm_"));
    if (is_too_new || job->request->product != PRODUCT_BINARY) {
        rtc.code_size = kit->extras.ptx_size;
        rtc.code = kit->extras.ptx;
    }
    string_list options = {0};
    add_common_options(job, arch, &options);
    for (size_t i = 0; i < kit->includes.count; i++)
        ARRAY_PUSH(&options, arena_format(&job->pool, "-I%s", kit->includes.items[i]));
    if (kit->version >= 12090) /* a hit in its own cache would leave out ptxas's figures */
        ARRAY_PUSH(&options, "--no-cache");
    for (size_t i = 0; i < job->source->option_count; i++) {
        const char *option = job->source->options[i];
        if (!string_contains_any(option, NEEDLESS) || strchr(option, '=') ||
            (i && string_starts_with(job->source->options[i - 1], "-X")))
            ARRAY_PUSH(&options, option);
    }
    int status = rtc_compile(&rtc, job->source->path, assemble_unit(job, job->rtc_prelude), HEADERS,
                             &options, out);
    free(options.items);
    normalise_locations(&out->log);
    return !status || explain_failure(out, "NVRTC", err);
}

/* After a program that writes `product` has run, reads that into out->binary. */
static bool take_product(bool made, const char *program, const char *product, compiled_kernel *out,
                         tl_error *err) {
    string_copy(out->info.compiler, sizeof(out->info.compiler), path_name(program));
    normalise_locations(&out->log);
    if (!made)
        return err->kind == ERROR_BUILD && explain_failure(out, path_name(program), err);
    return file_read(product, (size_t)1 << 30, &out->binary, err);
}

static bool write_file(const char *folder, const char *name, const char *contents, tl_error *err) {
    return headers_write((header_file[]){{name, contents}, {NULL, NULL}}, folder, err);
}

static void add_nvcc_options(compile_job *job, const char *arch, string_list *words) {
    ARRAY_PUSH(words, "--expt-relaxed-constexpr");
    add_common_options(job, arch, words);
    for (size_t i = 0; i < job->source->option_count; i++)
        ARRAY_PUSH(words, job->source->options[i]);
}

/* `nvcc -ptx` stops short of ptxas, so this takes the step that a build for a card would. */
static bool assemble_product(compile_job *job, compiled_kernel *out, tl_error *err) {
    assembly work = {job->kit->nvcc, .ptx = text_string(&out->binary),
                     .name = arena_format(&job->pool, "the PTX of %s", job->source->path),
                     .cacheable = job->source->cacheable};
    ARRAY_PUSH(&work.options, "-cubin");
    add_nvcc_options(job, real_arch(job), &work.options);
    bool ok = cuda_assemble(&work, &out->log, err) ||
              (err->kind == ERROR_BUILD && explain_failure(out, "ptxas", err));
    free(work.options.items);
    return ok;
}

static bool run_nvcc(compile_job *job, compiled_kernel *out, tl_error *err) {
    long nearest = nvcc_nearest_arch(job->kit->nvcc, arch_number(job->request));
    if (!can_reach(job, "nvcc", nearest, err))
        return false;
    bool is_too_new = nearest != arch_number(job->request);
    bool makes_ptx = is_too_new || job->request->product != PRODUCT_BINARY;
    const char *arch =
        is_too_new ? arena_format(&job->pool, "compute_%ld", nearest) : real_arch(job);
    const char *folder = folder_create_temporary(&job->pool, err);
    bool ok = folder && write_file(folder, "tlbench_unit.cu", assemble_unit(job, ""), err) &&
              headers_write(HIP_ON_CUDA_HEADERS, folder, err);
    if (ok) {
        compile_command nvcc = {.compiler = job->kit->nvcc,
                                .step = makes_ptx ? "-ptx" : "-cubin",
                                .folder = folder,
                                .product = path_join(&job->pool, folder, "unit.out"),
                                .cacheable = job->source->cacheable};
        string_list *words = &nvcc.words;
        ARRAY_PUSH(words, arena_format(&job->pool, "-I%s", folder));
        add_nvcc_options(job, arch, words);
        ARRAY_PUSH(words, path_join(&job->pool, folder, "tlbench_unit.cu"));
        out->has_own_cache = true;
        ok = take_product(cached_compile(&nvcc, &out->log, &out->info.from_cache, err),
                          nvcc.compiler, nvcc.product, out, err);
        free(words->items);
    }
    folder_remove(folder);
    return ok &&
           (is_too_new || job->request->product != PRODUCT_PTX || assemble_product(job, out, err));
}

/* An error that nvcc would only repeat. */
static bool is_final(const tl_error *err) {
    static const char *const PLAIN[] = {ENTRY_FILE, "error: expected a \"",
                                        "static assertion failed", "ptxas error", NULL};
    return string_contains_any(err->message, PLAIN);
}

static bool needs_nvcc(const compiled_kernel *failed) {
    static const char *const HOSTED[] = {"not allowed in JIT mode",
                                         "namespace \"std\" has no member", NULL};
    const char *log = text_string(&failed->log);
    const char *missing = strstr(log, "open source file \"");
    const char *name = missing ? strchr(missing, '"') + 1 : NULL;
    /* A missing header without a folder or an extension is one of the C++ library's. */
    return string_contains_any(log, HOSTED) || (name && name[strcspn(name, "./\"")] == '"');
}

static bool compile_source(compile_job *job, compiled_kernel *out, tl_error *err) {
    static const char *const NO_HOST_COMPILER[] = {"Failed to preprocess host compiler",
                                                   "unsupported GNU version", NULL};
    const cuda_toolkit *kit = job->kit;
    if (!kit->version && !kit->nvcc)
        return error_set_kind(err, ERROR_UNAVAILABLE, "%s, and nor is nvcc", kit->problem.message);
    bool try_nvrtc = kit->version && !(kit->nvcc && cxx_has_host_code(job->source));
    if (try_nvrtc && run_nvrtc(job, out, err))
        return true;
    if (try_nvrtc && (err->kind != ERROR_BUILD || is_final(err)))
        return false;
    if (kit->nvcc) {
        compiled_kernel second = {0};
        tl_error problem;
        bool ok = run_nvcc(job, &second, &problem);
        bool broken = !ok && string_contains_any(text_string(&second.log), NO_HOST_COMPILER);
        bool is_of_no_use = broken || (!ok && problem.kind == ERROR_UNAVAILABLE);
        if (is_of_no_use && try_nvrtc && !needs_nvcc(out)) { /* NVRTC's error stands */
            compiled_kernel_free(&second);
            return false;
        }
        compiled_kernel_free(out);
        *out = second;
        if (broken)
            return error_set_kind(err, ERROR_UNAVAILABLE,
                                  "nvcc finds no host compiler that it supports");
        if (!ok)
            *err = problem;
        return ok;
    }
    if (needs_nvcc(out)) {
        err->kind = ERROR_UNAVAILABLE;
        return error_prefix(err, "the source needs nvcc, which is not installed");
    }
    return false;
}

static bool compile_extension(compile_job *job, compiled_kernel *out, tl_error *err) {
    kernel_source *changed = arena_alloc(&job->pool, 1, sizeof(*changed));
    const kernel_source whole = *job->source;
    *changed = extension_for_nvrtc(&job->pool, whole);
    job->source = changed;
    job->rtc_prelude = arena_format(&job->pool, "%s\n%s", RTC_PRELUDE, extension_prelude());
    if (job->kit->version ? run_nvrtc(job, out, err)
                          : error_set_kind(err, ERROR_BUILD, "%s", job->kit->problem.message))
        return true;
    if (err->kind != ERROR_BUILD || is_final(err))
        return false;
    *changed = whole;
    if (!job->kit->nvcc || !extension_for_nvcc(&job->pool, changed)) {
        err->kind = ERROR_UNAVAILABLE;
        return error_prefix(
            err, "without nvcc and the headers of TLBENCH_PYTHON's PyTorch, it does not compile");
    }
    compiled_kernel_free(out);
    return run_nvcc(job, out, err);
}

/* The simulator also takes PTX that is meant for a later card than its own. */
static const char *arch_for_ptx(compile_job *job) {
    const char *directive = strstr(code_without_comments(&job->pool, job->source->text), ".target");
    const char *own = directive ? strstr(directive, "sm_") : NULL;
    bool is_later = own && strtol(own + strlen("sm_"), NULL, 10) > arch_number(job->request);
    return job->request->for_device && is_later
               ? arena_copy(&job->pool, own, strcspn(own, ", \t\r\n"))
               : real_arch(job);
}

/* For where no driver will see the file. The simulator can do without, if ptxas is missing or is
 * older than the file. */
static bool assemble_ptx(compile_job *job, compiled_kernel *out, tl_error *err) {
    static const char *const TOO_OLD[] = {"Unsupported .version", "option 'gpu-name'", NULL};
    bool is_optional = job->request->for_device;
    const char *ptxas = cuda_find_program(&job->pool, "ptxas");
    if (!ptxas)
        return is_optional || error_set_kind(err, ERROR_UNAVAILABLE, "ptxas is not installed");
    const char *options[] = {"-v", arena_format(&job->pool, "-arch=%s", arch_for_ptx(job))};
    assembly work = {ptxas,
                     {.items = options, .count = COUNT_OF(options)},
                     job->source->text,
                     job->source->path,
                     false};
    if (cuda_assemble(&work, &out->log, err))
        return true;
    if (is_optional && string_contains_any(text_string(&out->log), TOO_OLD)) {
        text_clear(&out->log);
        return true;
    }
    return err->kind == ERROR_BUILD && explain_failure(out, "ptxas", err);
}

static bool compile(const cxx_request *request, const char *tail, compiled_kernel *out,
                    tl_error *err) {
    const kernel_source *source = request->source;
    compile_job job = {request, source, cuda_toolkit_find(), .tail = tail,
                       .rtc_prelude = RTC_PRELUDE};
    bool ok = true;
    if (source->language == LANGUAGE_PTX || source->language == LANGUAGE_CUBIN) {
        if (source->language == LANGUAGE_PTX &&
            (!request->for_device || request->product == PRODUCT_PTX))
            ok = assemble_ptx(&job, out, err);
        if (source->language == LANGUAGE_PTX && !request->for_device)
            string_copy(out->info.compiler, sizeof(out->info.compiler), "ptxas");
        text_clear(&out->binary);
        text_append_bytes(&out->binary, source->text, source->size);
        if (source->language == LANGUAGE_CUBIN && !elf_is(&out->binary))
            ok = error_set_kind(err, ERROR_BUILD, "%s is not a cubin", source->path);
    } else {
        ok = (source_is_torch_extension(source->text) ? compile_extension
                                                      : compile_source)(&job, out, err);
        if (!ok)
            cuda_blame_missing_headers(job.kit, text_string(&out->log), err);
    }
    if (!ok)
        ptxas_take_figures(&out->log, &(kernel_list){0});
    arena_free(&job.pool);
    return ok;
}

static bool list(arena *pool, compiled_kernel *compiled, kernel_list *kernels, tl_error *err) {
    if (!elf_is(&compiled->binary))
        ptx_list_kernels(pool, text_string(&compiled->binary), kernels);
    else if (!cubin_list_kernels(pool, &compiled->binary, kernels, err))
        return false;
    ptxas_take_figures(&compiled->log, kernels);
    return true;
}

static void finish_key(const cxx_request *request, digest *key) {
    (void)request;
    const cuda_toolkit *kit = cuda_toolkit_find();
    digest_add_file_stamp(key, kit->library);
    digest_add_file_stamp(key, kit->nvcc);
    for (size_t i = 0; i < kit->includes.count; i++)
        digest_add_string(key, kit->includes.items[i]);
    digest_add_string(key, extension_prelude());
    headers_add_to_key(NVRTC_HEADERS, key);
    headers_add_to_key(HIP_ON_CUDA_HEADERS, key);
}

static include_findings find_includes(const kernel_source *source) {
    const cuda_toolkit *kit = cuda_toolkit_find();
    include_search search = {0};
    for (size_t i = 0; i < kit->includes.count; i++)
        ARRAY_PUSH(&search.installed, kit->includes.items[i]);
    return source_find_includes(source, search, (const char *[]){NULL});
}

const cxx_compiler cuda_compiler = {"cuda", finish_key, find_includes, compile, list};
