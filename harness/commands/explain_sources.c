#include "harness/commands/explain_sources.h"

#include "base/embedded.h"
#include "base/file.h"

#include <string.h>

enum { LARGEST_SOURCE = 16 << 20 };

static string_list split_lines(arena *pool, const char *rest, size_t size) {
    string_list lines = {0};
    for (bool is_text = strlen(rest) == size; is_text && *rest;) {
        size_t length = strcspn(rest, "\n");
        ARENA_PUSH(pool, &lines,
                   arena_copy(pool, rest, length - (length && rest[length - 1] == '\r')));
        rest += length + (rest[length] == '\n');
    }
    return lines;
}

static string_list lines_of(arena *pool, const kernel *k, const char *file) {
    const embedded_file *built_in = k->builtin ? embedded_find(file) : NULL;
    text contents = {0};
    tl_error then_unknown;
    if (built_in)
        return split_lines(pool, built_in->data, (size_t)(built_in->end - built_in->data));
    bool is_read = file_exists(file) && file_read(file, LARGEST_SOURCE, &contents, &then_unknown);
    string_list lines = split_lines(pool, is_read ? text_string(&contents) : "", contents.length);
    text_free(&contents);
    return lines;
}

/* For the binary's own files, which have no links. */
static const char *without_parents(arena *pool, const char *path) {
    for (const char *up; (up = strstr(path, "/../"));) {
        const char *folder = up;
        while (folder > path && folder[-1] != '/')
            folder--;
        path = arena_format(pool, "%.*s%s", (int)(folder - path), path, up + strlen("/../"));
    }
    return path;
}

/* A compiler may have made an include's path absolute. */
static const char *shorten(arena *pool, const kernel *k, const char *file) {
    const char *here = arena_format(pool, "%s/", path_resolve(pool, "."));
    if (string_equal(file, k->source.path))
        return file;
    file += string_starts_with(file, here) ? strlen(here) : 0;
    return k->builtin ? without_parents(pool, file) : file;
}

void explain_read_sources(arena *pool, const kernel *k, explanation *e) {
    const stored_counts *counts = e->row->counts;
    for (size_t i = 0; i < counts->lines.count; i++)
        counts->lines.items[i].file = shorten(pool, k, counts->lines.items[i].file);
    for (size_t i = 0; i < counts->buffers.count; i++)
        counts->buffers.items[i].file = shorten(pool, k, counts->buffers.items[i].file);
    FOR_EACH (line, counts->lines)
        if (!e->sources.count ||
            !string_equal(e->sources.items[e->sources.count - 1].file, line.file))
            ARENA_PUSH(pool, &e->sources,
                       (source_listing){line.file, lines_of(pool, k, line.file)});
}
