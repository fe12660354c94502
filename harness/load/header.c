#include "harness/load/header.h"

#include "harness/load/kernel_load.h"
#include "harness/load/types_key.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const KEYS[] = {
    "op",
    "dtype",
    "types",
    "entry",
    "args",
    "groups",
    "global",
    "local",
    "shared",
    "require",
    "define",
    "let",
    "spec",
    "tune",
    "include",
    "options",
    "scratch",
    "zero",
    "fill",
    "inplace",
    "accumulate",
    "returns",
    "strides",
    "empty",
    "spare",
    "launch",
    "backend",
    "align",
    "precision",
    "host",
    "compiler",
    /* only in .yaml files: */ "source",
    "kernels",
    "name",
};
enum { YAML_ONLY_KEYS = 3 };

static const precision PRECISIONS[] = {
    {"tf32", .roundoff = 0x1p-11, .amplification = 1},
    {"f16", .roundoff = 0x1p-11, .amplification = 1, .narrow_range = true},
    {"bf16", .roundoff = 0x1p-8, .amplification = 1},
    {"f16_sum", .roundoff = 0x1p-11, .sum_roundoff = 0x1p-11, .amplification = 1,
     .narrow_range = true},
    {"fp8_sum", .roundoff = 0x1p-10, .amplification = 1},
    {"winograd", .amplification = 100},
    {"truncating", .amplification = 1, .truncates = true},
};

bool header_check_keys(const node *header, bool in_yaml_file, tl_error *err) {
    if (!node_expect_map(header, "a kernel's header", err))
        return false;
    size_t count = COUNT_OF(KEYS) - (in_yaml_file ? 0 : YAML_ONLY_KEYS);
    for (size_t i = count; i < COUNT_OF(KEYS); i++)
        if (node_get(header, KEYS[i]))
            return error_set(err, "%s: '%s' belongs in a .yaml file, not in a source's header",
                             node_get(header, KEYS[i])->where, KEYS[i]);
    return node_expect_keys(header, KEYS, count, err);
}

static bool read_dtypes(arena *pool, const node *value, kernel *k, tl_error *err) {
    string_list names = {0};
    bool ok = node_words(pool, value, "dtype", &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        dtype type = DTYPE_F32;
        ok = op_parse_dtype(k->op, names.items[i], &type, err) ||
             error_prefix(err, "%s", value->where);
        k->dtypes |= 1U << type;
    }
    if (!k->dtypes)
        k->dtypes = 1U << k->op->default_dtype;
    free(names.items);
    return ok;
}

static bool read_backends(const kernel_loader *loader, const node *value, kernel *k,
                          tl_error *err) {
    string_list names = {0};
    const string_list *known = loader->backends;
    bool ok = node_words(loader->pool, value, "backend", &names, err);
    k->backends = arena_alloc(loader->pool, names.count, sizeof(const char *));
    for (size_t i = 0; ok && i < names.count; i++) {
        k->backends[k->backend_count++] = names.items[i];
        if (known && string_list_find(known, names.items[i]) < 0) {
            error_unknown_name(err, "backend", names.items[i], known->items, known->count);
            ok = error_prefix(err, "%s", value->where);
        }
    }
    free(names.items);
    return ok;
}

static bool add_precision(arena *pool, const char *name, kernel *k, tl_error *err) {
    const char *names[COUNT_OF(PRECISIONS)];
    const precision *added = NULL, *earlier = k->precision;
    for (size_t i = 0; i < COUNT_OF(PRECISIONS); i++) {
        names[i] = PRECISIONS[i].name;
        added = strcasecmp(name, names[i]) == 0 ? &PRECISIONS[i] : added;
    }
    if (!added)
        return error_unknown_name(err, "precision", name, names, COUNT_OF(names));
    k->precision = added;
    if (!earlier)
        return true;
    if (earlier->truncates == added->truncates || strchr(earlier->name, ','))
        return error_set(err, "precision takes one name, and 'truncating' beside it");
    precision *both = arena_alloc(pool, 1, sizeof(*both));
    *both = added->truncates ? *earlier : *added;
    both->name = arena_format(pool, "%s, truncating", both->name);
    both->truncates = true;
    k->precision = both;
    return true;
}

static bool read_precision(arena *pool, const node *value, kernel *k, tl_error *err) {
    string_list names = {0};
    bool ok = node_words(pool, value, "precision", &names, err);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = add_precision(pool, names.items[i], k, err) || error_prefix(err, "%s", value->where);
    free(names.items);
    return ok;
}

static bool read_whole_number(const node *value, const char *what, int64_t *out, tl_error *err) {
    number n;
    if (!node_text(value, what, err))
        return false;
    return (expr_constant(value->text, &n, err) && number_to_integer(n, out) && *out >= 0 &&
            *out <= UINT32_MAX) ||
           error_set(err, "%s: %s must be a whole number, not '%s'", value->where, what,
                     value->text);
}

static bool read_align(const node *value, kernel *k, tl_error *err) {
    if (!value)
        return true;
    if (!read_whole_number(value, "align", &k->align, err))
        return false;
    return (k->align >= 1 && k->align <= 256 && !(k->align & (k->align - 1))) ||
           error_set(err, "%s: align must be a power of two from 1 to 256", value->where);
}

static bool read_require(header_scope *scope, const node *value, tl_error *err) {
    expr_list clauses = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < node_length(value); i++) {
        const node *item = node_at(value, i);
        const char *source = node_text(item, "require", err);
        const expr *e = source ? header_expr(scope, source, item->where, err) : NULL;
        expr_clauses(e, &clauses);
        ok = e != NULL;
    }
    kernel *k = scope->k;
    for (int i = 0; i < k->op->tensor_count; i++)
        if (k->types.given >> i & 1 && k->types.of[i] != DTYPE_OF_CASE &&
            dtype_shares_bytes(k->types.of[i]))
            ARRAY_PUSH(&clauses, k->op->tensors[i].has_even_rows);
    k->clauses = arena_alloc(scope->pool, clauses.count, sizeof(const expr *));
    for (; k->clause_count < clauses.count; k->clause_count++)
        k->clauses[k->clause_count] = clauses.items[k->clause_count];
    free(clauses.items);
    return ok;
}

static bool read_constants(header_scope *scope, const node *map, tl_error *err) {
    kernel *k = scope->k;
    if (!map)
        return true;
    if (!language_is_shader(k->source.language) && k->source.language != LANGUAGE_METAL)
        return error_set(err, "%s: spec is for GLSL, SPIR-V, WGSL and Metal; use define",
                         map->where);
    if (!node_expect_map(map, "spec", err))
        return false;
    k->constants = arena_alloc(scope->pool, map->count, sizeof(kernel_constant));
    for (size_t i = 0; i < map->count; i++) {
        int64_t id = 0;
        const node *item = map->items[i];
        if (!read_whole_number(map->keys[i], "a specialization constant's id", &id, err) ||
            !node_text(item, "a specialization constant", err))
            return false;
        const expr *value = header_expr(scope, item->text, item->where, err);
        if (!value)
            return false;
        k->constants[k->constant_count++] = (kernel_constant){(uint32_t)id, value};
    }
    return true;
}

static void hash_node(digest *sum, const node *value) {
    digest_add_string(sum, value->text);
    for (size_t i = 0; i < value->count; i++) {
        if (value->kind == NODE_MAP)
            hash_node(sum, value->keys[i]);
        hash_node(sum, value->items[i]);
    }
}

bool header_equal(const kernel *a, const kernel *b) {
    digest first = {0}, second = {0};
    hash_node(&first, a->header);
    hash_node(&second, b->header);
    return digest_equal(first, second);
}

bool header_read(const kernel_loader *loader, const node *header, kernel *k, tl_error *err) {
    if (!header_read_op(loader, header, k, err) || !header_read_host(header, k, err) ||
        !read_dtypes(loader->pool, node_get(header, "dtype"), k, err) ||
        !types_key_read(node_get(header, "types"), k->op, &k->types, err) ||
        !read_backends(loader, node_get(header, "backend"), k, err) ||
        !read_precision(loader->pool, node_get(header, "precision"), k, err) ||
        !read_align(node_get(header, "align"), k, err))
        return false;
    header_scope scope = {.pool = loader->pool, .k = k};
    bool ok = header_read_tensors(loader->pool, header, k, err) &&
              header_read_layouts(loader->pool, header, k, err) &&
              header_scope_open(&scope, header, loader->overrides, err) &&
              read_require(&scope, node_get(header, "require"), err) &&
              read_constants(&scope, node_get(header, "spec"), err) &&
              header_read_buffers(&scope, header, err) && header_read_stages(&scope, header, err);
    header_scope_close(&scope);
    k->header = header;
    k->hash = k->source.hash;
    hash_node(&k->hash, header);
    for (size_t i = 0; i < k->override_count; i++)
        digest_add_string(&k->hash, k->overrides[i]);
    return ok;
}

kernel *kernel_variant(arena *pool, const kernel *k, const string_list *settings, tl_error *err) {
    kernel *variant = arena_alloc(pool, 1, sizeof(*variant));
    *variant = (kernel){.name = k->name,
                        .builtin = k->builtin,
                        .baseline = k->baseline,
                        .source = k->source,
                        .origin = k};
    string_list words = {0};
    for (size_t i = 0; i < k->override_count; i++)
        ARRAY_PUSH(&words, k->overrides[i]);
    for (size_t i = 0; i < settings->count; i++)
        ARRAY_PUSH(&words, settings->items[i]);
    bool ok =
        header_read(&(kernel_loader){.pool = pool, .overrides = &words}, k->header, variant, err);
    free(words.items);
    return ok ? variant : NULL;
}
