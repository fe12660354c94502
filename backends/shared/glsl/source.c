#include "backends/shared/glsl/source.h"

#include "base/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_INCLUDE = 16 << 20, MOST_LINES = 1 << 20, DEEPEST_INCLUDE = 64 };

typedef struct {
    arena *pool;
    glsl_lines *lines;
    string_list folders;
    string_list open_files; /* real paths, outermost first */
} reader;

static const char *skip_blanks(const char *code) {
    return code + strspn(code, " \t\r\f\v");
}

size_t glsl_word_length(const char *code) {
    size_t length = 0;
    while (isalnum((unsigned char)code[length]) || code[length] == '_')
        length++;
    return length;
}

bool glsl_is_directive(const char *code) {
    return *skip_blanks(code) == '#';
}

const char *glsl_directive(const char *code, const char *name) {
    if (!glsl_is_directive(code))
        return NULL;
    const char *word = skip_blanks(skip_blanks(code) + 1);
    size_t length = glsl_word_length(word);
    bool same = length == strlen(name) && strncmp(word, name, length) == 0;
    return same ? skip_blanks(word + length) : NULL;
}

static size_t splice_length(const char *at) {
    return string_starts_with(at, "\\\n") ? 2 : string_starts_with(at, "\\\r\n") ? 3 : 0;
}

typedef struct {
    const char *at;
    int number;
    bool in_comment;
} scanner;

/* Takes one logical line. A comment carries a directive over a line end, but no other code. */
static void scan_line(scanner *scan, text *code) {
    bool quoted = false, to_line_end = false;
    text_clear(code);
    while (*scan->at) {
        const char *at = scan->at++;
        if (splice_length(at)) {
            scan->at = at + splice_length(at);
            scan->number++;
        } else if (*at == '\n') {
            scan->number++;
            if (!scan->in_comment || !glsl_is_directive(text_string(code)))
                return;
        } else if (scan->in_comment) {
            scan->in_comment = !string_starts_with(at, "*/");
            scan->at += !scan->in_comment;
        } else if (to_line_end || (!quoted && string_starts_with(at, "//"))) {
            to_line_end = true;
        } else if (!quoted && string_starts_with(at, "/*")) {
            scan->in_comment = true;
            scan->at++;
            text_append(code, " ");
        } else if (*at != '\r') {
            quoted ^= *at == '"';
            text_append_bytes(code, at, 1);
        }
    }
}

static void add_line(reader *in, glsl_line place, const char *code) {
    place.code = code;
    ARRAY_PUSH(in->lines, place);
}

/* The name between the quotes or angle brackets at the start of `code`, or NULL. */
static const char *quoted_name(arena *pool, const char *code) {
    if (*code != '"' && *code != '<')
        return NULL;
    const char *end = strchr(code + 1, *code == '<' ? '>' : '"');
    return end ? arena_copy(pool, code + 1, (size_t)(end - code - 1)) : NULL;
}

static const char *find_include(reader *in, const char *includer, const char *name, bool angled) {
    const char *beside = path_join(in->pool, path_folder(in->pool, includer), name);
    if (!angled && file_exists(beside))
        return beside;
    for (size_t i = 0; i < in->folders.count; i++) {
        const char *path = path_join(in->pool, in->folders.items[i], name);
        if (file_exists(path))
            return path;
    }
    return file_exists(beside) ? beside : NULL;
}

static const char *real_path(arena *pool, const char *path) {
    char *resolved = realpath(path, NULL);
    const char *copy = arena_string(pool, resolved ? resolved : path);
    free(resolved);
    return copy;
}

static void read_text(reader *in, const char *path, const char *contents);

static void read_include(reader *in, const char *includer, glsl_line place, const char *operand) {
    const char *name = quoted_name(in->pool, operand);
    const char *path = name ? find_include(in, includer, name, *operand == '<') : NULL;
    text contents = {0};
    tl_error ignored;
    if (!path || !file_read(path, LARGEST_INCLUDE, &contents, &ignored))
        add_line(in, place, arena_format(in->pool, "#error cannot include %s", operand));
    else if (in->open_files.count >= DEEPEST_INCLUDE || in->lines->count >= MOST_LINES)
        add_line(in, place, "#error too many includes");
    /* A file that is being read would be emptied by its guard. */
    else if (string_list_find(&in->open_files, real_path(in->pool, path)) < 0)
        read_text(in, path, text_string(&contents));
    text_free(&contents);
}

static void follow_line_directive(reader *in, const char *operand, scanner *scan,
                                  const char **file) {
    char *rest = NULL;
    long number = strtol(operand, &rest, 10);
    if (rest != operand && number >= 0 && number < INT32_MAX / 2)
        scan->number = (int)number;
    const char *name = quoted_name(in->pool, skip_blanks(rest));
    if (name)
        *file = name;
}

/* No GLSL compiler has `#pragma once`. The caller closes the conditional. */
static void open_guard(reader *in, glsl_line place) {
    digest name = {0};
    digest_add_string(&name, in->open_files.items[in->open_files.count - 1]);
    add_line(in, place, arena_format(in->pool, "#ifndef TL_ONCE_%s", digest_hex(name).hex));
    add_line(in, place, arena_format(in->pool, "#define TL_ONCE_%s", digest_hex(name).hex));
}

static bool is_handled_here(const char *code) {
    const char *extension = glsl_directive(code, "extension");
    return extension && (string_starts_with(extension, "GL_GOOGLE_include_directive") ||
                         string_starts_with(extension, "GL_GOOGLE_cpp_style_line_directive") ||
                         string_starts_with(extension, "GL_ARB_shading_language_include"));
}

static void read_text(reader *in, const char *path, const char *contents) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    scanner scan = {.at = contents, .number = 1};
    glsl_line place = {.file = path};
    text line = {0};
    bool guarded = false;
    if (string_starts_with(contents, BYTE_ORDER_MARK))
        scan.at += strlen(BYTE_ORDER_MARK);
    ARRAY_PUSH(&in->open_files, real_path(in->pool, path));
    while (*scan.at) {
        place.number = scan.number;
        scan_line(&scan, &line);
        const char *code = text_string(&line), *operand = NULL;
        if ((operand = glsl_directive(code, "include"))) {
            read_include(in, path, place, operand);
        } else if ((operand = glsl_directive(code, "line"))) {
            follow_line_directive(in, operand, &scan, &place.file);
        } else if ((operand = glsl_directive(code, "pragma")) && !guarded &&
                   string_starts_with(operand, "once")) {
            open_guard(in, place);
            guarded = true;
        } else if (*skip_blanks(code) && !is_handled_here(code)) {
            add_line(in, place, arena_string(in->pool, code));
        }
    }
    if (scan.in_comment)
        add_line(in, place, "#error a comment is never closed");
    if (guarded)
        add_line(in, place, "#endif");
    in->open_files.count--;
    text_free(&line);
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
        read_text(&in, source->path, source->text);
        assemble(source->path, &prelude, &body, lines);
    }
    free(prelude.items);
    free(body.items);
    free(in.folders.items);
    free(in.open_files.items);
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

char *glsl_lines_join(arena *pool, const glsl_lines *lines, bool labelled) {
    text joined = {0};
    for (size_t i = 0; i < lines->count; i++) {
        const glsl_line *line = &lines->items[i];
        if (labelled && i == 1)
            text_append(&joined, "#extension GL_GOOGLE_cpp_style_line_directive : enable\n");
        if (labelled && i >= 1 && !strpbrk(line->file, "\"\\\n"))
            text_printf(&joined, "#line %d \"%s\"\n", line->number, line->file);
        text_printf(&joined, "%s\n", line->code);
    }
    return text_finish(&joined, pool);
}
