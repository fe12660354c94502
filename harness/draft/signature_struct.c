/* Parameters that a header writes as struct(...), a vector or tensor_map(...). Each value inside
 * becomes a formal of its own, so that it is matched like any other. */
#include "base/vector_type.h"
#include "harness/draft/signature.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 4, MOST_ITEMS = 16, MOST_FORMALS = 256 };

/* The words of a declaration before its name. */
typedef struct {
    const token *first, *end;
} type_words;

static const struct {
    const char *words;
    dtype type;
} SMALL_INTEGERS[] = {{"bool", DTYPE_BOOL},
                      {"char uchar int8_t uint8_t", DTYPE_U8},
                      {"short ushort int16_t uint16_t", DTYPE_U16}};

static void add_value(const signature_file *file, type_words type, formal f, int depth,
                      formal_list *out);

static bool has_word(type_words type, const char *words) {
    bool found = false;
    for (const token *at = type.first; at < type.end; at++)
        found |= token_among(at, words);
    return found;
}

/* The opening brace of the struct that one of the words names, or NULL. */
static const token *find_body(const signature_file *file, type_words type, const token **keyword) {
    for (const token *at = file->code.items; at->kind != TOKEN_END; at++) {
        const token *open = token_among(at, "struct class") ? tokens_seek(at, "{ ; , > = :") : at;
        if (!token_is(open, "{") || open == at)
            continue;
        const token *after = token_next(tokens_seek(open + 1, "}"));
        bool is_typedef = at > file->code.items && token_is(at - 1, "typedef");
        *keyword = at;
        if ((open - 1 > at && open[-1].kind == TOKEN_NAME && has_word(type, open[-1].text)) ||
            (is_typedef && has_word(type, after->text)))
            return open;
    }
    return NULL;
}

/* Puts NAME( ... ) round the formals from `first` on. */
static void wrap(const signature_file *file, formal_list *out, size_t first, const char *opening) {
    formal *f = &out->items[first];
    f->opens = arena_format(file->pool, "%s%s", opening, f->opens ? f->opens : "");
    out->items[out->count - 1].closes++;
}

/* "float *a, *b" or "int dims[4]", from `first` to `end`. */
static void add_members(const signature_file *file, const token *first, const token *end, int depth,
                        formal_list *out) {
    const formal shared = signature_formal(file, first, MIN(signature_seek(first, ", ="), end));
    const token *at = first;
    while (at < end && !token_is(at, "*") && !token_is(at, shared.name))
        at++;
    for (type_words type = {first, at}; at < end && out->count < MOST_FORMALS;) {
        const token *stop = MIN(tokens_seek(at, ", ;"), end), *name = at;
        while (name < stop && (name->kind != TOKEN_NAME ||
                               token_among(name, "const __restrict__ __restrict restrict")))
            name++;
        formal f = shared;
        f.kind = token_is(at, "*") ? FORMAL_BUFFER : FORMAL_SCALAR;
        f.is_member = true;
        long items =
            token_is(name + 1, "[") ? strtol(signature_constant(file, name + 2), NULL, 10) : 0;
        for (long i = 0; name < stop && i < MIN(MAX(items, 1), MOST_ITEMS); i++) {
            f.name = items ? arena_format(file->pool, "%s_%ld", name->text, i) : name->text;
            add_value(file, type, f, depth, out);
        }
        at = token_next(stop);
    }
}

static void add_struct(const signature_file *file, const token *open, int depth, formal_list *out) {
    for (const token *at = open + 1; !token_is(at, "}") && at->kind != TOKEN_END;) {
        const token *end = tokens_seek(at, "; { ( = :");
        bool is_function =
            token_is(end, "(") && !token_among(end - 1, "alignas __align__ __attribute__");
        end = tokens_seek(at, is_function ? "; {" : token_is(end, ":") ? ":" : ";");
        if (token_is(end, ";") && !is_function && at < end &&
            !token_among(at, "static using typedef friend enum"))
            add_members(file, at, end, depth, out);
        if (token_among(end, "} ) ]"))
            return;
        at = token_next(token_is(end, "{") ? tokens_seek(end + 1, "}") : end);
    }
}

static bool has_pointer(const formal_list *list, size_t first) {
    bool found = false;
    for (size_t i = first; i < list->count; i++)
        found |= list->items[i].kind == FORMAL_BUFFER;
    return found;
}

/* A pointer to a struct is more likely a tensor of blocks, unless the struct holds pointers too. */
static bool try_struct(const signature_file *file, type_words type, formal f, int depth,
                       formal_list *out) {
    const token *keyword = NULL, *open = depth < DEEPEST ? find_body(file, type, &keyword) : NULL;
    size_t first = out->count;
    bool is_pointer = f.kind == FORMAL_BUFFER;
    if (open && !(is_pointer && depth))
        add_struct(file, open, depth + 1, out);
    if (is_pointer && !has_pointer(out, first))
        out->count = first;
    if (out->count == first)
        return false;
    const token *align = keyword;
    while (align < open && !token_among(align, "alignas __align__ aligned"))
        align++;
    wrap(file, out, first, "struct(");
    if (align < open)
        wrap(file, out, first,
             arena_format(file->pool, "alignas(%s, ", signature_constant(file, align + 2)));
    if (is_pointer)
        wrap(file, out, first, "pointer_to(");
    return true;
}

static bool try_vector(const signature_file *file, type_words type, formal f, formal_list *out) {
    const char *name = f.name;
    const token *at = type.first;
    vector_type vector = {0};
    while (at < type.end && !vector_type_parse(at->text, strlen(at->text), &vector))
        at++;
    if (at >= type.end || f.kind != FORMAL_SCALAR)
        return false;
    f.has_type = f.is_lane = true;
    f.type = vector.element;
    for (int i = 0; i < vector.lanes; i++) {
        f.name = vector.lanes <= 4 ? arena_format(file->pool, "%s_%c", name, "xyzw"[i])
                                   : arena_format(file->pool, "%s_%d", name, i);
        ARRAY_PUSH(out, f);
    }
    wrap(file, out, out->count - (size_t)vector.lanes, arena_format(file->pool, "%s(", at->text));
    return true;
}

static void add_map(const signature_file *file, formal f, formal_list *out) {
    bool by_pointer = f.kind == FORMAL_BUFFER;
    f.kind = FORMAL_BUFFER;
    f.is_map = true;
    f.read_only = f.has_type = false; /* the map is constant even where its tensor is not */
    ARRAY_PUSH(out, f);
    if (by_pointer)
        wrap(file, out, out->count - 1, "pointer_to(");
}

static void add_value(const signature_file *file, type_words type, formal f, int depth,
                      formal_list *out) {
    if (has_word(type, "CUtensorMap CUtensorMap_st TmaDescriptor")) {
        add_map(file, f, out);
        return;
    }
    if (try_vector(file, type, f, out) || try_struct(file, type, f, depth, out))
        return;
    for (size_t i = 0; f.is_member && f.kind == FORMAL_SCALAR && i < COUNT_OF(SMALL_INTEGERS); i++)
        f.type = has_word(type, SMALL_INTEGERS[i].words) ? SMALL_INTEGERS[i].type : f.type;
    ARRAY_PUSH(out, f);
}

void signature_add_param(const signature_file *file, const token *first, const token *end,
                         formal_list *out) {
    const formal f = signature_formal(file, first, end);
    const token *name = end;
    size_t start = out->count;
    while (name > first && !token_is(name, f.name))
        name--;
    if (f.kind == FORMAL_SHARED || file->language == LANGUAGE_PORTABLE)
        ARRAY_PUSH(out, f);
    else
        add_value(file, (type_words){first, name > first ? name : end}, f, 0, out);
    for (size_t i = start; i < out->count; i++)
        out->items[i].declaration = f.declaration;
}
