#include "backends/sim/languages/metal_members.h"

#include <stdlib.h>

static const char SPACES[] = "thread device constant threadgroup";

typedef struct {
    token_span all;
    token *space; /* its qualifier, or NULL */
    const char *head, *rest;
    bool is_dropped;
} member;

static bool is_qualifier(const token *first, const token *at) {
    if (at->kind != TOKEN_NAME || !token_among(at, SPACES))
        return false;
    const token *before = at, *after = at + 1;
    while (before > first && token_among(before - 1, "const volatile"))
        before--;
    while (token_among(after, "const volatile"))
        after++;
    return before > first && token_is(before - 1, ")") && token_among(after, "{ ; : = - noexcept");
}

static void append_without_spaces(text *out, const token *first, const token *end) {
    for (const token *at = first; at < end; at++)
        if (!token_among(at, SPACES))
            text_printf(out, "%s ", at->text);
}

/* The parenthesis that opens the parameters, or the member's end. */
static token *find_params(token_span all) {
    token *open = all.end;
    for (token *at = all.first; at < all.end && !token_is(at, "{"); at = metal_step(at, all.end)) {
        if (open < all.end && (token_among(at, "noexcept =") || is_qualifier(all.first, at) ||
                               (token_is(at, ":") && token_is(at - 1, ")"))))
            break;
        open = token_is(at, "(") ? at : open;
    }
    return open;
}

static bool is_constructor(token_span all, const token *open) {
    const token *name = open - 1;
    return open > all.first &&
           (name == all.first || token_among(name - 1, "constexpr explicit inline >"));
}

/* An object in constant memory is const, so that qualifier leaves `const` behind. */
static member read_member(arena *pool, token_span all) {
    member m = {.all = all};
    token *open = find_params(all), *close = open < all.end ? metal_step(open, all.end) : open;
    token *rest = close;
    bool is_const = false;
    for (; rest < all.end && (token_among(rest, "const volatile") || is_qualifier(all.first, rest));
         rest++) {
        is_const |= token_is(rest, "const");
        m.space = token_among(rest, SPACES) ? rest : m.space;
    }
    bool becomes_const =
        m.space && token_is(m.space, "constant") && !is_const && !is_constructor(all, open);
    if (m.space)
        m.space->text = becomes_const ? "const" : token_is(m.space, "thread") ? "thread" : "";
    text head = {0}, tail = {0};
    append_without_spaces(&head, all.first, open);
    text_printf(&head, "%s %d", tokens_spell(pool, open, close), is_const || becomes_const);
    append_without_spaces(&tail, rest, all.end);
    m.head = text_finish(&head, pool);
    m.rest = text_finish(&tail, pool);
    return m;
}

static void merge_class(arena *pool, token *first, const token *limit) {
    ARRAY(member) members = {0};
    for (token *at = first; at < limit && !token_is(at, "}");) {
        bool is_label = token_among(at, "public protected private") && at + 1 < limit;
        token_span all = {at, is_label ? at + 2 : metal_declaration_end(at, limit)};
        ARRAY_PUSH(&members, read_member(pool, all));
        at = all.end;
    }
    if (!members.count) /* behind a stray brace */
        return;
    member *end = members.items + members.count;
    for (member *m = members.items; m < end; m++) {
        bool may_go = m->space && !token_is(m->space, "thread");
        for (member *other = members.items; may_go && !m->is_dropped && other < end; other++) {
            if (other == m || other->is_dropped || !string_equal(other->head, m->head))
                continue;
            m->is_dropped = true;
            metal_drop(m->all);
            if (!string_equal(other->rest, m->rest))
                m->all.first->text =
                    METAL_LACKS("member functions that differ by their object's address space");
        }
    }
    free(members.items);
}

void metal_merge_members(metal_outline *outline) {
    token *first = outline->tokens.items, *limit = first + outline->tokens.count - 1;
    ARRAY(token *) blocks = {0}; /* where each that is open starts */
    token *merged = NULL;
    ARRAY_PUSH(&blocks, first);
    for (token *at = first; at < limit; at++) {
        if (at->kind == TOKEN_OTHER && *at->start == '{')
            ARRAY_PUSH(&blocks, at + 1);
        blocks.count -= at->kind == TOKEN_OTHER && *at->start == '}' && blocks.count > 1;
        if (blocks.items[blocks.count - 1] != merged && is_qualifier(first, at) &&
            !token_is(at, "thread"))
            merge_class(outline->pool, merged = blocks.items[blocks.count - 1], limit);
    }
    free(blocks.items);
}
