#include "backends/shared/glsl/uniforms.h"

static bool is_precision(const glsl_tokens *tokens, size_t at) {
    return glsl_token_is(tokens, at, "highp") || glsl_token_is(tokens, at, "mediump") ||
           glsl_token_is(tokens, at, "lowp");
}

static int64_t find_location(const glsl_tokens *tokens, size_t first, size_t end) {
    int64_t location = 0;
    for (size_t at = first; at < end; at++)
        if (glsl_token_is(tokens, at, "location") && glsl_token_is(tokens, at + 1, "=") &&
            glsl_token_integer(tokens, at + 2, glsl_token_seek(tokens, at, ",)"), &location))
            return location;
    return -1;
}

/* Reads `[length]`, if that is what stands at `*at`. */
static void read_length(const glsl_tokens *tokens, size_t *at, int64_t *length) {
    while (glsl_token_is(tokens, *at, "[")) {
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

static void read_declaration(const glsl_tokens *tokens, size_t start, size_t keyword,
                             glsl_uniforms *uniforms) {
    size_t end = glsl_token_seek(tokens, keyword, ";"), at = keyword + 1;
    if (glsl_token_is(tokens, at, "layout"))
        at = glsl_token_seek(tokens, at + 2, ")") + 1;
    at += is_precision(tokens, at);
    if (glsl_token_is(tokens, at + 1, "{")) {
        uniforms->has_block = true;
        return;
    }
    glsl_uniform common = {.type = glsl_token_text(tokens, at),
                           .location = find_location(tokens, start, at)};
    at++;
    read_length(tokens, &at, &common.length);
    for (; at < end; at = glsl_token_seek(tokens, at, ",;") + 1) {
        glsl_uniform uniform = common;
        uniform.name = glsl_token_text(tokens, at++);
        read_length(tokens, &at, &uniform.length);
        insert(uniforms, uniform);
    }
}

void glsl_uniforms_find(const glsl_tokens *tokens, glsl_uniforms *uniforms) {
    size_t start = 0, binding = 0; /* where the declaration starts, and the last `binding` */
    for (size_t at = 0; at < tokens->count; at++) {
        if (glsl_token_is(tokens, at, "binding"))
            binding = at;
        if (glsl_token_is(tokens, at, "buffer") && glsl_token_is(tokens, at + 2, "{") &&
            !tokens->items[at].in_macro)
            uniforms->has_unbound_buffer |= binding <= start;
        if (tokens->items[at].in_macro || glsl_token_is(tokens, at, ";") ||
            glsl_token_is(tokens, at, "}"))
            start = at + 1;
        else if (glsl_token_is(tokens, at, "uniform"))
            read_declaration(tokens, start, at, uniforms);
    }
}
