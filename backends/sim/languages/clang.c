#include "backends/sim/languages/clang.h"

#include "backends/sim/languages/clang_rewrite.h"
#include "base/cache.h"
#include "base/embedded.h"
#include "base/file.h"
#include "source/compiler/cached_compile.h"
#include "source/compiler/compiler_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_VERSION = 14, NEWEST_TRIED = 19, LARGEST_PRODUCT = 1 << 28 };
static const char SECTION[] = "clang", PRELUDES[] = "backends/sim/languages/prelude/";
/* Raise this when a front end comes to compile the same source in another way. */
static const char CACHE_VERSION[] = "1";

/* Finding it */

/* From a path such as /usr/lib/llvm-15/bin/clang or /opt/llvm/bin/clang-15, or else from the folder
 * of its own headers. */
static int version_of(arena *pool, const char *program) {
    const char *path = path_resolve(pool, program), *name = path_name(path);
    if (string_starts_with(name, "clang-"))
        return (int)strtol(name + strlen("clang-"), NULL, 10);
    const char *headers = path_matching(
        pool, arena_format(pool, "%s/../lib{,64}/clang/[1-9]*", path_folder(pool, path)));
    return headers ? (int)strtol(path_name(headers), NULL, 10) : 0;
}

static const char *find_program(arena *pool, int *version, tl_error *err) {
    const char *chosen = getenv("TLBENCH_CLANG"), *program = NULL;
    if (chosen && *chosen) {
        program = strchr(chosen, '/') ? chosen : path_find_program(pool, chosen);
    } else {
        for (int number = NEWEST_TRIED; !program && number >= OLDEST_VERSION; number--)
            program = path_find_program(pool, arena_format(pool, "clang-%d", number));
        program = program ? program : path_find_program(pool, "clang");
    }
    *version = program && file_exists(program) ? version_of(pool, program) : 0;
    if (*version >= OLDEST_VERSION)
        return program;
    if (chosen && *chosen)
        error_record(err, ERROR_UNAVAILABLE, "TLBENCH_CLANG names no clang %d or later: '%s'",
                     OLDEST_VERSION, chosen);
    else
        error_record(err, ERROR_UNAVAILABLE,
                     "the simulator needs clang %d or later for OpenCL C, HIP and Metal; install "
                     "the package clang",
                     OLDEST_VERSION);
    return NULL;
}

bool clang_find(char *name, size_t size, tl_error *err) {
    arena pool = {0};
    int version = 0;
    bool found = find_program(&pool, &version, err);
    if (found)
        snprintf(name, size, "clang %d", version);
    arena_free(&pool);
    return found;
}

bool clang_open(clang_job *job, const translation_request *request, compiled_kernel *out,
                tl_error *err) {
    *job = (clang_job){request, out, .folder = NULL};
    job->program = find_program(&job->pool, &job->version, err);
    digest_add_string(&job->tools, CACHE_VERSION);
    digest_add_file_stamp(&job->tools, job->program);
    compiler_environment_add(&job->tools);
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++)
        if (string_starts_with(file->path, PRELUDES))
            digest_add_string(&job->tools, file->data);
    return job->program;
}

void clang_close(clang_job *job) {
    if (job->folder)
        folder_remove(job->folder);
    ir_free(&job->module);
    arena_free(&job->pool);
}

/* Its words */

void clang_add_words(clang_job *job, string_list *words, const char *more) {
    for (char *rest = arena_string(&job->pool, more); rest;)
        ARENA_PUSH(&job->pool, words, strsep(&rest, " "));
}

void clang_add_cxx_words(clang_job *job, string_list *words) {
    clang_add_words(job, words,
                    "-x cuda --cuda-device-only --cuda-gpu-arch=sm_70 --cuda-path=/nonexistent "
                    "-nocudainc -nocudalib -Wno-everything -fno-strict-aliasing -fwrapv");
    clang_add_half_words(job, words);
}

void clang_add_half_words(clang_job *job, string_list *words) {
    if (job->version < 19) /* which lack _Float16 on this target */
        clang_add_words(job, words,
                        "-D_Float16=__fp16 -Xclang -fnative-half-type "
                        "-Xclang -fnative-half-arguments-and-returns");
}

/* The other options are for other compilers, or choose a speed that the simulator does not have. */
static void add_options(clang_job *job, string_list *words) {
    const kernel_source *source = job->request->source;
    for (size_t i = 0; i < source->option_count;) {
        compiler_option option =
            compiler_option_read(source->options + i, source->option_count - i);
        bool matters = string_matches(source->options[i], "^-([DUI]|i[nqsdm])", 0) &&
                       option.kind != OPTION_UNKNOWN;
        for (size_t end = i + option.words; i < end; i++)
            if (matters)
                ARENA_PUSH(&job->pool, words, source->options[i]);
    }
}

/* With -O1 clang marks where variables' lives begin. With -fwrapv an offset that overflows is not
 * widened, which would hide it. */
void clang_add_text_words(clang_job *job, string_list *words) {
    clang_add_words(job, words,
                    "-S -emit-llvm -O1 -Xclang -disable-llvm-passes -fwrapv -fno-strict-aliasing "
                    "-fno-discard-value-names -gline-directives-only -fdebug-compilation-dir=. "
                    "-funroll-loops -Wno-everything -ferror-limit=5 -fno-crash-diagnostics");
}

void clang_add_source_words(clang_job *job, string_list *words) {
    clang_add_text_words(job, words);
    string_list folders = {0};
    source_list_folders(&job->pool, job->request->source, &folders);
    FOR_EACH (folder, folders)
        ARENA_PUSH(&job->pool, words, arena_format(&job->pool, "-I%s", folder));
    free(folders.items);
    add_options(job, words);
}

/* Running it */

static bool make_folder(clang_job *job, tl_error *err) {
    if (job->folder)
        return true;
    bool ok = (job->folder = folder_create_temporary(&job->pool, err));
    for (const embedded_file *file = EMBEDDED_FILES; ok && file->path; file++) {
        if (!string_starts_with(file->path, PRELUDES))
            continue;
        const char *name = path_name(file->path);
        const char *marked =
            arena_format(&job->pool, "#line 1 \"" PRELUDE_MARK "%s\"\n%s", name, file->data);
        ok = headers_write((header_file[]){{name, marked}, {0}}, job->folder, err);
    }
    return ok;
}

bool clang_write_files(clang_job *job, const header_file *files, tl_error *err) {
    return make_folder(job, err) && headers_write(files, job->folder, err);
}

bool clang_run(clang_job *job, const string_list *words, const char *input, text *product,
               tl_error *err) {
    const char *name = arena_format(&job->pool, "unit/input%d", job->runs++);
    if (!clang_write_files(job, (header_file[]){{name, input}, {0}}, err))
        return false;
    const char *from = path_join(&job->pool, job->folder, name);
    const char *to = path_join(&job->pool, job->folder, "unit/product");
    text_clear(&job->out->log);
    text_clear(product);
    job->out->info.from_cache = false;
    bool ok = compiler_run(job->program, words,
                           (const char *[]){"-isystem", job->folder, from, "-o", to, NULL},
                           &job->out->log, err);
    text_replace_all(&job->out->log, arena_format(&job->pool, "%s/", job->folder), PRELUDE_MARK);
    return ok && file_read(to, LARGEST_PRODUCT, product, err);
}

/* The line that says most about why clang gave up. */
static const char *complaint(clang_job *job, const tl_error *err) {
    const char *line = log_first_error(&job->pool, text_string(&job->out->log));
    return line ? strstr(line, "rror") - 1 : arena_string(&job->pool, err->message);
}

bool clang_run_own(clang_job *job, const string_list *words, const char *input, text *product,
                   tl_error *err) {
    digest key = job->tools;
    FOR_EACH (word, *words)
        digest_add_string(&key, word);
    digest_add_string(&key, input);
    if (cache_get(SECTION, key, product))
        return true;
    if (clang_run(job, words, input, product, err)) {
        cache_put(SECTION, key, product->data, product->length);
        return true;
    }
    if (!error_is_skip(err))
        error_record(err, ERROR_UNSUPPORTED, "clang %d cannot build this for the simulator: %s",
                     job->version, complaint(job, err));
    return false;
}

/* The source */

static include_findings find_includes(clang_job *job) {
    include_search search = {0};
    compiler_environment_folders(&job->pool, &search.folders);
    ARRAY_PUSH(&search.installed, "/usr/local/include");
    ARRAY_PUSH(&search.installed, "/usr/include");
    /* ROCm's headers may be installed, and are many, but the preludes stand in for them. */
    kernel_source source = *job->request->source;
    text code = {0};
    text_append(&code, source.text);
    text_replace_all(&code, "<hip/hip_", "<prelude/");
    source.text = text_finish(&code, &job->pool);
    return source_find_includes(&source, search, (const char *[]){NULL});
}

/* The source's own key is of no use here, for it tells the devices apart. */
static digest source_key(clang_job *job, int64_t variant, digest includes) {
    const kernel_source *source = job->request->source;
    digest key = job->tools;
    text unit = {0};
    string_list words = {0};
    source_append_unit(&unit, source);
    digest_add_string(&key, text_finish(&unit, &job->pool));
    clang_add_source_words(job, &words);
    FOR_EACH (word, words)
        digest_add_string(&key, word);
    for (size_t i = 0; i < source->option_count; i++)
        digest_add_string(&key, source->options[i]);
    digest_add_string(&key, source->entry);
    digest_add(&key, &variant, sizeof(variant));
    digest_add(&key, &includes, sizeof(includes));
    return key;
}

bool clang_read_source(clang_job *job, int64_t variant,
                       bool (*compile)(clang_job *job, text *code, tl_error *err), tl_error *err) {
    include_findings read = find_includes(job);
    digest key = source_key(job, variant, read.hash);
    text code = {0};
    bool ok = job->out->info.from_cache = read.complete && cache_get(SECTION, key, &code);
    if (!ok && compile(job, &code, err)) {
        ok = true;
        text_replace_all(&code, arena_format(&job->pool, "%s/", job->folder), PRELUDE_MARK);
        /* A file may have been edited while the compiler ran. */
        if (read.complete && digest_equal(read.hash, find_includes(job).hash))
            cache_put(SECTION, key, code.data, code.length);
    }
    if (ok)
        ir_read(&job->module, text_string(&code), false);
    text_free(&code);
    return ok;
}

/* PTX */

static bool measure_shared(clang_job *job, tl_error *err) {
    int64_t bytes = 0, room = job->request->target->max_shared;
    FOR_EACH (symbol, job->module.symbols)
        if (symbol->is_used && ir_is_shared(symbol) && !symbol->is_builtin)
            bytes += (int64_t)ir_variable_type(&job->module, symbol)->size;
    job->out->info.shared_bytes = bytes;
    return bytes <= room ||
           error_set_kind(err, ERROR_UNSUPPORTED,
                          "the kernel needs %lld bytes of shared memory; the device has %lld",
                          (long long)bytes, (long long)room);
}

bool clang_finish(clang_job *job, ir_symbol *entry, tl_error *err) {
    const translation_request *request = job->request;
    rewriting build = {&job->module,
                       request->literal,
                       .takes_ptx = request->source->language == LANGUAGE_OPENCL,
                       .counts_rounds =
                           request->literal && request->source->language != LANGUAGE_HIP,
                       .wraps_shifts = request->source->language == LANGUAGE_METAL,
                       .source = request->source->text};
    string_list words = {0};
    clang_add_words(job, &words,
                    "-cc1 -triple nvptx64-nvidia-cuda -target-cpu sm_70 -target-feature +ptx64 "
                    "-S -x ir -w -fno-verbose-asm -mllvm -unroll-runtime=false");
    clang_add_words(job, &words, request->literal ? "-O1" : "-O2");
    text code = {0}, ptx = {0};
    ir_use(&job->module, entry);
    bool ok = measure_shared(job, err) && rewrite_module(&build, entry, &code, err) &&
              clang_run_own(job, &words, text_string(&code), &ptx, err);
    if (ok)
        rewrite_ptx(&build, entry, text_string(&ptx), &job->out->binary);
    text_free(&code);
    text_free(&ptx);
    return ok;
}
