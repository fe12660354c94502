#include "backends/shared/glsl/source.h"

#include "base/file.h"
#include "source/includes.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    arena *pool;
    glsl_lines *lines;
    string_list folders;
} reader;

/* What a file's last #line said. */
typedef struct {
    const char *path; /* NULL if none has named one */
    int shift;
} renumbering;

const char *glsl_directive(const char *code, const char *name) {
    lexer in = lexer_open(code);
    return lexer_accept(&in, "#") && lexer_accept(&in, name) ? lexer_next(&in).start : NULL;
}

/* Of the tokens that go into one line. Code keeps to the lines that it was written in, and a
 * directive stays whole. */
static const token *line_end(const token *first) {
    const token *at = first + 1;
    for (; at->kind != TOKEN_END && at->kind != TOKEN_FAULT && first->kind != TOKEN_FAULT; at++) {
        bool moves_on = at->file != first->file || (at->line != first->line && at->spaced);
        if (at->opens_directive || (first->directive ? !at->directive : moves_on))
            break;
    }
    return at;
}

static void follow_line_directive(arena *pool, const char *operand, int next_line,
                                  renumbering *place) {
    char *rest = NULL;
    long number = strtol(operand, &rest, 10);
    if (rest != operand && number >= 0 && number < INT32_MAX / 2)
        place->shift = (int)number - next_line;
    lexer in = lexer_open(rest);
    bool angled;
    const char *name = lexer_file_name(&in, pool, &angled);
    place->path = name ? name : place->path;
}

static bool is_handled_here(const char *code) {
    const char *extension = glsl_directive(code, "extension");
    return extension && (string_starts_with(extension, "GL_GOOGLE_include_directive") ||
                         string_starts_with(extension, "GL_GOOGLE_cpp_style_line_directive") ||
                         string_starts_with(extension, "GL_ARB_shading_language_include"));
}

static void add_lines(reader *in, const token_list *tokens) {
    int last_file = 0;
    for (size_t i = 0; i < tokens->count; i++)
        last_file = MAX(last_file, tokens->items[i].file);
    renumbering *places = arena_alloc(in->pool, (size_t)last_file + 1, sizeof(*places));
    for (const token *first = tokens->items, *end; first->kind != TOKEN_END; first = end) {
        end = line_end(first);
        renumbering *place = &places[first->file];
        const char *code = first->kind == TOKEN_FAULT
                               ? arena_format(in->pool, "#error %s", first->text)
                               : tokens_spell(in->pool, first, end);
        const char *operand = glsl_directive(code, "line");
        if (operand)
            follow_line_directive(in->pool, operand, end[-1].line + 1, place);
        else if (!is_handled_here(code))
            ARRAY_PUSH(in->lines, (glsl_line){code, place->path ? place->path : first->path,
                                              first->line + place->shift});
    }
}

static void read_text(reader *in, const kernel_source *source) {
    /* No GLSL compiler has `#pragma once`. */
    include_rules rules = {in->folders.items, in->folders.count, .takes_angled = true,
                           .guards_once = true};
    source_file file = {source->path, source->text, 0};
    token_list tokens = {0};
    includes_follow(&rules, in->pool, &file, &tokens);
    tokens_finish(&file, &tokens);
    add_lines(in, &tokens);
    free(tokens.items);
}

static const char *define_line(arena *pool, const char *name, const char *value) {
    char *line = arena_format(pool, "#define %s %s", name, value ? value : "1");
    for (char *end = strchr(line, '\n'); end; end = strchr(end, '\n'))
        *end = ' ';
    return line;
}

/* Flags that a build script passes to glslc or glslang and that the device decides here. */
static bool is_ignored_option(const char *option) {
    static const char *const PREFIXES[] = {"-O",     "-g",           "-V",
                                           "-w",     "--target-env", "--target-spv",
                                           "vulkan", "spirv",        "-fshader-stage"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (string_starts_with(option, PREFIXES[i]))
            return true;
    return false;
}

static bool read_options(reader *in, const kernel_source *source, string_list *prelude,
                         tl_error *err) {
    for (size_t i = 0; i < source->option_count; i++) {
        const char *option = source->options[i];
        if (is_ignored_option(option))
            continue;
        if (option[0] != '-' || !option[1] || !strchr("DUI", option[1]))
            return error_set_kind(err, ERROR_BUILD, "GLSL takes the options -D, -U and -I, not %s",
                                  option);
        if (!option[2] && i + 1 == source->option_count)
            return error_set_kind(err, ERROR_BUILD, "the option %s needs a value", option);
        char *operand = arena_string(in->pool, option[2] ? option + 2 : source->options[++i]);
        if (option[1] == 'I') {
            ARRAY_PUSH(&in->folders,
                       path_join(in->pool, path_folder(in->pool, source->path), operand));
        } else if (option[1] == 'U') {
            ARRAY_PUSH(prelude, arena_format(in->pool, "#undef %s", operand));
        } else {
            const char *name = strsep(&operand, "=");
            ARRAY_PUSH(prelude, define_line(in->pool, name, operand));
        }
    }
    return true;
}

static void assemble(const char *path, const string_list *prelude, const glsl_lines *body,
                     glsl_lines *lines) {
    bool has_version = body->count && glsl_directive(body->items[0].code, "version");
    glsl_line first = has_version ? body->items[0] : (glsl_line){"#version 450", path, 1};
    ARRAY_PUSH(lines, first);
    for (size_t i = 0; i < prelude->count; i++)
        ARRAY_PUSH(lines, (glsl_line){prelude->items[i], first.file, first.number});
    for (size_t i = has_version; i < body->count; i++)
        ARRAY_PUSH(lines, body->items[i]);
}

bool glsl_source_read(arena *pool, const kernel_source *source, glsl_lines *lines, tl_error *err) {
    if (source->entry && !string_equal(source->entry, "main"))
        return error_set_kind(err, ERROR_BUILD, "a GLSL shader's entry is main, not %s",
                              source->entry);
    glsl_lines body = {0};
    reader in = {.pool = pool, .lines = &body};
    string_list prelude = {0};
    ARRAY_PUSH(&in.folders, path_folder(pool, source->path));
    for (size_t i = 0; i < source->include_count; i++)
        ARRAY_PUSH(&in.folders, source->include_folders[i]);
    for (size_t i = 0; i < source->macro_count; i++)
        ARRAY_PUSH(&prelude, define_line(pool, source->macros[i].name, source->macros[i].value));
    bool ok = read_options(&in, source, &prelude, err);
    if (ok) {
        read_text(&in, source);
        assemble(source->path, &prelude, &body, lines);
    }
    free(prelude.items);
    free(body.items);
    free(in.folders.items);
    return ok;
}

void glsl_lines_add(arena *pool, glsl_lines *lines, const char *code) {
    glsl_line line = lines->count ? lines->items[lines->count - 1] : (glsl_line){"", "shader", 1};
    while (*code) {
        size_t length = strcspn(code, "\n");
        line.code = arena_copy(pool, code, length);
        ARRAY_PUSH(lines, line);
        code += length + (code[length] == '\n');
    }
}

static int parentheses_open_after(const char *code, int before) {
    if (code[strspn(code, " \t")] == '#')
        return 0;
    for (; *code; code++)
        before += (*code == '(') - (*code == ')' && before);
    return before;
}

/* No directive may stand among a macro's arguments, so empty lines keep the count there. */
static void label_line(const glsl_line *line, bool is_in_parentheses, text *out) {
    enum { LONGEST_GAP = 1000 };
    int gap = line->number - line[-1].number - 1;
    bool may_be_arguments = is_in_parentheses || line->code[strspn(line->code, " \t")] == '(';
    if (may_be_arguments && gap < LONGEST_GAP && string_equal(line->file, line[-1].file))
        for (; gap > 0; gap--)
            text_append(out, "\n");
    else if (!strpbrk(line->file, "\"\\\n"))
        text_printf(out, "#line %d \"%s\"\n", line->number, line->file);
}

char *glsl_lines_join(arena *pool, const glsl_lines *lines, bool labelled) {
    text joined = {0};
    int open = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const glsl_line *line = &lines->items[i];
        if (labelled && i == 1)
            text_append(&joined, "#extension GL_GOOGLE_cpp_style_line_directive : enable\n");
        if (labelled && i >= 1)
            label_line(line, open > 0, &joined);
        text_printf(&joined, "%s\n", line->code);
        open = parentheses_open_after(line->code, open);
    }
    return text_finish(&joined, pool);
}
