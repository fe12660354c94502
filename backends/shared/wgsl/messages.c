#include "backends/shared/wgsl/messages.h"

#include "backends/shared/toolchain/toolchain.h"
#include "backends/shared/wgpu/context.h"

#include <stdlib.h>
#include <string.h>

/* How it speaks of WGSL that other compilers take. */
static const char *const LACKS[] = {"not yet supported",
                                    "not yet implemented",
                                    "not supported in the current environment",
                                    "enable-extension `chromium",
                                    "identifier: `subgroupElect`",
                                    "can't be passed into functions",
                                    "requires capability",
                                    NULL};

typedef struct {
    const char *summary, *note;
    long line; /* 0 if it names none */
} complaint_parts;

static const char *after(const char *line, const char *mark) {
    const char *found = strstr(line, mark);
    return found ? found + strlen(mark) : NULL;
}

/* A summary is followed by excerpts, each under `┌─ UNIT:LINE:COLUMN`, and by notes after `=`. The
 * last excerpt and the last note are the most exact. An excerpt's own lines are `LINE │ CODE`, and
 * under each stand the marks of what it is about. */
static complaint_parts take_apart(arena *pool, const char *complaint) {
    complaint_parts parts = {0};
    long quoted = 0;
    for (char *rest = arena_string(pool, complaint); rest;) {
        const char *line = strsep(&rest, "\n"), *found = NULL;
        line += strspn(line, " ");
        if (string_matches(line, "^[0-9]+ │", 0))
            quoted = strtol(line, NULL, 10);
        else if (string_starts_with(line, "│") && strchr(line, '^'))
            parts.line = quoted;
        else if ((found = after(line, "┌─ ")) && strchr(found, ':'))
            parts.line = strtol(strchr(found, ':') + 1, NULL, 10);
        else if (string_starts_with(line, "= ") && !string_starts_with(line, "= note:"))
            parts.note = line + strlen("= ");
        else if (*line && !parts.summary && !wgpu_is_heading(line))
            parts.summary = (found = after(line, " error: ")) ? found : line;
    }
    return parts;
}

void wgsl_messages_fail(const wgsl_text *source, const char *complaint, text *log, tl_error *err) {
    arena pool = {0};
    complaint_parts parts = take_apart(&pool, complaint);
    wgsl_place place = wgsl_place_of(source, parts.line ? parts.line : (long)source->places.count);
    const char *where =
        parts.line ? arena_format(&pool, "%s:%d", place.file, place.number) : place.file;
    const char *what = arena_format(&pool, "%s%s%s", parts.summary ? parts.summary : complaint,
                                    parts.note ? ": " : "", parts.note ? parts.note : "");
    text_printf(log, "%s: error: %s\n", where, what);
    if (string_contains_any(what, LACKS))
        error_record(err, ERROR_UNSUPPORTED, "%s: %s lacks this: %s", where, wgpu_version(), what);
    else
        error_record(err, ERROR_BUILD, "%s: error: %s", where, what);
    arena_free(&pool);
}
