/* From Futhark's messages to errors of one line. */
#include "backends/shared/futhark/parts.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/file.h"
#include "source/futhark_imports.h"

#include <ctype.h>
#include <string.h>

void futhark_restore_paths(const char *path, text *message) {
    arena pool = {0};
    const char *given = path_folder(&pool, futhark_path(&pool, path));
    text_replace_all(message, arena_format(&pool, " %s/", given),
                     arena_format(&pool, " %.*s", (int)(path_name(path) - path), path));
    arena_free(&pool);
}

/* Without Futhark's "Error:" and its full stop, and with one blank for any white space. */
static const char *as_clause(arena *pool, const char *start, size_t length) {
    static const char MARK[] = "Error:";
    text line = {0};
    const char *all = string_trim(pool, start, length);
    for (const char *c = all + (string_starts_with(all, MARK) ? strlen(MARK) : 0); *c; c++)
        if (!isspace((unsigned char)*c) && !(*c == '.' && !c[1]))
            text_append_bytes(&line, c, 1);
        else if (line.length && c[1] && !isspace((unsigned char)c[1]))
            text_append(&line, " ");
    if (line.length > 1 && islower((unsigned char)line.data[1]))
        line.data[0] = (char)tolower((unsigned char)line.data[0]);
    return text_finish(&line, pool);
}

/* FILE:LINE:COLUMN, of a place such as "a.fut:3:10-4:2". */
static const char *start_of_place(arena *pool, const char *place) {
    const char *line = arena_copy(pool, place, strcspn(place, "\n"));
    const char *numbers = strstr(line, ".fut:");
    numbers = numbers ? numbers : line;
    return arena_copy(pool, line, (size_t)(numbers - line) + strcspn(numbers, "-"));
}

bool futhark_compile_error(const char *log, tl_error *err) {
    static const char MARK[] = "Error at ", EPILOGUE[] = "If you find this error message confusing";
    const char *place = strstr(log, MARK);
    if (!place)
        return log_to_error(log, "futhark", err);
    arena pool = {0};
    const char *body = strchrnul(place, '\n'), *end = strstr(body, EPILOGUE);
    char *where = arena_string(&pool, start_of_place(&pool, place + strlen(MARK)));
    where[strlen(where) - string_ends_with(where, ":")] = '\0';
    error_record(err, ERROR_BUILD, "%s: %s", where,
                 as_clause(&pool, body, end ? (size_t)(end - body) : strlen(body)));
    arena_free(&pool);
    return false;
}

bool futhark_run_error(const futhark_entry *entry, const char *message, tl_error *err) {
    arena pool = {0};
    const char *trace = strstr(message, "\nBacktrace:"), *where = NULL;
    trace = trace ? trace : strstr(message, "\n-> #"); /* a GPU's has no heading */
    /* A frame reads "-> #0  a.fut:3:10-14", and the innermost comes first. */
    for (const char *frame = trace; frame && !where && (frame = strstr(frame, " #"));) {
        frame += 1 + strspn(frame + 1, "#0123456789");
        frame += strspn(frame, " ");
        where = string_starts_with(frame, "/prelude/") ? NULL : start_of_place(&pool, frame);
    }
    error_record(err, ERROR_RAISED, "%s: %s", where ? where : entry->where,
                 as_clause(&pool, message, trace ? (size_t)(trace - message) : strlen(message)));
    arena_free(&pool);
    return false;
}
