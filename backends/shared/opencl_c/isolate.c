/* Real files hold kernels for several kinds of device, and a compiler rejects them all for one. */
#include "backends/shared/opencl_c/opencl_c.h"
#include "source/tokens.h"

#include <stdlib.h>

typedef struct {
    const char *original, *entry;
    char *kept;           /* a copy, with spaces for what has been dropped */
    token_list all, code; /* of the original; the second lacks directives */
} isolation;

static bool is_kept(const isolation *job, const token *at) {
    return job->kept[at->start - job->original] != ' ';
}

static size_t count_mentions(const isolation *job, const token *name) {
    size_t count = 0;
    for (const token *at = job->all.items; at->kind != TOKEN_END; at++)
        count += token_is(at, name->text) && is_kept(job, at);
    return count;
}

/* Lines and directives stay. */
static void drop(isolation *job, const token *first, const token *last) {
    for (const token *at = first; at <= last; at++)
        for (const char *c = at->start; c < at->end; c++)
            job->kept[c - job->original] = *c == '\n' ? '\n' : ' ';
}

/* The closing brace, if a function's definition has its name here. */
static const token *definition_end(const token *name) {
    if (name->kind != TOKEN_NAME || name->text[0] == '_' || !token_is(name + 1, "("))
        return NULL;
    const token *body = token_next(tokens_seek(name + 2, ")"));
    const token *end = token_is(body, "{") ? tokens_seek(body + 1, "}") : NULL;
    return end && token_is(end, "}") ? end : NULL;
}

/* Dropping too much is safe: the build then fails, and the first error stands. */
static bool drop_unused(isolation *job) {
    bool dropped = false;
    for (const token *at = job->code.items, *declaration = at; at->kind != TOKEN_END;) {
        const token *end = definition_end(at);
        if (end && is_kept(job, at) && !token_is(at, job->entry) && count_mentions(job, at) == 1) {
            drop(job, declaration, end);
            dropped = true;
        }
        if (token_among(at, "; }"))
            declaration = at + 1;
        at = token_is(at, "{") ? tokens_seek(at + 1, "}") : at + 1;
    }
    return dropped;
}

const char *opencl_isolate_entry(arena *pool, const char *code, const char *entry) {
    isolation job = {code, entry, arena_string(pool, code), .all = tokens_of(pool, code)};
    job.code = tokens_outside_directives(&job.all);
    bool changed = false;
    while (drop_unused(&job)) /* what only a dropped function called is unused in turn */
        changed = true;
    free(job.all.items);
    free(job.code.items);
    return changed ? job.kept : NULL;
}
