#include "backends/shared/glsl/uniforms.h"

#include <stdlib.h>
#include <string.h>

static bool is_precision(const token_list *tokens, size_t at) {
    return tokens_have_at(tokens, at, "highp") || tokens_have_at(tokens, at, "mediump") ||
           tokens_have_at(tokens, at, "lowp");
}

static int64_t find_location(const token_list *tokens, size_t first, size_t end) {
    int64_t location = 0;
    for (size_t at = first; at < end; at++)
        if (tokens_have_at(tokens, at, "location") && tokens_have_at(tokens, at + 1, "=") &&
            glsl_token_integer(tokens, at + 2, glsl_token_seek(tokens, at, ",)"), &location))
            return location;
    return -1;
}

/* Reads `[length]`, if that is what stands at `*at`. */
static void read_length(const token_list *tokens, size_t *at, int64_t *length) {
    while (tokens_have_at(tokens, *at, "[")) {
        size_t end = glsl_token_seek(tokens, *at + 1, "]");
        if (*length || !glsl_token_integer(tokens, *at + 1, end, length))
            *length = -1;
        *at = end + 1;
    }
}

static void insert(glsl_uniforms *uniforms, glsl_uniform uniform) {
    ARRAY_PUSH(&uniforms->plain, uniform);
    glsl_uniform *items = uniforms->plain.items;
    for (size_t i = uniforms->plain.count - 1;
         i && (uint64_t)items[i - 1].location > (uint64_t)uniform.location; i--) {
        items[i] = items[i - 1];
        items[i - 1] = uniform;
    }
}

static void read_declaration(const token_list *tokens, size_t start, size_t keyword,
                             glsl_uniforms *uniforms) {
    size_t end = glsl_token_seek(tokens, keyword, ";"), at = keyword + 1;
    if (tokens_have_at(tokens, at, "layout"))
        at = glsl_token_seek(tokens, at + 2, ")") + 1;
    at += is_precision(tokens, at);
    if (tokens_have_at(tokens, at + 1, "{")) {
        uniforms->has_block = true;
        return;
    }
    glsl_uniform common = {.type = tokens_text_at(tokens, at),
                           .location = find_location(tokens, start, at)};
    at++;
    read_length(tokens, &at, &common.length);
    for (; at < end; at = glsl_token_seek(tokens, at, ",;") + 1) {
        glsl_uniform uniform = common;
        uniform.name = tokens_text_at(tokens, at++);
        read_length(tokens, &at, &uniform.length);
        insert(uniforms, uniform);
    }
}

void glsl_uniforms_find(const token_list *tokens, glsl_uniforms *uniforms) {
    size_t start = 0, binding = 0; /* where the declaration starts, and the last `binding` */
    for (size_t at = 0; at < tokens->count; at++) {
        if (tokens_have_at(tokens, at, "binding"))
            binding = at;
        if (tokens_have_at(tokens, at, "buffer") && tokens_have_at(tokens, at + 2, "{") &&
            !tokens->items[at].directive)
            uniforms->has_unbound_buffer |= binding <= start;
        if (tokens->items[at].directive || tokens_have_at(tokens, at, ";") ||
            tokens_have_at(tokens, at, "}"))
            start = at + 1;
        else if (tokens_have_at(tokens, at, "uniform"))
            read_declaration(tokens, start, at, uniforms);
    }
}

bool glsl_uniforms_order(arena *pool, const glsl_lines *lines, shader_interface *shader,
                         tl_error *err) {
    token_list tokens = {0};
    glsl_uniforms uniforms = {0};
    glsl_tokenize(pool, lines, &tokens);
    glsl_uniforms_find(&tokens, &uniforms);
    size_t placed = 0;
    for (size_t u = 0; u < uniforms.plain.count && uniforms.plain.items[u].location >= 0; u++) {
        const char *name = uniforms.plain.items[u].name;
        for (size_t i = placed; i < shader->scalar_count; i++) {
            shader_scalar scalar = shader->scalars[i];
            if (!string_starts_with(scalar.param.name, name) ||
                name_length(scalar.param.name) != strlen(name))
                continue;
            memmove(&shader->scalars[placed + 1], &shader->scalars[placed],
                    (i - placed) * sizeof(scalar));
            shader->scalars[placed++] = scalar;
        }
    }
    free(tokens.items);
    free(uniforms.plain.items);
    return !uniforms.has_unbound_buffer ||
           error_set_kind(err, ERROR_UNSUPPORTED, "Vulkan needs a `binding` on every buffer");
}
