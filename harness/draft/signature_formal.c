/* One parameter of a signature: its type, its name and its default. */
#include "harness/draft/signature.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ALIAS_STEPS = 4 };

/* An integer argument is passed in 64 bits or in 32. */
static const char LONG_WORDS[] = "long ulong size_t ssize_t ptrdiff_t int64_t uint64_t";
static const char INT_WORDS[] =
    "int uint unsigned short ushort char uchar bool int8_t uint8_t int16_t uint16_t int32_t "
    "uint32_t ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 i8 u8";

const token *signature_seek(const token *at, const char *stops) {
    for (int angles = 0;; at++) {
        at = tokens_seek(at, "< > , =");
        if (!token_among(at, "< > , =") || (!angles && token_among(at, stops)))
            return at;
        angles += token_is(at, "<") - (angles && token_is(at, ">"));
    }
}

/* The first token of what a #define, a typedef, a `using` or a constant gives the name. */
static const token *find_definition(const signature_file *file, const char *name) {
    const token *start = file->all.items;
    for (const token *at = start; at->kind != TOKEN_END; at++) {
        if (token_is(at, "typedef") && token_is(tokens_seek(at, ";") - 1, name))
            return at + 1;
        if (at - start < 2 || !token_is(at, name))
            continue;
        if (at->directive && token_is(at - 1, "define"))
            return at + 1;
        if (token_is(at + 1, "=") &&
            (token_is(at - 1, "using") || token_among(at - 2, "const constexpr")))
            return at + 2;
    }
    return NULL;
}

const char *signature_constant(const signature_file *file, const token *name) {
    const char *spelling = name->text;
    const token *at = name;
    for (int i = 0; i < MOST_ALIAS_STEPS && at && at->kind == TOKEN_NAME; i++)
        at = find_definition(file, at->text);
    bool is_whole = at && at->kind == TOKEN_NUMBER &&
                    (at == name || !token_among(at + 1, "* / + - <") || at[1].line != at->line);
    return is_whole ? arena_format(file->pool, "%lld", strtoll(at->text, NULL, 0)) : spelling;
}

static bool has_word(const token *first, const token *end, const char *words) {
    for (const token *at = first; words && at < end; at++)
        if (token_among(at, words))
            return true;
    return false;
}

static bool read_type(const signature_file *file, const token *first, const token *end, int steps,
                      dtype *out) {
    for (*out = 0; *out < DTYPE_COUNT; ++*out)
        if (has_word(first, end, DTYPES[*out].source_words))
            return true;
    bool is_long = has_word(first, end, LONG_WORDS);
    *out = is_long ? DTYPE_I64 : DTYPE_I32;
    if (is_long || has_word(first, end, INT_WORDS))
        return true;
    for (const token *at = first; steps && at < end; at++) {
        const token *alias = at->kind == TOKEN_NAME ? find_definition(file, at->text) : NULL;
        const token *last = alias;
        while (last && last->kind != TOKEN_END && last->line == alias->line && !token_is(last, ";"))
            last++;
        if (alias && read_type(file, alias, last, steps - 1, out))
            return true;
    }
    return false;
}

formal signature_formal(const signature_file *file, const token *first, const token *end) {
    const token *equals = signature_seek(first, "= , >"), *name = NULL;
    formal f = {.kind = FORMAL_SCALAR};
    if (equals < end) {
        f.preset = equals + 2 == end ? signature_constant(file, equals + 1)
                                     : tokens_spell(file->pool, equals + 1, end);
        end = equals;
    }
    f.declaration = tokens_spell(file->pool, first, end);
    bool pointer = false, local = false, portable = file->language == LANGUAGE_PORTABLE;
    for (const token *at = first; at < end && !(pointer && token_is(at - 1, "[")); at++) {
        f.read_only |= !pointer && (token_among(at, "const __constant constant readonly") ||
                                    (portable && at == first && token_is(at, "in")));
        f.write_only |=
            token_is(at, "writeonly") || (portable && at == first && token_is(at, "out"));
        local |= file->language == LANGUAGE_OPENCL && token_among(at, "__local local");
        local |= file->language == LANGUAGE_METAL && token_is(at, "threadgroup");
        pointer |= token_among(at, "* [") || (token_is(at, "&") && has_word(first, at, "device"));
        if (token_is(at, "__attribute__") && token_is(at + 1, "("))
            at = tokens_seek(at + 2, ")");
        else if (at > first && at->kind == TOKEN_NAME &&
                 !token_among(at, "const restrict __restrict __restrict__"))
            name = at;
    }
    f.kind = local ? FORMAL_SHARED : pointer ? FORMAL_BUFFER : FORMAL_SCALAR;
    f.name = name ? name->text : "unnamed";
    f.has_type = read_type(file, first, name ? name : end, MOST_ALIAS_STEPS, &f.type);
    return f;
}
