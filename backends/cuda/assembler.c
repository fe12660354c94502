/* Only ptxas can tell whether PTX is sound, and how many registers it needs. */
#include "backends/cuda/cuda.h"
#include "base/cache.h"
#include "base/file.h"
#include "source/compiler/cached_compile.h"
#include "source/compiler/compiler_options.h"

#include <string.h>

/* An entry is the log of a run that succeeded. */
static const char SECTION[] = "assembled";

static digest key_of(const assembly *job) {
    digest key = {0};
    digest_add_string(&key, job->ptx);
    digest_add_file_stamp(&key, job->program);
    FOR_EACH (option, job->options)
        digest_add_string(&key, option);
    compiler_environment_add(&key);
    return key;
}

static bool run(const assembly *job, text *log, tl_error *err) {
    arena pool = {0};
    const char *folder = folder_create_temporary(&pool, err);
    bool ok =
        folder && headers_write((header_file[]){{"unit.ptx", job->ptx}, {NULL, NULL}}, folder, err);
    if (ok) {
        const char *input = path_join(&pool, folder, "unit.ptx");
        const char *const files[] = {input, "-o", path_join(&pool, folder, "unit.cubin"), NULL};
        ok = compiler_run(job->program, &job->options, files, log, err);
        text_replace_all(log, input, job->name);
    }
    folder_remove(folder);
    arena_free(&pool);
    return ok;
}

bool cuda_assemble(const assembly *job, text *log, tl_error *err) {
    digest key = key_of(job);
    text messages = {0};
    bool ok = job->cacheable && cache_get(SECTION, key, &messages);
    if (!ok && (ok = run(job, &messages, err)) && job->cacheable)
        cache_put(SECTION, key, text_string(&messages), messages.length);
    text_append(log, text_string(&messages));
    text_free(&messages);
    return ok;
}
