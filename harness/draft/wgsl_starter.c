#include "harness/draft/wgsl_starter.h"

#include "base/embedded.h"
#include "harness/draft/spelling.h"
#include "harness/draft/wgsl_statements.h"
#include "source/lexer.h"

#include <string.h>

bool wgsl_starter_reaches_elements(const starter *s) {
    arena pool = {0};
    const char *helpers = embedded_find("harness/draft/starter_helpers.txt")->data;
    bool reaches = true;
    for (int i = 0; i < s->op->tensor_count; i++) {
        dtype type = spelling_type_of(s, i);
        reaches &= !wgsl_is_packed(type) || !DTYPES[type].is_float ||
                   strstr(helpers, arena_format(&pool, "wgsl:from_%s", DTYPES[type].name));
    }
    arena_free(&pool);
    return reaches;
}

static void write_load(arena *pool, const tensor_spec *tensor, const dtype_info *type, text *out) {
    const char *name = tensor->def->name;
    int lanes = 32 / type->bits;
    text_printf(out, "\nfn load_%s(i: i32) -> %s {\n", name, type->is_float ? "f32" : "i32");
    text_printf(out,
                tensor->role == ROLE_READ ? "    let word = %s[i / %d];\n"
                                          : "    let word = atomicLoad(&%s[i / %d]);\n",
                wgsl_name(pool, name), lanes);
    text_printf(out, "    return %s(extractBits(%s, u32(i %% %d) * %d, %d));\n}\n",
                type->is_float ? arena_format(pool, "from_%s", type->name) : "i32",
                type->is_signed && !type->is_float ? "i32(word)" : "word", lanes, type->bits,
                type->bits);
}

static void write_store(arena *pool, const char *name, const dtype_info *type, text *out) {
    const char *word = arena_format(pool, "&%s[i / %d]", wgsl_name(pool, name), 32 / type->bits);
    const char *place =
        arena_format(pool, "u32(i %% %d) * %d, %d", 32 / type->bits, type->bits, type->bits);
    text_printf(out,
                "\n// Other threads may be writing the rest of the word.\n"
                "fn store_%s(i: i32, value: %s) {\n"
                "    atomicAnd(%s, insertBits(~0u, 0u, %s));\n"
                "    atomicOr(%s, insertBits(0u, %s(value), %s));\n}\n",
                name, type->is_float ? "f32" : "i32", word, place, word,
                type->is_float ? arena_format(pool, "to_%s", type->name) : "u32", place);
}

static void declare_tensor(arena *pool, const starter *s, int index, int binding, text *out) {
    const tensor_spec *tensor = &s->op->tensors[index];
    bool is_input = tensor->role == ROLE_READ;
    const char *type = dtype_spelled(spelling_type_of(s, index), LANGUAGE_WGSL).type;
    text_printf(out, "@group(0) @binding(%d) var<storage, %s> %s: array<%s>;\n", binding,
                is_input ? "read" : "read_write", wgsl_name(pool, tensor->def->name),
                type       ? type
                : is_input ? "u32"
                           : "atomic<u32>");
}

static void write_accessors(arena *pool, const starter *s, unsigned tensors, const char *code,
                            text *out) {
    FOR_EACH_TENSOR (i, tensors) {
        const char *name = s->op->tensors[i].def->name;
        const dtype_info *type = &DTYPES[spelling_type_of(s, i)];
        if (code_has_name(code, arena_format(pool, "load_%s", name)))
            write_load(pool, &s->op->tensors[i], type, out);
        if (code_has_name(code, arena_format(pool, "store_%s", name)))
            write_store(pool, name, type, out);
    }
}

/* Appends their struct, and to `locals` a name for each that the code uses. */
static void declare_params(arena *pool, const starter *s, unsigned params, const char *code,
                           text *locals, text *out) {
    text_append(out, "struct Params {\n");
    for (unsigned left = params; left; left &= left - 1) {
        const op_param *def = s->op->params[__builtin_ctz(left)].def;
        const char *name = wgsl_name(pool, def->name);
        bool is_real = def->kind == OP_REAL_OPTION;
        text_printf(out, "    %s: %s,\n", name, is_real ? "f32" : "i32");
        if (code_has_name(code, name))
            text_printf(locals,
                        is_real && string_equal(wgsl_real(s), "f64")
                            ? "    let %s = f64(params.%s);\n"
                            : "    let %s = params.%s;\n",
                        name, name);
    }
    text_append(out, "}\n\n");
}

void wgsl_starter_write(const starter *s, unsigned tensors, unsigned params, const char *body,
                        text *out) {
    arena pool = {0};
    text globals = {0}, statements = {0}, locals = {0};
    wgsl_statements_write(s, body, &globals, &statements);
    const char *code = text_finish(&statements, &pool);
    bool is_one_group = code_has_name(code, "local_id");
    int binding = 0;
    declare_params(&pool, s, params, code, &locals, out);
    FOR_EACH_TENSOR (i, tensors)
        declare_tensor(&pool, s, i, binding++, out);
    text_printf(out, "@group(0) @binding(%d) var<uniform> params: Params;\n", binding);
    text_printf(out, "override WG: i32 = 256;\n%s", text_finish(&globals, &pool));
    write_accessors(&pool, s, tensors, code, out);
    text_printf(out,
                "\n@compute @workgroup_size(WG)\n"
                "fn main(@builtin(%s_invocation_id) %s_id: vec3u) {\n%s%s}\n",
                is_one_group ? "local" : "global", is_one_group ? "local" : "global",
                text_finish(&locals, &pool), code);
    arena_free(&pool);
}
