#include "harness/draft/starter.h"

#include "base/embedded.h"
#include "harness/draft/spelling.h"
#include "harness/draft/wgsl_starter.h"
#include "source/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const starter *s;
    arena pool;
    op_starter given;
    unsigned params;  /* the PARAM_BITs that the kernel takes */
    unsigned tensors; /* and the TENSOR_BITs */
} recipe;

/* Reads the section at or after `at`: the words of its "== " line, and its text. Returns where it
 * ends, or NULL if there is none. */
static const char *next_section(arena *pool, const char *at, string_list *names,
                                const char **contents) {
    const char *start = strstr(at, "\n== ");
    if (!start)
        return NULL;
    start += strlen("\n== ");
    const char *body = strchrnul(start, '\n'), *end = strstr(body, "\n== ");
    end = end ? end : body + strlen(body);
    names->count = 0;
    string_split(pool, arena_copy(pool, start, (size_t)(body - start)), ' ', names);
    *contents = string_trim(pool, body, (size_t)(end - body));
    return end;
}

static bool find_recipe(recipe *r) {
    const op_spec *op = r->s->op;
    r->given = op->def->starter;
    bool reaches_elements = r->s->language == LANGUAGE_WGSL ? wgsl_starter_reaches_elements(r->s)
                                                            : spelling_reaches_elements(r->s);
    if (!r->given.launch || !r->given.body || !reaches_elements)
        return false;
    const char *all = arena_format(&r->pool, "%s\n%s\n%s", r->given.launch,
                                   r->given.require ? r->given.require : "", r->given.body);
    r->params = op->sizes;
    for (int i = 0; i < op->param_count; i++)
        r->params |= code_has_name(all, op->params[i].def->name) ? PARAM_BIT(i) : 0;
    for (int i = 0; i < op->tensor_count; i++)
        r->tensors |= op->tensors[i].def->extra ? 0 : TENSOR_BIT(i);
    return true;
}

static void make_empty_recipe(recipe *r) {
    const op_spec *op = r->s->op;
    const tensor_spec *output = &op->tensors[op->output_order[0]];
    text keys = {0};
    for (int d = 0; d < output->rank; d++)
        text_printf(&keys, "%s(%s)", d ? " * " : "global: \"", output->dims[d]->source);
    text_append(&keys, "\"");
    r->given = (op_starter){.launch = text_finish(&keys, &r->pool)};
    r->given.body = arena_format(
        &r->pool, "// To be written. There is a thread for each element of %s.", output->def->name);
    r->params = PARAM_BIT(op->param_count) - 1;
    r->tensors = TENSOR_BIT(op->tensor_count) - 1;
}

/* Appends the items after what `out` ends in, breaking lines between them. */
static void write_wrapped(const string_list *items, int indent, text *out) {
    for (size_t i = 0; i < items->count; i++) {
        const char *line = strrchr(out->data, '\n');
        size_t used = strlen(line ? line + 1 : out->data) + strlen(items->items[i]);
        if (i && used + strlen(", ) {") > DRAFT_WIDTH)
            text_printf(out, ",\n%*s", indent, "");
        else if (i)
            text_append(out, ", ");
        text_append(out, items->items[i]);
    }
}

static void write_header(recipe *r, text *out) {
    const starter *s = r->s;
    string_list args = {0};
    bool several = s->dtypes & (s->dtypes - 1);
    FOR_EACH_TENSOR (i, r->tensors)
        ARRAY_PUSH(&args, s->op->tensors[i].def->name);
    for (unsigned left = r->params; left; left &= left - 1)
        ARRAY_PUSH(&args, op_variable_name(s->op, __builtin_ctz(left)));
    text types = {0};
    dtypes_format(s->dtypes, &types);
    text_printf(out, "/* tlbench\nop: %s\ndtype: %s%s%s\nargs: ", s->op->name, several ? "[" : "",
                text_finish(&types, &r->pool), several ? "]" : "");
    write_wrapped(&args, 2, out);
    text_printf(out, "\n%s\nlocal: WG\ndefine: {WG: 256}\n", r->given.launch);
    if (r->given.require)
        text_printf(out, "require: %s%s\n", r->given.require,
                    strstr(r->given.require, "2e9") ? "  # indices are ints" : "");
    const dtype_info *type = &DTYPES[__builtin_ctz(s->dtypes)];
    if (s->language == LANGUAGE_GLSL && type->bits < 32 && type->bits > 8) /* bytes come in words */
        text_append(out, "backend: vulkan  # OpenGL has no 16-bit storage\n");
    text_append(out, "*/\n");
    free(args.items);
}

static const char *declare_param(recipe *r, int param) {
    const op_param *def = r->s->op->params[param].def;
    const char *type = def->kind == OP_REAL_OPTION ? "float" : "int";
    return r->s->language == LANGUAGE_METAL
               ? arena_format(&r->pool, "constant %s &%s", type, def->name)
               : arena_format(&r->pool, "%s %s", type, def->name);
}

static const char *declare_tensor(recipe *r, int tensor) {
    const char *type = spelling_of_tensor(r->s, tensor).type,
               *name = r->s->op->tensors[tensor].def->name;
    tensor_role role = r->s->op->tensors[tensor].role;
    bool is_input = role == ROLE_READ;
    int binding = __builtin_popcount(r->tensors & (TENSOR_BIT(tensor) - 1));
    if (r->s->language == LANGUAGE_PORTABLE)
        return arena_format(&r->pool, "%s %s %s[]",
                            is_input               ? "in"
                            : role == ROLE_UPDATED ? "inout"
                                                   : "out",
                            type, name);
    if (r->s->language == LANGUAGE_GLSL)
        return arena_format(&r->pool, "layout(std430, binding = %d) %sbuffer %c%s { %s %s[]; };",
                            binding, is_input ? "readonly " : "", toupper(*name), name + 1, type,
                            name);
    return arena_format(&r->pool, "%s%s%s *%s",
                        r->s->language == LANGUAGE_OPENCL  ? "__global "
                        : r->s->language == LANGUAGE_METAL ? "device "
                                                           : "",
                        is_input ? "const " : "", type, name);
}

/* Metal gives a thread its position through a parameter. */
static void declare_positions(const char *body, string_list *params) {
    bool uses_group = code_has_name(body, "place_in_group");
    if (!uses_group || code_has_name(body, "place_in_grid"))
        ARRAY_PUSH(params, "uint place_in_grid [[thread_position_in_grid]]");
    if (uses_group)
        ARRAY_PUSH(params, "uint place_in_group [[thread_position_in_threadgroup]]");
}

static void open_function(recipe *r, const char *body, text *out) {
    const starter *s = r->s;
    string_list params = {0};
    FOR_EACH_TENSOR (i, r->tensors)
        ARRAY_PUSH(&params, declare_tensor(r, i));
    for (unsigned left = r->params; left; left &= left - 1)
        ARRAY_PUSH(&params, declare_param(r, __builtin_ctz(left)));
    if (s->language == LANGUAGE_METAL)
        declare_positions(body, &params);
    text_printf(out, "%s void %s(",
                s->language == LANGUAGE_PORTABLE || s->language == LANGUAGE_METAL ? "kernel"
                : s->language == LANGUAGE_OPENCL                                  ? "__kernel"
                                                                                  : "__global__",
                s->op->name);
    write_wrapped(&params, (int)out->length, out);
    text_append(out, ") {\n");
    free(params.items);
}

static void open_shader(recipe *r, const char *shared, text *out) {
    text_append(out, "layout(local_size_x = WG) in;\n");
    FOR_EACH_TENSOR (i, r->tensors)
        text_printf(out, "%s\n", declare_tensor(r, i));
    text_append(out, "layout(push_constant) uniform Params {\n");
    for (unsigned left = r->params; left; left &= left - 1)
        text_printf(out, "    %s;\n", declare_param(r, __builtin_ctz(left)));
    text_printf(out, "};\n%s\nvoid main() {\n", shared);
}

static const char *write_kernel(recipe *r) {
    text translated = {0}, body = {0}, shared = {0}, out = {0};
    bool is_shader = r->s->language == LANGUAGE_GLSL;
    if (r->s->language == LANGUAGE_WGSL) {
        wgsl_starter_write(r->s, r->tensors, r->params, r->given.body, &out);
        return text_finish(&out, &r->pool);
    }
    spelling_translate(r->s, r->given.body, &translated);
    for (const char *line = text_finish(&translated, &r->pool); *line;) {
        int length = (int)strcspn(line, "\n");
        if (is_shader && string_starts_with(line, "shared "))
            text_printf(&shared, "%.*s\n", length, line);
        else
            text_printf(&body, "    %.*s\n", length, line);
        line += length + (line[length] != '\0');
    }
    if (is_shader)
        open_shader(r, text_finish(&shared, &r->pool), &out);
    else
        open_function(r, text_string(&body), &out);
    text_printf(&out, "%s}\n", text_finish(&body, &r->pool));
    return text_finish(&out, &r->pool);
}

/* Appends the sections that `code` needs: those that are directives, or the others. */
static void write_sections(recipe *r, const char *code, bool directives, text *out) {
    const char *at = embedded_find("harness/draft/starter_helpers.txt")->data, *contents = NULL;
    const char *tag = arena_format(&r->pool, "%s:", LANGUAGES[r->s->language].name);
    string_list names = {0};
    while ((at = next_section(&r->pool, at, &names, &contents))) {
        bool needed = false;
        for (size_t i = 0; i < names.count; i++)
            needed |= string_starts_with(names.items[i], tag) &&
                      code_has_name(code, names.items[i] + strlen(tag));
        if (needed && (*contents == '#') == directives)
            text_printf(out, "%s%s\n", !directives && out->length ? "\n" : "", contents);
    }
    free(names.items);
}

static void write_helpers(recipe *r, const char *code, text *out) {
    text helpers = {0};
    write_sections(r, code, true, &helpers);
    FOR_EACH_TENSOR (i, r->tensors) {
        const char *directive = spelling_of_tensor(r->s, i).directive;
        if (directive && !strstr(text_string(&helpers), directive))
            text_printf(&helpers, "%s\n", directive);
    }
    write_sections(r, code, false, &helpers);
    text_printf(out, "%s%s", text_string(&helpers), helpers.length ? "\n" : "");
    text_free(&helpers);
}

bool starter_write(const starter *s, text *out) {
    recipe r = {.s = s};
    bool found = find_recipe(&r);
    if (!found)
        make_empty_recipe(&r);
    const char *code = write_kernel(&r);
    write_header(&r, out);
    write_helpers(&r, code, out);
    text_append(out, code);
    arena_free(&r.pool);
    return found;
}
