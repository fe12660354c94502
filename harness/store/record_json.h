/* Records to JSON and back, by their tables. */
#pragma once

#include "base/json.h"
#include "harness/model/run.h"

/* A new object. */
json_t *record_json(const value_type *type, const void *record);
/* A new value, or NULL if the field is to be left out. */
json_t *field_json(const value_type *type, const void *record, size_t index);

/* A new object with only these fields of a result, in this order. */
json_t *result_fields_json(const stored_result *row, const result_field *fields);

/* Reading never fails. A value that is NULL, or of another type, leaves its field blank and
 * BLANK_ABSENT, and so does null where the field is required. */

void record_read(arena *pool, const value_type *type, const json_t *object, void *record);
/* The field must be blank. */
void field_read(arena *pool, const value_type *type, const json_t *value, void *record,
                size_t index);
/* Fails unless each required field was read. */
bool record_check(const value_type *type, const void *record, tl_error *err);
