#include "harness/model/record.h"

#include <math.h>
#include <string.h>

any_list list_at(const void *place) {
    any_list list;
    memcpy(&list, place, sizeof(list));
    return list;
}

static size_t name_size(const value_type *list) {
    return list->kind == VALUE_MAP ? sizeof(const char *) : 0;
}

size_t list_item_size(const value_type *list) {
    return name_size(list) + list->element->size;
}

void *list_value(const value_type *list, any_list items, size_t index) {
    return items.items + index * list_item_size(list) + name_size(list);
}

void *pointer_at(const void *place) {
    void *pointer;
    memcpy(&pointer, place, sizeof(pointer));
    return pointer;
}

void value_clear(const value_type *type, void *place) {
    memset(place, 0, type->size);
    switch (type->kind) {
    case VALUE_TEXT: *(const char **)place = ""; break;
    case VALUE_NATURAL: *(natural *)place = NO_NUMBER; break;
    case VALUE_REAL: *(double *)place = NAN; break;
    case VALUE_STATUS: *(result_status *)place = STATUS_FAIL; break;
    case VALUE_RECORD:
        for (size_t i = 0; i < type->count; i++)
            value_clear(type->fields[i].type, (char *)place + type->fields[i].offset);
        break;
    default: break;
    }
}

static bool record_is_blank(const value_type *type, const void *record) {
    for (size_t i = 0; i < type->count; i++)
        if (!value_is_blank(type->fields[i].type, field_place(type, record, i)))
            return false;
    return true;
}

bool value_is_blank(const value_type *type, const void *place) {
    switch (type->kind) {
    case VALUE_TEXT: return !**(const char *const *)place;
    case VALUE_INTEGER: return !*(const int64_t *)place;
    case VALUE_NATURAL: return *(const natural *)place == NO_NUMBER;
    case VALUE_REAL: return !isfinite(*(const double *)place);
    case VALUE_FLAG: return !*(const bool *)place;
    case VALUE_WORD: return !*(const unsigned *)place;
    case VALUE_CAUSE: return ((const result_cause *)place)->kind == CAUSE_NONE;
    case VALUE_RECORD: return record_is_blank(type, place);
    case VALUE_POINTER: return !pointer_at(place);
    case VALUE_LIST:
    case VALUE_MAP: return !list_at(place).count;
    case VALUE_NUMBER:
    case VALUE_STATUS: break;
    }
    return false;
}

static void append_string_key(const char *string, text *key) {
    text_append_bytes(key, string, strlen(string) + 1);
}

static void append_list_key(const value_type *type, any_list list, text *key) {
    text_append_bytes(key, &list.count, sizeof(list.count));
    for (size_t i = 0; i < list.count; i++) {
        if (type->kind == VALUE_MAP)
            append_string_key(pointer_at(list.items + i * list_item_size(type)), key);
        value_append_key(type->element, list_value(type, list, i), key);
    }
}

void value_append_key(const value_type *type, const void *place, text *key) {
    bool is_blank = value_is_blank(type, place);
    text_append_bytes(key, &is_blank, sizeof(is_blank));
    if (is_blank)
        return;
    switch (type->kind) {
    case VALUE_TEXT: append_string_key(pointer_at(place), key); break;
    case VALUE_CAUSE: append_string_key(cause_format(place).text, key); break;
    case VALUE_NUMBER:
        text_append_bytes(key, &((const number *)place)->is_real, sizeof(bool));
        text_append_bytes(key, &((const number *)place)->integer, sizeof(int64_t));
        break;
    case VALUE_RECORD:
        for (size_t i = 0; i < type->count; i++)
            value_append_key(type->fields[i].type, field_place(type, place, i), key);
        break;
    case VALUE_POINTER: value_append_key(type->element, pointer_at(place), key); break;
    case VALUE_LIST:
    case VALUE_MAP: append_list_key(type, list_at(place), key); break;
    default: text_append_bytes(key, place, type->size);
    }
}

bool value_equal(const value_type *type, const void *a, const void *b) {
    text first = {0}, second = {0};
    value_append_key(type, a, &first);
    value_append_key(type, b, &second);
    bool equal = first.length == second.length &&
                 memcmp(text_string(&first), text_string(&second), first.length) == 0;
    text_free(&first);
    text_free(&second);
    return equal;
}

void *record_new(arena *pool, const value_type *type) {
    void *record = arena_alloc(pool, 1, type->size);
    value_clear(type, record);
    return record;
}

void *record_copy(arena *pool, const value_type *type, const void *record) {
    return memcpy(arena_alloc(pool, 1, type->size), record, type->size);
}

const void *field_place(const value_type *type, const void *record, size_t index) {
    return (const char *)record + type->fields[index].offset;
}

blank_form field_blank_form(const value_type *type, const void *record, size_t index) {
    blank_form own = ((const unsigned char *)record)[index];
    return own == BLANK_USUAL ? type->fields[index].usual : own;
}

bool field_equal(const value_type *type, const void *a, const void *b, size_t index) {
    return value_equal(type->fields[index].type, field_place(type, a, index),
                       field_place(type, b, index));
}

void field_copy(const value_type *type, void *to, const void *from, size_t index) {
    const record_field *field = &type->fields[index];
    memcpy((char *)to + field->offset, field_place(type, from, index), field->type->size);
    ((unsigned char *)to)[index] = ((const unsigned char *)from)[index];
}

void field_clear(const value_type *type, void *record, size_t index, blank_form form) {
    value_clear(type->fields[index].type, (char *)record + type->fields[index].offset);
    ((unsigned char *)record)[index] = form;
}

const char *field_text(const value_type *type, const void *record, size_t index) {
    const value_type *own = type->fields[index].type;
    const void *place = field_place(type, record, index);
    if (own->kind == VALUE_WORD || own->kind == VALUE_STATUS)
        return own->words[*(const unsigned *)place];
    return own->kind == VALUE_TEXT ? pointer_at(place) : "";
}
