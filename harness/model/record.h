/* Records: structs that are declared by a table of their fields, so that storing, reading,
 * comparing and writing them need no code for each field. run.h has the tables. */
#pragma once

#include "harness/model/result.h"

/* Each kind of value has one that stands for nothing. */
typedef enum {
    VALUE_TEXT,    /* const char *; "", and never NULL */
    VALUE_INTEGER, /* int64_t; 0 */
    VALUE_NATURAL, /* natural; NO_NUMBER */
    VALUE_REAL,    /* double; NAN */
    VALUE_NUMBER,  /* number; always something */
    VALUE_FLAG,    /* bool; false */
    VALUE_WORD,    /* an enum that is stored as one of `words`; 0 */
    VALUE_STATUS,  /* result_status; always something, and a failure unless it is known */
    VALUE_CAUSE,   /* result_cause; CAUSE_NONE */
    VALUE_RECORD,  /* a struct of `fields`; nothing in any of them */
    VALUE_POINTER, /* to an `element`; NULL */
    VALUE_LIST,    /* an ARRAY of `element`; no items */
    VALUE_MAP,     /* an ARRAY of {const char *name; `element` value}; no items */
} value_kind;

/* A whole number for which 0 means something. */
typedef int natural;
enum { NO_NUMBER = -1 };

/* How a field that holds nothing is written. */
typedef enum {
    BLANK_USUAL,  /* as its table says */
    BLANK_NULL,   /* as null */
    BLANK_EMPTY,  /* as "", 0, false, [] or {} */
    BLANK_ABSENT, /* not at all */
} blank_form;

/* The last column of a table. A file that lacks a required field cannot be merged. */
#define FIELD_REQUIRED BLANK_EMPTY
#define FIELD_OPTIONAL BLANK_NULL
#define FIELD_SPARSE BLANK_ABSENT

typedef struct value_type value_type;

typedef struct {
    const char *name; /* of the member, of its column and in JSON */
    size_t offset;
    const value_type *type;
    blank_form usual;
} record_field;

struct value_type {
    value_kind kind;
    size_t size;
    size_t count; /* of `fields` or `words` */
    const record_field *fields;
    const char *const *words;
    const value_type *element;
};

/* The start of a record's struct. `blanks` has a blank_form for each field. It keeps how a file
 * wrote the fields that hold nothing, so that one of an older format is written as it was. */
#define RECORD_MEMBERS(EACH_FIELD)                                                                 \
    unsigned char blanks[0 EACH_FIELD(RECORD_COUNT_FIELD)];                                        \
    EACH_FIELD(RECORD_DECLARE_FIELD)
#define RECORD_COUNT_FIELD(type, name, use) +1
#define RECORD_DECLARE_FIELD(type, name, use) type name;

/* An ARRAY of any type. */
typedef struct {
    char *items;
    size_t count, capacity;
} any_list;

any_list list_at(const void *place);
size_t list_item_size(const value_type *list);
/* The value of an item, which in a map follows its name. */
void *list_value(const value_type *list, any_list items, size_t index);
void *pointer_at(const void *place);

/* Makes the value nothing. */
void value_clear(const value_type *type, void *place);
bool value_is_blank(const value_type *type, const void *place);
/* Appends bytes that are the same for equal values, and only for those. */
void value_append_key(const value_type *type, const void *place, text *key);
bool value_equal(const value_type *type, const void *a, const void *b);

/* A record with nothing in any field. */
void *record_new(arena *pool, const value_type *type) __attribute__((returns_nonnull));
/* The copy shares the original's texts and lists. */
void *record_copy(arena *pool, const value_type *type, const void *record)
    __attribute__((returns_nonnull));
/* `index` is a field's place in its table. */
const void *field_place(const value_type *type, const void *record, size_t index);
blank_form field_blank_form(const value_type *type, const void *record, size_t index);
bool field_equal(const value_type *type, const void *a, const void *b, size_t index);
void field_copy(const value_type *type, void *to, const void *from, size_t index);
/* Makes the field nothing, to be written in that form. */
void field_clear(const value_type *type, void *record, size_t index, blank_form form);
/* A text, a word or a status as it is stored; "" for any other kind. */
const char *field_text(const value_type *type, const void *record, size_t index);
