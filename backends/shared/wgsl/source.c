#include "backends/shared/wgsl/source.h"

#include "backends/shared/toolchain/toolchain.h"
#include "base/file.h"
#include "source/compiler/cached_compile.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* Unlike C's, WGSL's comments nest. */
static bool blank_comments(char *code, const char *path, tl_error *err) {
    int line = 1;
    for (char *at = code; *at;) {
        char *end = at;
        int depth = 0;
        if (string_starts_with(at, "//"))
            end = strchrnul(at, '\n');
        else if (string_starts_with(at, "/*"))
            do {
                int step = string_starts_with(end, "/*") - string_starts_with(end, "*/");
                depth += step;
                end += step ? 2 : 1;
            } while (depth && *end);
        if (depth)
            return error_set_kind(err, ERROR_BUILD, "%s:%d: a comment is never closed", path, line);
        if (end == at)
            line += *at++ == '\n';
        for (; at < end; at++) {
            line += *at == '\n';
            *at = *at == '\n' ? '\n' : ' ';
        }
    }
    return true;
}

static bool declares_override(const token_list *tokens, const char *name) {
    for (const token *at = tokens->items; at->kind != TOKEN_END; at++)
        if (token_is(at, "override") && token_is(at + 1, name))
            return true;
    return false;
}

/* Leaves `unit` the macros that are not overrides, and tells whether it needs preprocessing. */
static bool choose_macros(arena *pool, kernel_source *unit) {
    token_list tokens = tokens_of(pool, unit->text);
    source_macro *kept = arena_alloc(pool, unit->macro_count, sizeof(*kept));
    size_t count = 0;
    bool is_needed = unit->option_count || string_matches(unit->text, "^[ \t]*#", REG_NEWLINE);
    for (const source_macro *macro = unit->macros; macro < unit->macros + unit->macro_count;
         macro++) {
        if (declares_override(&tokens, macro->name))
            continue;
        kept[count++] = *macro;
        is_needed |= code_has_name(unit->text, macro->name);
    }
    unit->macros = kept;
    unit->macro_count = count;
    free(tokens.items);
    return is_needed;
}

static bool add_options(arena *pool, const kernel_source *source, string_list *words,
                        tl_error *err) {
    for (size_t i = 0; i < source->option_count; i++) {
        const char *option = source->options[i];
        if (option[0] != '-' || !option[1] || !strchr("DUI", option[1]))
            return error_set_kind(err, ERROR_BUILD, "WGSL takes the options -D, -U and -I, not %s",
                                  option);
        if (!option[2] && i + 1 == source->option_count)
            return error_set_kind(err, ERROR_BUILD, "the option %s needs a value", option);
        const char *operand = option[2] ? option + 2 : source->options[++i];
        if (option[1] == 'I')
            operand = path_join(pool, path_folder(pool, source->path), operand);
        ARRAY_PUSH(words, arena_format(pool, "%.2s%s", option, operand));
    }
    return true;
}

static bool run_cpp(arena *pool, const kernel_source *unit, const char *folder, text *out,
                    text *log, tl_error *err) {
    enum { LARGEST_OUTPUT = 64 << 20 };
    const char *program = path_find_program(pool, "cpp"), *from = path_join(pool, folder, "in"),
               *to = path_join(pool, folder, "out");
    if (!program)
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "WGSL with macros needs the C preprocessor: install cpp");
    text whole = {0};
    string_list folders = {0}, words = {0};
    source_append_unit(&whole, unit);
    source_list_folders(pool, unit, &folders);
    FOR_EACH (each, folders)
        ARRAY_PUSH(&words, arena_format(pool, "-I%s", each));
    const char *const more[] = {
        "-undef", "-nostdinc", "-w", "-fno-extended-identifiers", "-xc", from, "-o", to, NULL};
    bool ok = add_options(pool, unit, &words, err) &&
              file_write_atomic(from, whole.data, whole.length, 0600, err) &&
              (compiler_run(program, &words, more, log, err) ||
               (err->kind == ERROR_BUILD && log_to_error(text_string(log), "cpp", err))) &&
              file_read(to, LARGEST_OUTPUT, out, err);
    text_free(&whole);
    free(folders.items);
    free(words.items);
    return ok;
}

/* Reads cpp's `# 12 "file"`. */
static bool read_line_mark(arena *pool, const char *line, wgsl_place *place) {
    char *end = NULL;
    long number = string_starts_with(line, "# ") ? strtol(line + 2, &end, 10) : 0;
    if (!end || !string_starts_with(end, " \""))
        return false;
    text name = {0};
    for (const char *c = end + 2; *c && *c != '"'; c++) {
        c += *c == '\\' && c[1];
        text_append_bytes(&name, c, 1);
    }
    *place = (wgsl_place){text_finish(&name, pool), (int)number};
    return true;
}

/* `enable subgroups;` is standard WGSL, which this compiler rejects although it has subgroups. */
static void drop_enabling_of_subgroups(arena *pool, char *code) {
    token_list tokens = tokens_of(pool, code);
    for (const token *at = tokens.items; token_among(at, "enable requires diagnostic");) {
        const token *end = tokens_seek(at, ";");
        for (const token *name = at + 1; token_is(at, "enable") && name < end; name++) {
            if (!token_is(name, "subgroups"))
                continue;
            const token *first = name, *last = name + token_is(name + 1, ",");
            if (first == at + 1 && last + 1 == end && token_is(end, ";"))
                first = at, last = end;
            for (; first <= last; first++)
                memset(code + (first->start - code), ' ', (size_t)(first->end - first->start));
        }
        at = token_next(end);
    }
    free(tokens.items);
}

/* WGSL zeroes a variable each time that its declaration is reached, and this compiler only once
 * for each call. So `var sum: f32;` in a function becomes `var sum: f32 = f32();`. */
static char *zero_variables(arena *pool, const char *code) {
    token_list tokens = tokens_of(pool, code);
    text out = {0};
    int depth = 0;
    for (const token *at = tokens.items; at->kind != TOKEN_END; at++) {
        depth += token_is(at, "{") - token_is(at, "}");
        if (depth <= 0 || !token_is(at, "var"))
            continue;
        const token *colon = NULL, *end = at;
        for (; end->kind != TOKEN_END && !token_is(end, ";") && !strchr(end->text, '='); end++)
            colon = token_is(end, ":") ? end : colon;
        if (!colon || !token_is(end, ";") || end->start <= code)
            continue;
        text_append_bytes(&out, code, (size_t)(end->start - code));
        text_append(&out, " = ");
        for (const char *type = colon->end; type < end->start; type++)
            text_append_bytes(&out, *type == '\n' ? " " : type, 1);
        text_append(&out, "()");
        code = end->start;
    }
    text_append(&out, code);
    free(tokens.items);
    return text_finish(&out, pool);
}

bool wgsl_source_read(arena *pool, const kernel_source *source, wgsl_text *out, text *log,
                      tl_error *err) {
    kernel_source unit = *source;
    char *rest = arena_string(pool, source->text);
    if (!blank_comments(rest, source->path, err))
        return false;
    unit.text = rest;
    if (choose_macros(pool, &unit)) {
        text expanded = {0};
        const char *folder = folder_create_temporary(pool, err);
        bool ok = folder && run_cpp(pool, &unit, folder, &expanded, log, err);
        if (folder)
            folder_remove(folder);
        rest = text_finish(&expanded, pool);
        if (!ok)
            return false;
    }
    text code = {0};
    *out = (wgsl_text){0};
    for (wgsl_place place = {source->path, 1}; rest;) {
        const char *line = strsep(&rest, "\n");
        if (read_line_mark(pool, line, &place))
            continue;
        text_printf(&code, "%s\n", line);
        ARENA_PUSH(pool, &out->places, place);
        place.number++;
    }
    out->code = zero_variables(pool, text_string(&code));
    text_free(&code);
    drop_enabling_of_subgroups(pool, out->code);
    return true;
}

wgsl_place wgsl_place_of(const wgsl_text *source, long line) {
    return source->places.items[MIN((size_t)MAX(line, 1), source->places.count) - 1];
}
