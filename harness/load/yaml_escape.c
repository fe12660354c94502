#include "harness/load/yaml_escape.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

/* An escaped character c is U+F780 + (c & 63) or U+F7C0 + (c & 63), in the private use area. */
enum { LEAD = 0xEF, SECOND = 0x9E };
enum { TAB_WIDTH = 2 }; /* that of "- ", so that a list of maps can be indented with tabs alone */

typedef struct {
    int flow;      /* open { and [ of YAML */
    int start;     /* the column of the last scalar */
    int parent;    /* the column of the key or dash whose value is being read */
    int brackets;  /* open ( and [ of an expression, and < of a template */
    int templates; /* the < among them */
    int questions; /* ? that wait for their : */
    bool in_scalar;
} scan_state;

static void append_escaped(text *out, char c) {
    char bytes[] = {(char)LEAD, (char)(SECOND + (c >> 6)), (char)(0x80 + (c & 63))};
    text_append_bytes(out, bytes, sizeof(bytes));
}

static bool ends_word(char c) {
    return c == '\0' || isspace((unsigned char)c);
}

static const char *end_of_quoted(const char *c) {
    char quote = *c++;
    for (; *c; c++) {
        if ((quote == '"' && *c == '\\' && c[1]) ||
            (quote == '\'' && c[0] == quote && c[1] == quote))
            c++;
        else if (*c == quote)
            return c + 1;
    }
    return c;
}

/* Whether this < opens template arguments: `gemm<64, 32>`, but not `a<b, c: d>1`. */
static bool opens_template(const char *c) {
    return c[strcspn(c, ">\n:{}=&|")] == '>';
}

/* Whether `c`, inside a plain scalar, is the expression's although YAML would claim it. */
static bool belongs_to_expression(scan_state *s, const char *c) {
    bool after_name = c[-1] == '_' || isalnum((unsigned char)c[-1]);
    if (*c == '<' && after_name && opens_template(c))
        s->templates++, s->brackets++;
    if (*c == '>' && s->templates)
        s->templates--, s->brackets--;
    s->questions += *c == '?';
    if (*c == ':' && s->questions) {
        s->questions--;
        return true;
    }
    s->brackets += *c == '(' || *c == '[';
    if ((*c == ')' || *c == ']') && s->brackets > 0) {
        s->brackets--;
        return true;
    }
    return *c == '?' || *c == '[' || (*c == ',' && s->brackets > 0);
}

static void end_scalar(scan_state *s) {
    *s = (scan_state){.flow = s->flow, .start = s->start, .parent = s->parent};
}

/* Counts no further than any indentation goes, so that one huge line stays cheap. */
static int column(const text *out) {
    size_t count = 0;
    while (count < MIN(out->length, 1024) && out->data[out->length - 1 - count] != '\n')
        count++;
    return (int)count;
}

/* Whether the next line with anything on it, after the line end at `c`, goes on with the value. */
static bool continues(const scan_state *s, const char *c) {
    int indent = 0;
    for (; isspace((unsigned char)*c); c++)
        indent = *c == '\n' ? 0 : indent + (*c == '\t' ? TAB_WIDTH : 1);
    return *c && indent > s->parent;
}

static size_t tag_length(const char *c) {
    static const char *const TAGS[] = {"!!str", "!!int", "!!float", "!!bool", "!!map", "!!seq"};
    for (size_t i = 0; *c == '!' && i < COUNT_OF(TAGS); i++)
        if (string_starts_with(c, TAGS[i]) && isspace((unsigned char)c[strlen(TAGS[i])]))
            return strlen(TAGS[i]);
    return 0;
}

/* The length of a value that starts with | or >, in which no character is special. */
static size_t block_length(const scan_state *s, const char *c) {
    const char *end = c + strcspn(c, "\n");
    while (continues(s, end)) {
        end += strspn(end, " \t\n");
        end += strcspn(end, "\n");
    }
    return (size_t)(end - c);
}

/* Copies what stands where a value may start, and returns what follows it. */
static const char *copy_start(scan_state *s, const char *c, text *out) {
    size_t length = 1;
    if (*c != ':' && !s->flow)
        s->start = column(out);
    if (*c == '"' || *c == '\'') {
        length = (size_t)(end_of_quoted(c) - c);
    } else if (*c == '&' && (isalpha((unsigned char)c[1]) || c[1] == '_')) {
        length = strcspn(c, " \t\n"); /* an anchor */
    } else if (tag_length(c)) {
        length = tag_length(c);
    } else if (*c == '!') {
        append_escaped(out, *c);
        s->in_scalar = true;
        return c + 1;
    } else if ((*c == '|' || *c == '>') && !s->flow) {
        length = block_length(s, c);
    } else if (*c == '{' || *c == '[') {
        s->flow++;
    } else if (*c == '}' || *c == ']') {
        s->flow -= s->flow > 0;
    } else if (*c == ':' || (*c == '-' && ends_word(c[1]))) {
        s->parent = s->start;
    } else if (*c != ',') {
        s->in_scalar = true;
        s->brackets += *c == '(';
    }
    text_append_bytes(out, c, length);
    return c + length;
}

void yaml_escape_expressions(const char *source, text *out) {
    scan_state s = {.parent = INT_MAX};
    text_append(out, "");
    for (const char *c = source, *looked_to = source; *c;) {
        if (*c == '#' && (c == source || isspace((unsigned char)c[-1]))) {
            c += strcspn(c, "\n"); /* dropped, for a comment need not be UTF-8 */
        } else if (*c == '\t' || (c[0] == '\xC2' && c[1] == '\xA0')) {
            text_printf(out, "%*s", *c == '\t' ? TAB_WIDTH - column(out) % TAB_WIDTH : 1, "");
            c += *c == '\t' ? 1 : 2;
        } else if (isspace((unsigned char)*c)) {
            if (*c == '\n' && c >= looked_to && s.in_scalar && !s.flow) {
                looked_to = c + strspn(c, " \t\n");
                if (!continues(&s, c))
                    end_scalar(&s);
            }
            text_append_bytes(out, c++, 1);
        } else if (!s.in_scalar) {
            c = copy_start(&s, c, out);
        } else if (belongs_to_expression(&s, c)) {
            append_escaped(out, *c++);
        } else if ((*c == ':' && ends_word(c[1])) || (s.flow && strchr(",]}", *c))) {
            end_scalar(&s);
        } else {
            text_append_bytes(out, c++, 1);
        }
    }
}

void yaml_unescape(char *scalar) {
    char *out = scalar;
    for (const unsigned char *c = (const unsigned char *)scalar; *c;) {
        if (c[0] == LEAD && (c[1] == SECOND || c[1] == SECOND + 1) && c[2]) {
            *out++ = (char)((c[1] - SECOND) << 6 | (c[2] & 63));
            c += 3;
        } else {
            *out++ = (char)*c++;
        }
    }
    *out = '\0';
}
