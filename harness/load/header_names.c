#include "harness/load/header_names.h"

#include "harness/load/header_layouts.h"
#include "harness/load/includes.h"
#include "harness/model/case_strides.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LANDMARKS = 24, LARGEST_LANDMARK = 1 << 20 };

bool is_identifier(const char *word) {
    for (const char *c = word; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '_')
            return false;
    return *word && !isdigit((unsigned char)*word);
}

bool header_name_is_taken(const op_spec *op, const char *name) {
    int variable = op_variable_index(op, name), tensor = op_tensor_index(op, name);
    if (tensor >= 0)
        return !op->tensors[tensor].def->extra;
    return variable >= op->param_count || (variable >= 0 && !op->params[variable].def->extra);
}

static header_name *find(const header_scope *scope, const char *name) {
    for (size_t i = 0; i < scope->count; i++)
        if (string_equal(scope->names[i].name, name))
            return &scope->names[i];
    return NULL;
}

static header_name *add(header_scope *scope, const char *name, const char *where, tl_error *err) {
    if (!is_identifier(name))
        error_set(err, "%s: '%s' is not a name; quote this if it is part of a value", where, name);
    else if (scope->count == MAX_HEADER_NAMES)
        error_set(err, "%s: more than the limit of %d names", where, MAX_HEADER_NAMES);
    else {
        scope->names[scope->count] = (header_name){.name = name, .is_macro = true};
        return &scope->names[scope->count++];
    }
    return NULL;
}

static const char *first_candidate(arena *pool, const node *value, const char *name,
                                   tl_error *err) {
    string_list words = {0};
    bool ok = node_words(pool, value, name, &words, err) &&
              (words.count || error_set(err, "%s: '%s' has no candidates", value->where, name));
    const char *first = ok && words.items ? words.items[0] : NULL;
    free(words.items);
    return first;
}

static bool collect(header_scope *scope, const node *header, const char *key, tl_error *err) {
    const node *map = node_get(header, key);
    if (map && !node_expect_map(map, key, err))
        return false;
    bool is_let = string_equal(key, "let"), is_tune = string_equal(key, "tune");
    for (size_t i = 0; map && i < map->count; i++) {
        const char *name = map->keys[i]->text, *where = map->keys[i]->where;
        const node *value = map->items[i];
        header_name *entry = find(scope, name);
        if (entry && !is_tune)
            return error_set(err, "%s: '%s' is in both define and let", where, name);
        if ((is_let || is_tune) && header_name_is_taken(scope->k->op, name))
            return error_set(err, "%s: '%s' already has a meaning for %s", where, name,
                             scope->k->op->name);
        bool is_flag = !is_let && !is_tune && value->kind == NODE_SCALAR && !*value->text;
        const char *source = is_flag   ? "1"
                             : is_tune ? first_candidate(scope->pool, value, name, err)
                                       : node_text(value, name, err);
        if (!source || (!entry && !(entry = add(scope, name, where, err))))
            return false;
        entry->source = source;
        entry->where = where;
        entry->is_macro &= !is_let;
    }
    return true;
}

/* An override applies where the header has the name or the source or an included file mentions it.
 */
static bool apply_overrides(header_scope *scope, const string_list *overrides, tl_error *err) {
    kernel *k = scope->k;
    k->overrides = arena_alloc(scope->pool, overrides->count, sizeof(const char *));
    for (size_t i = 0; i < overrides->count; i++) {
        const char *word = overrides->items[i];
        size_t length = strcspn(word, "=");
        const char *name = arena_copy(scope->pool, word, length);
        const char *where = arena_format(scope->pool, "-D %s", name);
        header_name *entry = find(scope, name);
        bool names_card = k->source.imports_triton && string_equal(name, TRITON_ARCH);
        if (!entry && !names_card && (!length || !includes_mention(&k->source, k->builtin, name)))
            continue;
        if (!entry && !(entry = add(scope, name, where, err)))
            return false;
        entry->source = word[length] ? word + length + 1 : "1";
        entry->where = where;
        k->overrides[k->override_count++] = word;
    }
    return true;
}

static bool read_name(header_scope *scope, header_name *entry, tl_error *err) {
    if (entry->state == NAME_READING) {
        scope->fatal = true;
        return error_set(err, "'%s' is defined in terms of itself", entry->name);
    }
    if (entry->state == NAME_UNREAD) {
        entry->state = NAME_READING;
        entry->value = header_expr(scope, entry->source, entry->where, err);
        entry->state = NAME_READ;
        scope->fatal |= !entry->value && (!entry->is_macro || err->kind == ERROR_OVERFLOW);
        return entry->value || !scope->fatal;
    }
    return true;
}

static void unknown_name(const header_scope *scope, const char *name, tl_error *err) {
    const op_spec *op = scope->k->op;
    string_list valid = {0};
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        if (op_variable_name(op, variable))
            ARRAY_PUSH(&valid, op_variable_name(op, variable));
    for (size_t i = 0; i < scope->count; i++)
        ARRAY_PUSH(&valid, scope->names[i].name);
    size_t first_buffer = valid.count;
    for (int i = 0; i < op->tensor_count; i++)
        ARRAY_PUSH(&valid, op->tensors[i].def->name);
    for (size_t i = (size_t)op->tensor_count; i < scope->k->buffer_count; i++)
        ARRAY_PUSH(&valid, scope->k->buffers[i].name);
    if (string_list_find(&valid, name) >= (int)first_buffer)
        error_set(err, "'%s' is a tensor, and cannot be part of an expression", name);
    else
        error_unknown_name(err, "name", name, valid.items, valid.count);
    free(valid.items);
}

static const expr *resolve(void *context, const char *name, tl_error *err) {
    header_scope *scope = context;
    if (stride_is_meant(name))
        return header_name_stride(scope->pool, scope->k, name, err);
    int variable = op_variable_index(scope->k->op, name);
    header_name *entry = find(scope, name);
    bool is_hidden =
        entry && entry->state != NAME_READING && !header_name_is_taken(scope->k->op, name);
    if (variable >= 0 && !is_hidden)
        return expr_variable(scope->pool, variable);
    if (!entry)
        unknown_name(scope, name, err);
    else if (read_name(scope, entry, err) && !entry->value)
        error_set(err, "'%s' is the text '%s', not a number", name, entry->source);
    return entry ? entry->value : NULL;
}

static void note_landmarks(header_scope *scope, const expr *e) {
    number variables[VARIABLE_COUNT] = {{0}}, value;
    tl_error ignored;
    if (!e->variables && expr_eval(e, variables, &value, &ignored) && !value.is_real &&
        value.integer > 2 && value.integer <= LARGEST_LANDMARK &&
        scope->landmarks.count < MOST_LANDMARKS) {
        bool known = false;
        for (size_t i = 0; i < scope->landmarks.count; i++)
            known |= scope->landmarks.items[i] == value.integer;
        if (!known)
            ARRAY_PUSH(&scope->landmarks, value.integer);
    }
    for (int i = 0; i < 3 && e->operands[i]; i++)
        note_landmarks(scope, e->operands[i]);
}

const expr *header_expr(header_scope *scope, const char *source, const char *where, tl_error *err) {
    expr_names names = {.pool = scope->pool, .resolve = resolve, .context = scope};
    const expr *e = expr_parse(&names, source, where, err);
    if (e) {
        scope->variables_read |= e->variables;
        note_landmarks(scope, e);
    }
    return e;
}

bool header_scope_open(header_scope *scope, const node *header, const string_list *overrides,
                       tl_error *err) {
    kernel *k = scope->k;
    scope->names = arena_alloc(scope->pool, MAX_HEADER_NAMES, sizeof(header_name));
    if (!collect(scope, header, "define", err) || !collect(scope, header, "let", err) ||
        !collect(scope, header, "tune", err) ||
        (overrides && !apply_overrides(scope, overrides, err)))
        return false;
    k->macros = arena_alloc(scope->pool, scope->count, sizeof(kernel_macro));
    for (header_name *entry = scope->names; entry < scope->names + scope->count; entry++) {
        if (!read_name(scope, entry, err))
            return false;
        if (entry->is_macro)
            k->macros[k->macro_count++] = (kernel_macro){entry->name, entry->source, entry->value};
    }
    return true;
}

void header_scope_close(header_scope *scope) {
    kernel *k = scope->k;
    k->named_options = (unsigned)(scope->variables_read & k->op->options);
    k->landmark_count = scope->landmarks.count;
    k->landmarks = arena_alloc(scope->pool, k->landmark_count, sizeof(int64_t));
    for (size_t i = 0; i < k->landmark_count; i++)
        k->landmarks[i] = scope->landmarks.items[i];
    free(scope->landmarks.items);
}
