#include "harness/load/document.h"

#include "harness/load/yaml_escape.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { DEEPEST = 32, MOST_NODES = 1000000, MOST_KEYS = 1000, MOST_ANCHORS = 1000 };

typedef ARRAY(const node *) node_list;

typedef struct {
    arena *pool;
    const char *path;
    int first_line;
    bool has_tabs; /* in its indentation */
    yaml_parser_t parser;
    yaml_event_t event; /* the one being looked at */
    string_list anchor_names;
    node_list anchors;
    size_t nodes, last_line;
    size_t after_number; /* where a value would start that only a comma parts from a digit */
    bool expects_key;
    const char *last_place; /* for that line, which its nodes share */
    tl_error *err;
} reader;

static const node *read_node(reader *r, int depth);

static const char *place(reader *r, yaml_mark_t mark) {
    if (!r->last_place || r->last_line != mark.line)
        r->last_place = arena_format(r->pool, "%s:%d", r->path, r->first_line + (int)mark.line);
    r->last_line = mark.line;
    return r->last_place;
}

static bool advance(reader *r) {
    yaml_event_delete(&r->event);
    if (yaml_parser_parse(&r->parser, &r->event))
        return true;
    const yaml_parser_t *p = &r->parser;
    if (p->error == YAML_READER_ERROR)
        return error_set(r->err, "%s: %s; save the file as UTF-8", r->path, p->problem);
    /* These are noticed late, and the context says where the trouble began. */
    bool unclosed = p->context && (strstr(p->context, "flow") || strstr(p->context, "scanning"));
    return error_set(r->err, "%s: not valid YAML: %s%s%s; %s",
                     place(r, unclosed ? p->context_mark : p->problem_mark),
                     p->problem ? p->problem : "out of memory", p->context ? " " : "",
                     p->context ? p->context : "",
                     r->has_tabs ? "indent with spaces, not tabs"
                                 : "quote a value that holds : # { } [ or ]");
}

static int find_key(const node *const *keys, size_t count, const char *key) {
    for (size_t i = 0; i < count; i++)
        if (string_equal(keys[i]->text, key))
            return (int)i;
    return -1;
}

static const node **keep(arena *pool, node_list *list) {
    const node **items = arena_alloc(pool, list->count, sizeof(const node *));
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    free(list->items);
    return items;
}

static bool merge_into(reader *r, const node *sources, node_list *keys, node_list *items) {
    for (size_t i = 0; i < node_length(sources); i++) {
        const node *map = node_at(sources, i);
        if (!node_expect_map(map, "<<", r->err))
            return false;
        for (size_t j = 0; j < map->count && keys->count <= MOST_KEYS; j++) {
            if (find_key(keys->items, keys->count, map->keys[j]->text) < 0) {
                ARRAY_PUSH(keys, map->keys[j]);
                ARRAY_PUSH(items, map->items[j]);
            }
        }
    }
    return keys->count <= MOST_KEYS ||
           error_set(r->err, "%s: more than the limit of %d keys", sources->where, MOST_KEYS);
}

static bool read_key(reader *r, int depth, node_list *keys) {
    r->expects_key = true;
    const node *key = read_node(r, depth);
    if (!key || !node_text(key, "a key", r->err))
        return false;
    int earlier = find_key(keys->items, keys->count, key->text);
    if (earlier >= 0 && keys->items)
        return error_set(r->err, "%s: duplicate key '%s' (first at %s)", key->where, key->text,
                         keys->items[earlier]->where);
    if (keys->count >= MOST_KEYS)
        return error_set(r->err, "%s: more than the limit of %d keys", key->where, MOST_KEYS);
    ARRAY_PUSH(keys, key);
    return advance(r);
}

static bool read_children(reader *r, node *parent, int depth) {
    node_list keys = {0}, items = {0};
    const node *merged = NULL;
    bool ok = true, is_map = parent->kind == NODE_MAP;
    while (ok && (ok = advance(r)) && r->event.type != YAML_MAPPING_END_EVENT &&
           r->event.type != YAML_SEQUENCE_END_EVENT) {
        const node *item = !is_map || read_key(r, depth, &keys) ? read_node(r, depth) : NULL;
        if (!(ok = item != NULL))
            break;
        parent->size += item->size;
        if (is_map && keys.count && string_equal(keys.items[keys.count - 1]->text, "<<"))
            merged = item, keys.count--;
        else
            ARRAY_PUSH(&items, item);
    }
    ok = ok && (!merged || merge_into(r, merged, &keys, &items));
    parent->count = items.count;
    parent->keys = keep(r->pool, &keys);
    parent->items = keep(r->pool, &items);
    return ok;
}

static const node *read_alias(reader *r, const char *where) {
    const char *name = (const char *)r->event.data.alias.anchor;
    for (size_t i = r->anchors.count; i-- > 0;) {
        if (string_equal(r->anchor_names.items[i], name)) {
            r->nodes += r->anchors.items[i]->size;
            return r->anchors.items[i];
        }
    }
    error_set(r->err, "%s: the alias *%s has no anchor above it", where, name);
    return NULL;
}

static bool check_limits(reader *r, int depth, const char *where) {
    if (depth > DEEPEST)
        return error_set(r->err, "%s: nested deeper than the limit of %d levels", where, DEEPEST);
    if (r->anchors.count > MOST_ANCHORS)
        return error_set(r->err, "%s: more than the limit of %d anchors", where, MOST_ANCHORS);
    return ++r->nodes <= MOST_NODES ||
           error_set(r->err, "%s: more than the limit of %d keys and values, with aliases expanded",
                     where, MOST_NODES);
}

/* Within brackets YAML splits 1,024 and 0,001 in two. Digits are the rest of such a number if they
 * start with a zero or stand where a key should. */
static bool check_comma(reader *r, const char *where) {
    const yaml_event_t *event = &r->event;
    bool is_plain =
        event->type == YAML_SCALAR_EVENT && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    const char *word = is_plain ? (const char *)event->data.scalar.value : "";
    size_t length = strlen(word), digits = strspn(word, "0123456789");
    bool is_rest = digits && event->start_mark.index == r->after_number &&
                   (r->expects_key || (word[0] == '0' && digits > 1));
    r->after_number =
        length && isdigit((unsigned char)word[length - 1]) ? event->end_mark.index + 1 : SIZE_MAX;
    r->expects_key = false;
    return !is_rest ||
           error_set(r->err,
                     "%s: the comma before %.20s ends a value; write numbers as 1024 or 0.5", where,
                     word);
}

static const node *read_node(reader *r, int depth) {
    const yaml_event_t *event = &r->event;
    const char *where = place(r, event->start_mark);
    if (!check_limits(r, depth, where) || !check_comma(r, where))
        return NULL;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(r, where);
    node *value = arena_alloc(r->pool, 1, sizeof(*value));
    *value = (node){.where = where, .text = "", .size = 1};
    const yaml_char_t *anchor = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        char *scalar =
            string_trim(r->pool, (const char *)event->data.scalar.value, event->data.scalar.length);
        yaml_unescape(scalar);
        value->text = scalar;
        anchor = event->data.scalar.anchor;
    } else {
        value->kind = event->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
        anchor = value->kind == NODE_MAP ? event->data.mapping_start.anchor
                                         : event->data.sequence_start.anchor;
    }
    const char *name = anchor ? arena_string(r->pool, (const char *)anchor) : NULL;
    if (value->kind != NODE_SCALAR && !read_children(r, value, depth + 1))
        return NULL;
    if (name) {
        ARRAY_PUSH(&r->anchor_names, name);
        ARRAY_PUSH(&r->anchors, value);
    }
    return value;
}

static bool advance_twice(reader *r) {
    bool moved = advance(r);
    return moved && advance(r);
}

static const node *read_stream(reader *r) {
    if (!advance_twice(r))
        return NULL;
    if (r->event.type == YAML_STREAM_END_EVENT) {
        error_set(r->err, "%s:%d: expected keys, but there is nothing", r->path, r->first_line);
        return NULL;
    }
    const node *root = advance(r) ? read_node(r, 0) : NULL;
    if (!root || !advance_twice(r))
        return NULL;
    if (r->event.type == YAML_STREAM_END_EVENT)
        return root;
    error_set(r->err, "%s: a second YAML document starts here; only one is allowed",
              place(r, r->event.start_mark));
    return NULL;
}

const node *document_parse(arena *pool, const char *source, const char *path, int first_line,
                           tl_error *err) {
    reader r = {
        .pool = pool, .path = path, .first_line = first_line, .after_number = SIZE_MAX, .err = err};
    r.has_tabs = strstr(source, "\n\t") != NULL;
    if (!yaml_parser_initialize(&r.parser)) {
        error_set(err, "%s: out of memory", path);
        return NULL;
    }
    text escaped = {0};
    yaml_escape_expressions(source, &escaped);
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)text_string(&escaped),
                                 escaped.length);
    const node *root = read_stream(&r);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    text_free(&escaped);
    free(r.anchor_names.items);
    free(r.anchors.items);
    return root;
}

const node *node_get(const node *map, const char *key) {
    int index = map && map->kind == NODE_MAP ? find_key(map->keys, map->count, key) : -1;
    return index < 0 ? NULL : map->items[index];
}

const node *node_merge(arena *pool, const node *base, const node *over) {
    if (!base || base->kind != NODE_MAP || over->kind != NODE_MAP)
        return over;
    node *merged = arena_alloc(pool, 1, sizeof(*merged));
    node_list keys = {0}, items = {0};
    for (size_t i = 0; i < base->count; i++) {
        if (!node_get(over, base->keys[i]->text)) {
            ARRAY_PUSH(&keys, base->keys[i]);
            ARRAY_PUSH(&items, base->items[i]);
        }
    }
    for (size_t i = 0; i < over->count; i++) {
        ARRAY_PUSH(&keys, over->keys[i]);
        ARRAY_PUSH(&items, node_merge(pool, node_get(base, over->keys[i]->text), over->items[i]));
    }
    *merged = *over;
    merged->count = keys.count;
    merged->keys = keep(pool, &keys);
    merged->items = keep(pool, &items);
    return merged;
}

const node *node_without(arena *pool, const node *map, const char *key) {
    node *rest = arena_alloc(pool, 1, sizeof(*rest));
    node_list keys = {0}, items = {0};
    for (size_t i = 0; i < map->count; i++) {
        if (!string_equal(map->keys[i]->text, key)) {
            ARRAY_PUSH(&keys, map->keys[i]);
            ARRAY_PUSH(&items, map->items[i]);
        }
    }
    *rest = *map;
    rest->count = keys.count;
    rest->keys = keep(pool, &keys);
    rest->items = keep(pool, &items);
    return rest;
}

size_t node_length(const node *value) {
    return !value ? 0 : value->kind == NODE_LIST ? value->count : 1;
}

const node *node_at(const node *value, size_t index) {
    return value->kind == NODE_LIST ? value->items[index] : value;
}

bool node_expect_map(const node *value, const char *what, tl_error *err) {
    return value->kind == NODE_MAP || (value->kind == NODE_SCALAR && !*value->text) ||
           error_set(err, "%s: %s must be 'name: value' pairs, with a space after each colon",
                     value->where, what);
}

bool node_expect_keys(const node *map, const char *const *valid, size_t count, tl_error *err) {
    const string_list names = {.items = (const char **)valid, .count = count};
    for (size_t i = 0; i < map->count; i++) {
        if (string_list_find(&names, map->keys[i]->text) < 0) {
            error_unknown_name(err, "key", map->keys[i]->text, valid, count);
            return error_prefix(err, "%s", map->keys[i]->where);
        }
    }
    return true;
}

const char *node_text(const node *value, const char *what, tl_error *err) {
    if (value->kind == NODE_SCALAR && *value->text)
        return value->text;
    error_set(err, "%s: %s %s", value->where, what,
              value->kind == NODE_SCALAR ? "has no value"
                                         : "must be a single value; quote this if it is one");
    return NULL;
}

bool node_words(arena *pool, const node *value, const char *what, string_list *words,
                tl_error *err) {
    size_t first = words->count;
    for (size_t i = 0; i < node_length(value); i++) {
        const char *item = node_text(node_at(value, i), what, err);
        if (!item)
            return false;
        string_split(pool, item, ',', words);
    }
    for (size_t i = first; i < words->count; i++)
        if (!*words->items[i])
            return error_set(err, "%s: %s has an empty item between commas", value->where, what);
    return true;
}
