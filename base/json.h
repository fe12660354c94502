/* Reading and making Jansson values without a check at every step. */
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <stdbool.h>

/* A string in which bytes that are not UTF-8 have become '?'; null for NULL. */
json_t *json_text(const char *string);
/* The member as text; "" if it is absent or something else. */
const char *json_get_text(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);      /* NAN likewise */
json_int_t json_get_integer(const json_t *object, const char *key); /* 0 likewise */
bool json_get_flag(const json_t *object, const char *key);
/* Appends the value as JSON, under Jansson's encoding flags; nothing for NULL. */
void json_append(text *out, const json_t *value, size_t flags);
