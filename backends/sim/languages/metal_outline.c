#include "backends/sim/languages/metal_outline.h"

#include <stdlib.h>
#include <string.h>

static const char NOT_CALLED[] = "decltype alignas __attribute__ sizeof noexcept coherent";

token *metal_after_brackets(token *open) {
    int depth = 0;
    token *at = open;
    for (; at->kind != TOKEN_END && (depth > 0 || at == open); at++)
        if (at->kind == TOKEN_OTHER)
            depth += (strchr("([{", *at->start) != NULL) - (strchr(")]}", *at->start) != NULL);
    return at;
}

static token *after_round_or_square(token *at, const token *limit) {
    token *next = token_among(at, "( [") ? metal_after_brackets(at) : at + 1;
    return next < limit ? next : at + (limit - at);
}

/* An angle that nothing closes is an operator. */
token *metal_step(token *at, const token *limit) {
    int depth = 0;
    if (token_is(at, "{")) {
        token *next = metal_after_brackets(at);
        return next < limit ? next : at + (limit - at);
    }
    for (token *next = at; token_is(at, "<") && next < limit && !token_among(next, "; {");
         next = after_round_or_square(next, limit))
        if (!(depth += token_is(next, "<") - token_is(next, ">")))
            return next + 1;
    return after_round_or_square(at, limit);
}

token *metal_declaration_end(token *first, const token *limit) {
    token *at = first;
    while (at < limit && !token_among(at, "; }")) {
        bool is_block = token_is(at, "{");
        at = is_block ? metal_step(at, limit) : after_round_or_square(at, limit);
        if (is_block && (at == limit || !token_among(at, ", {"))) /* else it initialised a member */
            return at + (at < limit && token_is(at, ";"));
    }
    return at + (at < limit && (at == first || token_is(at, ";")));
}

/* Attributes */

bool metal_opens_attributes(const token *at) {
    return token_is(at, "[") && token_is(at + 1, "[");
}

static token *find_attribute(token_span span, const char *names, bool is_among) {
    for (token *at = span.first; at < span.end; at = metal_step(at, span.end)) {
        const token *end = metal_opens_attributes(at) ? metal_step(at, span.end) : at;
        for (token *name = at + (end > at ? 2 : 0); name < end; name = metal_step(name, end))
            if (name->kind == TOKEN_NAME && token_among(name - 1, "[ ,") &&
                !token_is(name + 1, ":") && token_among(name, names) == is_among)
                return name;
    }
    return NULL;
}

token *metal_attribute(token_span span, const char *names) {
    return find_attribute(span, names, true);
}

token *metal_other_attribute(token_span span, const char *names) {
    return find_attribute(span, names, false);
}

static token_span inside(token *open) {
    token *after = metal_after_brackets(open);
    return (token_span){open + 1, after > open + 1 ? after - 1 : after};
}

token_span metal_attribute_value(token *name) {
    return name && token_is(name + 1, "(") ? inside(name + 1) : (token_span){0};
}

token *metal_declared_name(token_span span) {
    token *name = NULL;
    size_t names = 0;
    for (token *at = span.first; at < span.end && !token_is(at, "="); at = metal_step(at, span.end))
        if (at->kind == TOKEN_NAME &&
            !token_among(at, "const volatile device constant threadgroup __restrict __restrict__"))
            name = at, names++;
        else if (token_among(at, "* &") || token_is(at, ":"))
            name = NULL;
    return names > 1 ? name : NULL;
}

const char *metal_spell(arena *pool, token_span span) {
    return tokens_spell(pool, span.first, span.end);
}

/* Declarations */

static void read_declarator(metal_declaration *d) {
    token *at = d->all.first, *name = NULL, *end = d->all.end;
    d->is_instantiation = token_is(at, "template") && !token_is(at + 1, "<");
    d->is_template = token_is(at, "template") && !d->is_instantiation && !token_is(at + 2, ">");
    for (; at < end && !token_among(at, "= { ;"); at = metal_step(at, end)) {
        bool continues_name = name && at - name > 2 && token_is(at - 1, ":");
        d->is_kernel |= token_is(at, "kernel");
        d->is_other_stage |= token_among(at, "vertex fragment");
        if (at->kind == TOKEN_NAME && !continues_name)
            name = token_among(at, NOT_CALLED) ? NULL : at;
        if (name && token_is(at, "(") && !d->params.first) {
            d->name = (token_span){name, at};
            d->params = inside(at);
        }
    }
    if (name && d->is_instantiation && !d->params.first)
        d->name = (token_span){name, at};
    while (at < end && !token_is(at, "{"))
        at = after_round_or_square(at, end);
    d->body = at < end ? at : NULL;
    d->is_kernel = d->name.first && (d->is_kernel || metal_attribute(d->all, "kernel"));
    d->is_other_stage |= metal_attribute(d->all, "vertex fragment mesh object") != NULL;
}

/* The brace that opens a namespace or an extern "C" block there, or NULL. */
static token *scope_opening(token *at) {
    at += token_is(at, "inline");
    if (token_is(at, "extern") && at[1].kind == TOKEN_LITERAL)
        return token_is(at + 2, "{") ? at + 2 : NULL;
    if (!token_is(at, "namespace"))
        return NULL;
    while (at->kind == TOKEN_NAME || token_is(at, ":"))
        at++;
    return token_is(at, "{") ? at : NULL;
}

static const char *inner_scope(arena *pool, const char *outer, token *first, token *open) {
    first += 1 + token_is(first, "inline");
    return first < open && first->kind == TOKEN_NAME
               ? arena_format(pool, "%s%s::", outer, tokens_spell(pool, first, open))
               : outer;
}

metal_outline metal_outline_read(arena *pool, const char *code) {
    token_list all = tokens_of(pool, code);
    metal_outline outline = {pool, code, .tokens = tokens_outside_directives(&all)};
    free(all.items);
    string_list outer = {0};
    const char *scope = "";
    const token *limit = &outline.tokens.items[outline.tokens.count - 1];
    for (token *at = outline.tokens.items, *open; at < limit;) {
        if ((open = scope_opening(at))) {
            ARRAY_PUSH(&outer, scope);
            scope = inner_scope(pool, scope, at, open);
            at = open + 1;
        } else if (token_among(at, "} ;")) {
            scope = token_is(at++, "}") && outer.count ? outer.items[--outer.count] : scope;
        } else {
            metal_declaration next = {{at, metal_declaration_end(at, limit)}, .scope = scope};
            read_declarator(&next);
            ARRAY_PUSH(&outline.declarations, next);
            at = next.all.end;
        }
    }
    free(outer.items);
    return outline;
}

void metal_outline_free(metal_outline *outline) {
    free(outline->tokens.items);
    free(outline->declarations.items);
}

/* Changing tokens */

static const char DROPPED[] = "";

void metal_drop(token_span span) {
    for (token *at = span.first; at < span.end; at++)
        at->text = DROPPED;
}

bool metal_is_dropped(const token *at) {
    return at->text == DROPPED;
}
