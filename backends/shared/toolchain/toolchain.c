#include "backends/shared/toolchain/toolchain.h"

#include "base/cache.h"
#include "base/file.h"
#include "source/compiler/compiler_options.h"

#include <stdlib.h>
#include <string.h>

/* A cache entry is this, then the symbol, the log and the binary. */
typedef struct {
    function_info info;
    size_t symbol_length, log_length;
} entry_header;

void compiled_kernel_free(compiled_kernel *kernel) {
    text_free(&kernel->symbol);
    text_free(&kernel->log);
    text_free(&kernel->binary);
}

/* Another version of the program may lay the header out differently. */
static digest layout_key(digest key) {
    const size_t layout[] = {sizeof(entry_header), sizeof(function_param), DTYPE_COUNT,
                             PARAM_OPAQUE, offsetof(function_info, from_cache)};
    digest_add(&key, layout, sizeof(layout));
    return key;
}

bool compiled_kernel_get(const char *section, digest key, compiled_kernel *kernel) {
    text entry = {0};
    entry_header header;
    bool hit = cache_get(section, layout_key(key), &entry) && entry.length >= sizeof(header);
    if (hit) {
        memcpy(&header, entry.data, sizeof(header));
        hit = header.symbol_length + header.log_length <= entry.length - sizeof(header);
    }
    if (hit) {
        const char *symbol = entry.data + sizeof(header), *log = symbol + header.symbol_length;
        const char *binary = log + header.log_length;
        compiled_kernel_free(kernel);
        kernel->info = header.info;
        kernel->info.from_cache = true;
        text_append_bytes(&kernel->symbol, symbol, header.symbol_length);
        text_append_bytes(&kernel->log, log, header.log_length);
        text_append_bytes(&kernel->binary, binary, (size_t)(entry.data + entry.length - binary));
    }
    text_free(&entry);
    return hit;
}

void compiled_kernel_put(const char *section, digest key, const compiled_kernel *kernel) {
    entry_header header = {kernel->info, kernel->symbol.length, kernel->log.length};
    text entry = {0};
    text_append_bytes(&entry, &header, sizeof(header));
    text_append_bytes(&entry, kernel->symbol.data, kernel->symbol.length);
    text_append_bytes(&entry, kernel->log.data, kernel->log.length);
    text_append_bytes(&entry, kernel->binary.data, kernel->binary.length);
    cache_put(section, layout_key(key), entry.data, entry.length);
    text_free(&entry);
}

void source_append_line_mark(text *out, const char *path) {
    text_append(out, "#line 1 \"");
    for (const char *c = path; *c; c++) {
        if (*c == '"' || *c == '\\')
            text_append(out, "\\");
        text_append_bytes(out, *c == '\n' ? " " : c, 1);
    }
    text_append(out, "\"\n");
}

void source_append_unit(text *out, const kernel_source *source) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    source_append_line_mark(out, "<header>");
    for (size_t i = 0; i < source->macro_count; i++)
        text_printf(out, "#define %s %s\n", source->macros[i].name, source->macros[i].value);
    source_append_line_mark(out, source->path);
    bool marked = string_starts_with(source->text, BYTE_ORDER_MARK);
    text_append(out, source->text + (marked ? strlen(BYTE_ORDER_MARK) : 0));
    text_append(out, "\n\n"); /* the text may end in a backslash */
}

void source_list_folders(arena *pool, const kernel_source *source, string_list *folders) {
    ARRAY_PUSH(folders, path_folder(pool, source->path));
    for (size_t i = 0; i < source->include_count; i++)
        ARRAY_PUSH(folders, source->include_folders[i]);
}

bool source_has_option(const kernel_source *source, const char *prefix) {
    for (size_t i = 0; i < source->option_count; i++)
        if (string_starts_with(source->options[i], prefix))
            return true;
    return false;
}

include_findings source_find_includes(const kernel_source *source, include_search search,
                                      const char *const *flag_variables) {
    for (size_t i = 0; i < source->include_count; i++)
        ARRAY_PUSH(&search.folders, source->include_folders[i]);
    include_findings found = include_walk(&search, source->path, source->text);
    unsigned kinds = compiler_option_kinds(source->options, source->option_count);
    found.complete &= source->cacheable && !(kinds & ~(1U << OPTION_PLAIN));
    for (; *flag_variables; flag_variables++)
        found.complete &= !getenv(*flag_variables);
    free(search.folders.items);
    free(search.installed.items);
    return found;
}

bool entry_choose(const char *entry, const string_list *names, size_t *chosen, tl_error *err) {
    int found = entry ? string_list_find(names, entry) : names->count == 1 ? 0 : -1;
    if (found >= 0) {
        *chosen = (size_t)found;
        return true;
    }
    if (!names->count)
        return error_set_kind(err, ERROR_BUILD, "the source defines no kernel");
    if (entry) {
        error_unknown_name(err, "entry", entry, names->items, names->count);
        err->kind = ERROR_BUILD;
        return false;
    }
    text list = {0};
    for (size_t i = 0; i < names->count; i++) {
        text_separate(&list, ", ");
        text_append(&list, names->items[i]);
    }
    error_record(err, ERROR_BUILD, "the source defines %zu kernels, so `entry` must name one: %s",
                 names->count, list.data);
    text_free(&list);
    return false;
}

char *log_first_error(arena *pool, const char *log) {
    static const char *const MARKS[] = {"error:", "error :",   "error   :", "error #",
                                        "Error:", "fatal   :", NULL};
    while (*log) {
        size_t length = strcspn(log, "\n");
        char *line = string_trim(pool, log, length);
        if (string_contains_any(line, MARKS))
            return line;
        log += length + (log[length] == '\n');
    }
    return NULL;
}

bool log_to_error(const char *log, const char *compiler, tl_error *err) {
    arena pool = {0};
    const char *line = log_first_error(&pool, log);
    log += strspn(log, " \t\r\n");
    if (!line && *log)
        line = string_trim(&pool, log, strcspn(log, "\n"));
    if (line)
        error_record(err, ERROR_BUILD, "%s", string_starts_with(line, "error: ") ? line + 7 : line);
    else
        error_record(err, ERROR_BUILD,
                     "%s failed with an empty log, which points to its installation rather than "
                     "to the kernel; try `tlbench doctor`",
                     compiler);
    arena_free(&pool);
    return false;
}

void text_replace_all(text *in, const char *from, const char *to) {
    text out = {0};
    const char *rest = text_string(in);
    for (const char *hit; (hit = strstr(rest, from)); rest = hit + strlen(from)) {
        text_append_bytes(&out, rest, (size_t)(hit - rest));
        text_append(&out, to);
    }
    text_append(&out, rest);
    text_free(in);
    *in = out;
}

bool string_contains_any(const char *string, const char *const *words) {
    for (; *words; words++)
        if (strstr(string, *words))
            return true;
    return false;
}
