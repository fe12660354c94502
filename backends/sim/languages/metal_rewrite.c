#include "backends/sim/languages/metal_rewrite.h"

#include "backends/sim/languages/metal_entry.h"
#include "backends/sim/languages/metal_members.h"
#include "base/numbering.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void append_to(arena *pool, token *at, const char *more) {
    at->text = arena_format(pool, "%s%s", at->text, more);
}

/* Single tokens */

/* A real without a suffix is a float. */
static const char *rewritten_number(arena *pool, const char *number) {
    int length = (int)strlen(number);
    bool is_hex = length > 1 && tolower((unsigned char)number[1]) == 'x';
    bool is_real = strpbrk(number, is_hex ? "pP" : ".eE");
    int last = tolower((unsigned char)number[length - 1]);
    if (is_hex && !is_real)
        return number;
    if (last == 'h')
        return arena_format(pool, "(::half(%.*s))", length - 1, number);
    if (last == 'f' && length > 2 && tolower((unsigned char)number[length - 2]) == 'b')
        return arena_format(pool, "(::bfloat(%.*s))", length - 2, number);
    return is_real && !isalpha(last) ? arena_format(pool, "%sf", number) : number;
}

static void declare_swizzle(numbering *known, const char *name, text *out) {
    size_t length = strlen(name), before = known->count;
    const char *letters = strspn(name, "xyzw") == length ? "xyzw" : "rgba";
    if (length < 2 || length > 4 || strspn(name, letters) < length ||
        numbering_add(known, name, length) < before)
        return;
    text_printf(out, " __METAL_SWIZZLE(%s, %zu", name, length);
    for (const char *letter = name; *letter; letter++)
        text_printf(out, ", %d", (int)(strchr(letters, *letter) - letters));
    text_append(out, ")");
}

static bool is_coherent(const token *at) {
    return token_is(at, "coherent") && token_among(at + 1, "( device const volatile");
}

/* Clang refuses a parameter such as `device float x[4]`, so it is written as the pointer it is. */
static void decay_array(arena *pool, token *space, const token *limit) {
    token *at = space;
    while (at < limit && !token_among(at, "[ ( ) , ; = { } * & >"))
        at = metal_step(at, limit);
    if (!token_is(at, "[") || metal_opens_attributes(at) || at[-1].kind != TOKEN_NAME)
        return;
    token *after = at;
    while (token_is(after, "["))
        after = metal_after_brackets(after);
    if (!token_among(after, ", )"))
        return;
    at[-1].text = arena_format(pool, "(*%s)", at[-1].text);
    metal_drop((token_span){at, metal_after_brackets(at)});
}

/* Appends the swizzles that the source names. */
static void rewrite_tokens(metal_outline *outline, metal_rewriting *result, text *swizzles) {
    numbering known = {0};
    for (token *at = outline->tokens.items; at->kind != TOKEN_END; at++) {
        if (metal_is_dropped(at))
            continue;
        if (at->kind == TOKEN_NUMBER) {
            at->text = rewritten_number(outline->pool, at->text);
        } else if (metal_opens_attributes(at) && !token_is(token_next(at + 2), ":")) {
            metal_drop((token_span){at, metal_after_brackets(at)});
        } else if (is_coherent(at)) {
            result->has_coherent |= !token_is(at + 1, "(") || !token_is(at + 2, "threadgroup");
            metal_drop(
                (token_span){at, token_is(at + 1, "(") ? metal_after_brackets(at + 1) : at + 1});
        } else if (token_among(at, "device constant threadgroup")) {
            decay_array(outline->pool, at, &outline->tokens.items[outline->tokens.count - 1]);
        } else if (token_is(at, "double")) {
            at->text = METAL_ERROR("in Metal, there is no double") "float";
        } else if (token_is(at, "?") && !token_among(at + 1, ": 0")) {
            at->text = "? ::__metal::arm::middle,";
        } else if (token_among(at, ". >") && at[1].kind == TOKEN_NAME) {
            declare_swizzle(&known, at[1].text, swizzles);
        }
    }
    numbering_free(&known);
}

/* Variables */

/* If the statement at `first` declares threadgroup or constant memory, and no pointer to it. */
static token *space_of_variable(token *first, const token *limit) {
    token *space = NULL, *at = first;
    for (; at < limit && !token_among(at, "; = [ , { }"); at = metal_step(at, limit)) {
        if (token_among(at, "* & typedef using extern template") ||
            (token_is(at, "(") &&
             (at == first || !token_among(at - 1, "alignas decltype __attribute__"))))
            return NULL;
        space = token_among(at, "threadgroup constant") ? at : space;
    }
    return space;
}

/* The specification gives them no meaning, so no kernel may count on them. */
static void drop_initialisers(token *at, const token *limit) {
    for (bool is_inside = false; at < limit && !token_among(at, "; }");) {
        token *next = metal_step(at, limit);
        is_inside = token_among(at, "= {") || (is_inside && !token_is(at, ","));
        if (is_inside)
            metal_drop((token_span){at, next});
        at = next;
    }
}

static void make_variables_static(token *body, const token *limit) {
    for (token *at = body; at < limit; at++) {
        token *space = token_among(at, "; { }") ? space_of_variable(at + 1, limit) : NULL;
        if (space && token_is(space, "threadgroup")) {
            space->text = "static __attribute__((loader_uninitialized)) threadgroup";
            drop_initialisers(space, limit);
        } else if (space) {
            space->text = "static constant";
        }
    }
}

static void rewrite_program_variable(arena *pool, const metal_declaration *d) {
    token *constant = metal_attribute(d->all, "function_constant"), *last = d->all.end - 1;
    if (constant && token_is(last, ";"))
        last->text = arena_format(pool, " = ::__metal::function_constant(%s);",
                                  metal_spell(pool, metal_attribute_value(constant)));
    else if (metal_other_attribute(d->all, "maybe_unused deprecated nodiscard"))
        append_to(pool, last, METAL_LACKS("attributes on variables outside a kernel"));
}

/* Functions */

static void limit_threads(arena *pool, const metal_entry *entry) {
    token *limit = metal_attribute(entry->definition->all, "max_total_threads_per_threadgroup");
    if (limit)
        append_to(pool, entry->definition->body,
                  arena_format(pool, " ::__metal::limit_threads(%s);",
                               metal_spell(pool, metal_attribute_value(limit))));
}

/* Other kernels cost time, and may need what the simulator lacks. One stays if the source names it
 * anywhere else. */
static void drop_other_kernels(metal_outline *outline, const metal_entry *entry) {
    numbering names = {0};
    FOR_EACH (d, outline->declarations)
        if (d.name.first && !d.is_template && (d.is_kernel || d.is_other_stage))
            numbering_add(&names, d.name.first->text, strlen(d.name.first->text));
    size_t *mentions = arena_alloc(outline->pool, names.count + 1, sizeof(size_t));
    for (const token *at = outline->tokens.items; at->kind != TOKEN_END; at++)
        if (at->kind == TOKEN_NAME)
            mentions[numbering_find(&names, at->text, strlen(at->text))]++;
    for (size_t i = 0; i < outline->declarations.count; i++) {
        const metal_declaration *d = &outline->declarations.items[i];
        if (d == entry->chosen || !d->name.first || d->is_template ||
            !(d->is_kernel || d->is_other_stage || d->is_instantiation))
            continue;
        const char *name = d->name.first->text;
        if (d->is_instantiation || mentions[numbering_find(&names, name, strlen(name))] == 1)
            metal_drop(d->all);
    }
    numbering_free(&names);
}

static void rewrite_declaration(arena *pool, const metal_declaration *d) {
    if (metal_is_dropped(d->all.first))
        return;
    for (token *at = d->all.first; d->name.first && at < d->name.first; at++)
        at->text = token_among(at, "kernel vertex fragment") ? " " : at->text;
    if (d->body)
        make_variables_static(d->body, d->all.end);
    else if (!d->name.first)
        rewrite_program_variable(pool, d);
}

/* The text */

/* The preprocessor leaves the macros in a pragma, so only the plainest ones for loops stay. */
static bool is_pragma_kept(arena *pool, const char *start, const char *end) {
    const char *line = string_trim(pool, start, (size_t)(end - start));
    return !strstr(line, "unroll") || string_ends_with(line, "unroll") ||
           string_ends_with(line, "unroll(full)");
}

/* What stands between two tokens: line ends, the preprocessor's marks, and pragmas. */
static void append_gap(arena *pool, const char *at, const char *end, bool is_dropped, text *out) {
    for (const char *pragma;
         (pragma = memmem(at, (size_t)(end - at), "#pragma", strlen("#pragma")));) {
        const char *after = MIN(strchrnul(pragma, '\n'), end);
        bool is_kept = !is_dropped && is_pragma_kept(pool, pragma, after);
        text_append_bytes(out, at, (size_t)((is_kept ? after : pragma) - at));
        at = after;
    }
    text_append_bytes(out, at, (size_t)(end - at));
}

static void append_tokens(const metal_outline *outline, text *out) {
    const char *copied = outline->code;
    bool was_dropped = false;
    for (const token *at = outline->tokens.items; at->kind != TOKEN_END; copied = at++->end) {
        append_gap(outline->pool, copied, at->start, was_dropped && metal_is_dropped(at), out);
        was_dropped = metal_is_dropped(at);
        text_append(out, was_dropped ? " " : at->text);
    }
    text_append(out, copied);
}

static void define_function_constants(const kernel_source *source, text *out) {
    text_append(out, "#define __METAL_FUNCTION_CONSTANTS");
    for (size_t i = 0; i < source->constant_count; i++) {
        uint64_t bits;
        memcpy(&bits, &source->constants[i].value, sizeof(bits));
        text_printf(out, " index == %" PRIu32 " ? __builtin_bit_cast(double, %" PRIu64 "UL) :",
                    source->constants[i].id, bits);
    }
    text_append(out, "\n");
}

bool metal_rewrite(arena *pool, const char *code, const kernel_source *source, metal_rewriting *out,
                   tl_error *err) {
    metal_outline outline = metal_outline_read(pool, code);
    metal_entry entry;
    bool ok = metal_entry_choose(&outline, source, &entry, err);
    if (ok) {
        text unit = {0};
        *out = (metal_rewriting){.entry = entry.name};
        drop_other_kernels(&outline, &entry);
        metal_merge_members(&outline);
        for (size_t i = 0; i < outline.declarations.count; i++)
            rewrite_declaration(pool, &outline.declarations.items[i]);
        limit_threads(pool, &entry);
        define_function_constants(source, &unit);
        text_append(&unit, "#define __METAL_SWIZZLES");
        rewrite_tokens(&outline, out, &unit);
        const char *launched = metal_entry_text(pool, &entry);
        if (entry.chosen != entry.definition)
            metal_drop(entry.chosen->all);
        append_to(pool, entry.chosen->all.end - 1, launched);
        text_append(&unit, "\n#include <metal.inc>\n");
        append_tokens(&outline, &unit);
        out->unit = text_finish(&unit, pool);
    }
    metal_outline_free(&outline);
    return ok;
}
