#include "backends/opengl/rewrite.h"

#include "backends/shared/glsl/interface.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Extensions that only Vulkan's compilers have, with what stands in for them. */
static const struct {
    const char *name, *replacement;
} STAND_INS[] = {
    {"GL_EXT_control_flow_attributes", ""},
    {"GL_EXT_control_flow_attributes2", ""},
    {"GL_EXT_shader_explicit_arithmetic_types_int32",
     "#define int32_t int\n#define i32vec2 ivec2\n#define i32vec3 ivec3\n#define i32vec4 ivec4\n"
     "#define uint32_t uint\n#define u32vec2 uvec2\n#define u32vec3 uvec3\n#define u32vec4 uvec4"},
    {"GL_EXT_shader_explicit_arithmetic_types_float32",
     "#define float32_t float\n#define f32vec2 vec2\n#define f32vec3 vec3\n#define f32vec4 vec4"},
};

/* A `layout(...)`, as the positions of its tokens. */
typedef struct {
    size_t keyword, close;
} layout_span;

typedef struct {
    arena *pool;
    const kernel_source *source;
    token_list tokens;
    ARRAY(spec_constant) values; /* the source's, then those that follow from the group size */
    ARRAY(int64_t) declared;     /* ids */
    bool changed;
    tl_error *err;
} rewriter;

static void replace(rewriter *in, size_t first, size_t end, const char *words) {
    for (size_t at = first; at < end && at < in->tokens.count; at++)
        in->tokens.items[at].text = at == first ? words : "";
    in->changed = true;
}

static const spec_constant *find_value(const rewriter *in, int64_t id) {
    for (size_t i = 0; i < in->values.count; i++)
        if (in->values.items[i].id == id)
            return &in->values.items[i];
    return NULL;
}

/* The position of a qualifier's name, or 0. */
static size_t find_qualifier(const rewriter *in, layout_span layout, const char *name) {
    for (size_t at = layout.keyword + 2; at < layout.close;
         at = glsl_token_seek(&in->tokens, at, ",)") + 1)
        if (tokens_have_at(&in->tokens, at, name))
            return at;
    return 0;
}

static bool qualifier_value(const rewriter *in, size_t at, int64_t *value) {
    return glsl_token_integer(&in->tokens, at + 2, glsl_token_seek(&in->tokens, at, ",)"), value) ||
           error_set_kind(in->err, ERROR_UNSUPPORTED, "on OpenGL, %s must be a plain number",
                          tokens_text_at(&in->tokens, at));
}

/* Takes a comma with it, or the whole layout if nothing else is left. */
static void remove_qualifier(rewriter *in, layout_span layout, size_t at) {
    size_t end = glsl_token_seek(&in->tokens, at, ",)"), before = at - 1;
    while (!*tokens_text_at(&in->tokens, before))
        before--;
    if (end < layout.close)
        replace(in, at, end + 1, "");
    else if (before > layout.keyword + 1)
        replace(in, before, end, "");
    else
        replace(in, layout.keyword, layout.close + 1, "");
}

static bool rewrite_set(rewriter *in, layout_span layout) {
    size_t at = find_qualifier(in, layout, "set");
    int64_t set = 0;
    if (!at)
        return true;
    if (!qualifier_value(in, at, &set))
        return false;
    remove_qualifier(in, layout, at);
    return set == 0 ||
           error_set_kind(in->err, ERROR_UNSUPPORTED, "OpenGL has no descriptor set %d", (int)set);
}

static bool rewrite_push_constants(rewriter *in, layout_span layout) {
    if (find_qualifier(in, layout, "push_constant"))
        replace(in, layout.keyword + 2, layout.close, "std140");
    return true;
}

/* The `=` of the constant that a layout qualifies, or 0. */
static size_t find_initializer(const rewriter *in, layout_span layout) {
    size_t equals = glsl_token_seek(&in->tokens, layout.close + 1, "=;");
    return tokens_have_at(&in->tokens, equals, "=") ? equals : 0;
}

static bool next_layout(const rewriter *in, layout_span *layout) {
    for (size_t at = layout->close; at < in->tokens.count; at++) {
        if (tokens_have_at(&in->tokens, at, "layout") && tokens_have_at(&in->tokens, at + 1, "(")) {
            *layout = (layout_span){at, glsl_token_seek(&in->tokens, at + 2, ")")};
            return layout->close < in->tokens.count;
        }
    }
    return false;
}

/* The default of the named constant with this id, or NULL. */
static const char *find_default(rewriter *in, int64_t wanted) {
    for (layout_span layout = {0}; next_layout(in, &layout);) {
        size_t at = find_qualifier(in, layout, "constant_id"),
               equals = find_initializer(in, layout);
        int64_t id = 0;
        if (at && equals && qualifier_value(in, at, &id) && id == wanted)
            return tokens_spell(in->pool, in->tokens.items + equals + 1,
                                in->tokens.items + glsl_token_seek(&in->tokens, equals, ";"));
    }
    return NULL;
}

/* The same rules as spirv_specialize. */
static bool rewrite_group_size(rewriter *in, layout_span layout) {
    for (int i = 0; i < 3; i++) {
        const char *side = arena_format(in->pool, "local_size_%c", 'x' + i);
        size_t at = find_qualifier(in, layout, arena_format(in->pool, "%s_id", side));
        int64_t id = 0;
        if (!at)
            continue;
        if (!qualifier_value(in, at, &id))
            return false;
        ARRAY_PUSH(&in->declared, id);
        if (!find_value(in, id) && in->source->local[i])
            ARRAY_PUSH(&in->values, (spec_constant){(uint32_t)id, in->source->local[i]});
        const spec_constant *given = find_value(in, id);
        if (given && !spec_constant_check_integer(given, 32, in->err))
            return false;
        const char *size =
            given ? arena_format(in->pool, "%.0f", given->value) : find_default(in, id);
        size_t fixed = find_qualifier(in, layout, side);
        if (fixed && size)
            replace(in, fixed + 2, glsl_token_seek(&in->tokens, fixed, ",)"), size);
        if (fixed)
            remove_qualifier(in, layout, at);
        else
            replace(in, at, glsl_token_seek(&in->tokens, at, ",)"),
                    arena_format(in->pool, "%s = %s", side, size ? size : "1"));
    }
    return true;
}

static const char *literal(arena *pool, const char *type, double value) {
    if (isnan(value) || isinf(value))
        return isnan(value) ? "uintBitsToFloat(0x7FC00000u)"
               : value > 0  ? "uintBitsToFloat(0x7F800000u)"
                            : "uintBitsToFloat(0xFF800000u)";
    if (value == floor(value) && value >= -INT32_MAX && value <= UINT32_MAX)
        return arena_format(pool, "%.0f%s", value, value > INT32_MAX ? "u" : "");
    return arena_format(pool, "%.17e%s", value, string_equal(type, "float") ? "" : "lf");
}

static bool rewrite_constant(rewriter *in, layout_span layout) {
    size_t at = find_qualifier(in, layout, "constant_id"), equals = find_initializer(in, layout);
    int64_t id = 0;
    if (!at || !equals)
        return true;
    if (!qualifier_value(in, at, &id))
        return false;
    ARRAY_PUSH(&in->declared, id);
    const spec_constant *given = find_value(in, id);
    const char *type = tokens_text_at(&in->tokens, equals - 2);
    bool is_integer = strstr(type, "int") || string_equal(type, "bool");
    if (given && is_integer &&
        !spec_constant_check_integer(given, strstr(type, "64") ? 64 : 32, in->err))
        return false;
    if (given)
        replace(in, equals + 1, glsl_token_seek(&in->tokens, equals, ";"),
                arena_format(in->pool, "%s(%s)", type, literal(in->pool, type, given->value)));
    remove_qualifier(in, layout, at);
    return true;
}

static bool rewrite_layouts(rewriter *in, bool (*rewrite)(rewriter *, layout_span)) {
    for (layout_span layout = {0}; next_layout(in, &layout);)
        if (!rewrite(in, layout))
            return false;
    return true;
}

/* [[unroll]] and the like are only hints. */
static void remove_attributes(rewriter *in) {
    for (size_t at = 0; at < in->tokens.count; at++) {
        if (!tokens_have_at(&in->tokens, at, "[") || !tokens_have_at(&in->tokens, at + 1, "["))
            continue;
        size_t close = glsl_token_seek(&in->tokens, at + 1, "]");
        if (close < in->tokens.count)
            replace(in, at, close + 1, " ");
    }
}

static bool check_ids(const rewriter *in) {
    for (size_t i = 0; i < in->source->constant_count; i++) {
        size_t d = 0;
        while (d < in->declared.count && in->declared.items[d] != in->source->constants[i].id)
            d++;
        if (d == in->declared.count)
            return spec_constant_unknown(in->source->constants[i].id, in->err);
    }
    return true;
}

static bool rewrite_code(rewriter *in, rewritten_shader *out) {
    for (size_t i = 0; i < in->source->constant_count; i++)
        ARRAY_PUSH(&in->values, in->source->constants[i]);
    glsl_tokenize(in->pool, &out->lines, &in->tokens);
    if (!rewrite_layouts(in, rewrite_group_size) || !rewrite_layouts(in, rewrite_constant) ||
        !rewrite_layouts(in, rewrite_push_constants) || !rewrite_layouts(in, rewrite_set))
        return false;
    remove_attributes(in);
    glsl_untokenize(in->pool, &in->tokens, &out->lines);
    glsl_tokenize(in->pool, &out->lines, &out->tokens);
    glsl_uniforms_find(&out->tokens, &out->uniforms);
    return check_ids(in);
}

/* Mesa wants every #extension before the first declaration. */
static void hoist_extensions(arena *pool, const glsl_lines *active, rewritten_shader *out) {
    for (size_t i = 1; i < active->count; i++) {
        const char *operand = glsl_directive(active->items[i].code, "extension");
        if (!operand)
            continue;
        const char *name = arena_copy(pool, operand, name_length(operand));
        size_t s = 0;
        while (s < COUNT_OF(STAND_INS) && !string_equal(name, STAND_INS[s].name))
            s++;
        if (s < COUNT_OF(STAND_INS)) {
            glsl_lines_add(pool, &out->lines, STAND_INS[s].replacement);
            out->was_for_vulkan = true;
            continue;
        }
        ARRAY_PUSH(&out->lines, active->items[i]);
        if (!strstr(operand, "disable") && !string_equal(name, "all"))
            ARRAY_PUSH(&out->extensions, name);
    }
}

bool opengl_rewrite(arena *pool, const kernel_source *source, const glsl_lines *active,
                    rewritten_shader *out, tl_error *err) {
    ARRAY_PUSH(&out->lines, active->items[0]);
    hoist_extensions(pool, active, out);
    /* Vulkan's defaults. OpenGL's own leave the layout to the driver. */
    glsl_lines_add(pool, &out->lines, "layout(std430) buffer;\nlayout(std140) uniform;");
    for (size_t i = 1; i < active->count; i++)
        if (!glsl_directive(active->items[i].code, "extension"))
            ARRAY_PUSH(&out->lines, active->items[i]);
    rewriter in = {.pool = pool, .source = source, .err = err};
    bool ok = rewrite_code(&in, out);
    out->was_for_vulkan |= in.changed;
    free(in.tokens.items);
    free(in.values.items);
    free(in.declared.items);
    return ok;
}

void opengl_rewrite_watch_loops(arena *pool, unsigned binding, rewritten_shader *shader) {
    glsl_line *version = &shader->lines.items[0];
    glsl_line rename = {"#define main tl_watched_main", version->file, version->number};
    ARRAY_PUSH(&shader->lines, rename);
    memmove(&shader->lines.items[2], &shader->lines.items[1],
            (shader->lines.count - 2) * sizeof(rename));
    shader->lines.items[1] = rename;
    glsl_lines_add(pool, &shader->lines,
                   arena_format(pool,
                                "#undef main\n"
                                "layout(std430, binding = %u) buffer tl_watch {\n"
                                "    uint tl_trips, tl_mark;\n"
                                "};\n"
                                "void main() {\n"
                                "    tl_watched_main();\n"
                                "    uint tl_count = 0u, tl_wanted = tl_trips;\n"
                                "    while (tl_count < tl_wanted) tl_count++;\n"
                                "    if (tl_count != tl_wanted) tl_mark = tl_count + 1u;\n"
                                "}",
                                binding));
}

void rewritten_shader_free(rewritten_shader *shader) {
    free(shader->lines.items);
    free(shader->tokens.items);
    free(shader->uniforms.plain.items);
    free(shader->extensions.items);
}
