#include "harness/draft/wgsl_statements.h"

#include "harness/draft/spelling.h"
#include "source/tokens.h"

#include <stdlib.h>
#include <string.h>

enum { INDENT = 4 };

typedef struct {
    const starter *s;
    const char *body;
    arena pool;
} writer;

bool wgsl_is_packed(dtype type) {
    return !dtype_spelled(type, LANGUAGE_WGSL).type;
}

const char *wgsl_name(arena *pool, const char *name) {
    static const char RESERVED[] = "active common filter final from match mod new of params pass "
                                   "ref self set target type use where with";
    return token_among(&(token){.text = name}, RESERVED) ? arena_format(pool, "%s_", name) : name;
}

const char *wgsl_real(const starter *s) {
    return s->dtypes & 1U << DTYPE_F64 ? "f64" : "f32";
}

/* Expressions */

static const char *expression(writer *w, const token *first, const token *end);

static const char *word(writer *w, const token *at) {
    static const char *const RENAMED[][2] = {
        {"int", "i32"},  {"rsqrt", "inverseSqrt"},        {"fmax", "max"},
        {"fabs", "abs"}, {"barrier", "workgroupBarrier"}, {"float_from_bits", "bitcast<f32>"}};
    for (size_t i = 0; i < COUNT_OF(RENAMED); i++)
        if (token_is(at, RENAMED[i][0]))
            return RENAMED[i][1];
    if (at->kind == TOKEN_NUMBER && string_ends_with(at->text, "f"))
        return arena_copy(&w->pool, at->text, strlen(at->text) - 1);
    return token_is(at, "float") ? wgsl_real(w->s) : wgsl_name(&w->pool, at->text);
}

/* `name` is a tensor's, before its index. `value` is NULL for a load. */
static const char *access(writer *w, const token *name, const char *value) {
    dtype type = spelling_type_of(w->s, op_tensor_index(w->s->op, name->text));
    const char *index = expression(w, name + 2, tokens_seek(name + 2, "]"));
    if (wgsl_is_packed(type))
        return value ? arena_format(&w->pool, "store_%s(%s, %s)", name->text, index, value)
                     : arena_format(&w->pool, "load_%s(%s)", name->text, index);
    const char *element = arena_format(&w->pool, "%s[%s]", word(w, name), index);
    const char *stored = dtype_spelled(type, LANGUAGE_WGSL).type;
    const char *computed = DTYPES[type].is_float ? wgsl_real(w->s) : "i32";
    if (string_equal(stored, computed))
        return value ? arena_format(&w->pool, "%s = %s", element, value) : element;
    return value ? arena_format(&w->pool, "%s = %s(%s)", element, stored, value)
                 : arena_format(&w->pool, "%s(%s)", computed, element);
}

static bool is_access(const writer *w, const token *at) {
    return at->kind == TOKEN_NAME && token_is(at + 1, "[") &&
           op_tensor_index(w->s->op, at->text) >= 0;
}

/* Appends what starts at `at`, and gives the token after it. */
static const token *write_term(writer *w, const token *first, const token *at, text *out) {
    if (is_access(w, at)) {
        text_append(out, access(w, at, NULL));
        return token_next(tokens_seek(at + 2, "]"));
    }
    if (token_among(at, "global_id local_id")) {
        text_printf(out, "i32(%s.x)", at->text);
        return token_next(tokens_seek(at + 2, ")"));
    }
    if (!token_among(at, "( [")) {
        text_append(out, word(w, at));
        return at + 1;
    }
    bool is_shift = at - first > 2 && token_among(at - 1, "< >") && token_is(at - 2, at[-1].text);
    text_printf(out, "%s%s", is_shift ? "u32" : "", at->text);
    do {
        const token *end = tokens_seek(at + 1, ",");
        text_printf(out, "%s%s", expression(w, at + 1, end), token_is(end, ",") ? ", " : end->text);
        at = end;
    } while (token_is(at, ","));
    return at + 1;
}

static const char *expression(writer *w, const token *first, const token *end) {
    const token *question = tokens_seek(first, "?");
    if (question < end) {
        const token *colon = tokens_seek(question, ":");
        return arena_format(&w->pool, "select(%s, %s, %s)", expression(w, colon + 1, end),
                            expression(w, question + 1, colon), expression(w, first, question));
    }
    text out = {0};
    for (const token *at = first; at < end;) {
        text_append(&out, at > first && at->spaced ? " " : "");
        at = write_term(w, first, at, &out);
    }
    return text_finish(&out, &w->pool);
}

/* Statements, without their semicolons */

static const char *assignment(writer *w, const token *first, const token *end) {
    const token *equals = tokens_seek(first, "=");
    if (equals >= end)
        return expression(w, first, end);
    const char *value = expression(w, equals + 1, end);
    return is_access(w, first)
               ? access(w, first, value)
               : arena_format(&w->pool, "%s %s", expression(w, first, equals + 1), value);
}

static bool is_changed(writer *w, const char *name) {
    return string_matches(
        w->body, arena_format(&w->pool, "\\<%s( [-+*/]=|\\+\\+|--)|(^|\n) *%s =", name, name), 0);
}

static const char *declaration(writer *w, const token *type, const token *name, const token *end) {
    const char *spelled = word(w, name);
    if (token_is(name + 1, "["))
        return arena_format(&w->pool, "%s %s: array<%s, %s>",
                            token_is(type - (type->column > 0), "shared") ? "var<workgroup>"
                                                                          : "var",
                            spelled, word(w, type), name[2].text);
    bool is_wide = string_equal(word(w, type), "f64");
    return arena_format(&w->pool, "%s %s%s = %s", is_changed(w, name->text) ? "var" : "let",
                        spelled, is_wide ? ": f64" : "", expression(w, name + 2, end));
}

static bool is_type(const token *at) {
    return token_among(at, "int float bool") && at[1].kind == TOKEN_NAME;
}

static const char *control(writer *w, const token *first) {
    const token *open = first + 1, *close = tokens_seek(open + 1, ")");
    if (!token_is(first, "for"))
        return arena_format(&w->pool, "%s %s", first->text, expression(w, open + 1, close));
    const token *test = token_next(tokens_seek(open + 1, ";")),
                *step = token_next(tokens_seek(test, ";"));
    return arena_format(&w->pool, "for (%s; %s; %s)",
                        is_type(open + 1) ? declaration(w, open + 1, open + 2, test - 1)
                                          : assignment(w, open + 1, test - 1),
                        expression(w, test, step - 1), assignment(w, step, close));
}

/* Breaks the line at its last space that fits, again and again. */
static void write_line(int indent, const char *line, text *out) {
    for (int margin = indent; *line; margin = indent + INDENT) {
        int length = (int)strlen(line);
        if (margin + length > DRAFT_WIDTH && !strstr(line, "//"))
            for (length = DRAFT_WIDTH - margin; length > 1 && line[length] != ' ';)
                length--;
        text_printf(out, "%*s%.*s\n", margin, "", length, line);
        line += length + (line[length] == ' ');
    }
}

/* Returns whether it has opened a block that the source leaves without braces. */
static bool write_statement(writer *w, const token *first, int indent, text *globals, text *out) {
    if (token_among(first, "if for while")) {
        write_line(indent, arena_format(&w->pool, "%s {", control(w, first)), out);
        return !token_is(token_next(tokens_seek(first + 2, ")")), "{");
    }
    const token *end = tokens_seek(first, ";"), *type = first + token_is(first, "shared");
    if (!is_type(type))
        write_line(indent, arena_format(&w->pool, "%s;", assignment(w, first, end)), out);
    for (const token *name = type + 1, *stop; is_type(type) && name < end; name = stop + 1) {
        stop = tokens_seek(name, ", ;");
        const char *line = arena_format(&w->pool, "%s;", declaration(w, type, name, stop));
        write_line(type > first ? 0 : indent, line, type > first ? globals : out);
    }
    return false;
}

void wgsl_statements_write(const starter *s, const char *body, text *globals, text *out) {
    writer w = {s, .body = body};
    ARRAY(int) unbraced = {0}; /* the indents of blocks that are yet to be closed */
    for (char *rest = arena_format(&w.pool, "%s\n", body); rest;) {
        const char *line = strsep(&rest, "\n"), *comment = strstr(line, "//");
        int indent = INDENT + (int)strspn(line, " ");
        while (unbraced.count && unbraced.items[unbraced.count - 1] >= indent)
            write_line(unbraced.items[--unbraced.count], "}", out);
        if (comment)
            write_line(indent, comment, out);
        token_list tokens = tokens_of(&w.pool, line + indent - INDENT);
        if (token_is(tokens.items, "}"))
            write_line(indent, "}", out);
        else if (tokens.count > 1 && write_statement(&w, tokens.items, indent, globals, out))
            ARENA_PUSH(&w.pool, &unbraced, indent);
        free(tokens.items);
    }
    arena_free(&w.pool);
}
