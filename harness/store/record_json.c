#include "harness/store/record_json.h"

#include <limits.h>
#include <string.h>

static json_t *value_json(const value_type *type, const void *place);

static json_t *list_json(const value_type *type, any_list list) {
    json_t *all = type->kind == VALUE_MAP ? json_object() : json_array();
    for (size_t i = 0; i < list.count; i++) {
        json_t *item = value_json(type->element, list_value(type, list, i));
        if (type->kind == VALUE_MAP)
            json_object_set_new(all, pointer_at(list.items + i * list_item_size(type)), item);
        else
            json_array_append_new(all, item);
    }
    return all;
}

static json_t *number_json(number n) {
    return n.is_real ? json_real(n.real) : json_integer(n.integer);
}

/* NULL for what JSON has no form of. */
static json_t *value_json(const value_type *type, const void *place) {
    switch (type->kind) {
    case VALUE_TEXT: return json_text(pointer_at(place));
    case VALUE_INTEGER: return json_integer(*(const int64_t *)place);
    case VALUE_NATURAL: return json_integer(*(const natural *)place);
    case VALUE_REAL: return json_real(*(const double *)place);
    case VALUE_NUMBER: return number_json(*(const number *)place);
    case VALUE_FLAG: return json_boolean(*(const bool *)place);
    case VALUE_WORD:
    case VALUE_STATUS: return json_string(type->words[*(const unsigned *)place]);
    case VALUE_CAUSE: return json_text(cause_format(place).text);
    case VALUE_RECORD: return record_json(type, place);
    case VALUE_POINTER:
        return pointer_at(place) ? value_json(type->element, pointer_at(place)) : NULL;
    case VALUE_LIST:
    case VALUE_MAP: return list_json(type, list_at(place));
    }
    return NULL;
}

json_t *field_json(const value_type *type, const void *record, size_t index) {
    const value_type *own = type->fields[index].type;
    const void *place = field_place(type, record, index);
    blank_form form =
        value_is_blank(own, place) ? field_blank_form(type, record, index) : BLANK_EMPTY;
    json_t *value = form == BLANK_EMPTY ? value_json(own, place) : NULL;
    return value || form == BLANK_ABSENT ? value : json_null();
}

json_t *record_json(const value_type *type, const void *record) {
    json_t *object = json_object();
    for (size_t i = 0; i < type->count; i++) {
        json_t *value = field_json(type, record, i);
        if (value)
            json_object_set_new_nocheck(object, type->fields[i].name, value);
    }
    return object;
}

json_t *result_fields_json(const stored_result *row, const result_field *fields) {
    json_t *object = json_object();
    for (; *fields != RESULT_END; fields++) {
        json_t *value = field_json(&RESULT_TYPE, row, *fields);
        if (value)
            json_object_set_new_nocheck(object, RESULT_TYPE.fields[*fields].name, value);
    }
    return object;
}

static bool value_read(arena *pool, const value_type *type, const json_t *value, void *place);

static void read_pointer(arena *pool, const value_type *type, const json_t *value, void *place) {
    void *record = arena_alloc(pool, 1, type->element->size);
    record_read(pool, type->element, value, record);
    memcpy(place, &record, sizeof(record));
}

/* An item of another type is blank, but a list never holds NULL. */
static void read_item(arena *pool, const value_type *type, const json_t *value, void *place) {
    value_clear(type, place);
    if (type->kind == VALUE_POINTER)
        read_pointer(pool, type, value, place);
    else
        value_read(pool, type, value, place);
}

static void read_list(arena *pool, const value_type *type, const json_t *value, void *place) {
    size_t count = json_array_size(value) + json_object_size(value);
    any_list list = {.items = count ? arena_alloc(pool, count, list_item_size(type)) : NULL};
    const char *key;
    json_t *item;
    for (; list.count < json_array_size(value); list.count++)
        read_item(pool, type->element, json_array_get(value, list.count),
                  list_value(type, list, list.count));
    json_object_foreach ((json_t *)value, key, item) {
        const char *name = arena_string(pool, key);
        if (!list.items || (type->element->kind == VALUE_NUMBER && !json_is_number(item)))
            continue;
        memcpy(list.items + list.count * list_item_size(type), &name, sizeof(name));
        read_item(pool, type->element, item, list_value(type, list, list.count++));
    }
    memcpy(place, &list, sizeof(list));
}

static bool read_word(const value_type *type, const char *word, unsigned *place) {
    const string_list words = {.items = (const char **)type->words, .count = type->count};
    int found = string_list_find(&words, word);
    if (found >= 0)
        *place = (unsigned)found;
    return found >= 0;
}

static bool is_of_kind(const json_t *value, value_kind kind) {
    switch (kind) {
    case VALUE_TEXT:
    case VALUE_WORD:
    case VALUE_STATUS:
    case VALUE_CAUSE: return json_is_string(value);
    case VALUE_INTEGER: return json_is_integer(value);
    case VALUE_NATURAL: return json_is_integer(value) && json_integer_value(value) >= 0;
    case VALUE_REAL:
    case VALUE_NUMBER: return json_is_number(value);
    case VALUE_FLAG: return json_is_boolean(value);
    case VALUE_LIST: return json_is_array(value);
    default: return json_is_object(value);
    }
}

static bool value_read(arena *pool, const value_type *type, const json_t *value, void *place) {
    if (!is_of_kind(value, type->kind))
        return false;
    switch (type->kind) {
    case VALUE_TEXT: *(const char **)place = arena_string(pool, json_string_value(value)); break;
    case VALUE_INTEGER: *(int64_t *)place = json_integer_value(value); break;
    case VALUE_NATURAL: *(natural *)place = (natural)MIN(json_integer_value(value), INT_MAX); break;
    case VALUE_REAL: *(double *)place = json_number_value(value); break;
    case VALUE_NUMBER:
        *(number *)place = json_is_real(value) ? number_real(json_real_value(value))
                                               : number_integer(json_integer_value(value));
        break;
    case VALUE_FLAG: *(bool *)place = json_is_true(value); break;
    case VALUE_WORD:
    case VALUE_STATUS: return read_word(type, json_string_value(value), place);
    case VALUE_CAUSE: *(result_cause *)place = cause_parse(json_string_value(value)); break;
    case VALUE_RECORD: record_read(pool, type, value, place); break;
    case VALUE_POINTER: read_pointer(pool, type, value, place); break;
    case VALUE_LIST:
    case VALUE_MAP: read_list(pool, type, value, place); break;
    }
    return true;
}

void field_read(arena *pool, const value_type *type, const json_t *value, void *record,
                size_t index) {
    const record_field *field = &type->fields[index];
    void *place = (char *)record + field->offset;
    blank_form form = BLANK_ABSENT;
    if (value_read(pool, field->type, value, place))
        form = value_is_blank(field->type, place) ? BLANK_EMPTY : BLANK_USUAL;
    else if (json_is_null(value) && field->usual != FIELD_REQUIRED)
        form = BLANK_NULL;
    ((unsigned char *)record)[index] = form;
}

void record_read(arena *pool, const value_type *type, const json_t *object, void *record) {
    value_clear(type, record);
    for (size_t i = 0; i < type->count; i++)
        field_read(pool, type, json_object_get(object, type->fields[i].name), record, i);
}

static const char *describe_kind(value_kind kind) {
    switch (kind) {
    case VALUE_TEXT:
    case VALUE_CAUSE: return "text";
    case VALUE_WORD:
    case VALUE_STATUS: return "a word that this tlbench knows";
    case VALUE_INTEGER:
    case VALUE_NATURAL: return "a whole number";
    case VALUE_REAL:
    case VALUE_NUMBER: return "a number";
    case VALUE_FLAG: return "true or false";
    case VALUE_LIST: return "a list";
    default: return "an object";
    }
}

bool record_check(const value_type *type, const void *record, tl_error *err) {
    for (size_t i = 0; i < type->count; i++) {
        const record_field *field = &type->fields[i];
        if (field->usual == FIELD_REQUIRED && field_blank_form(type, record, i) == BLANK_ABSENT)
            return error_set(err, "'%s' should be %s", field->name,
                             describe_kind(field->type->kind));
    }
    return true;
}
