#include "base/json.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

json_t *json_text(const char *string) {
    json_t *value = string ? json_string(string) : json_null();
    if (value || !string)
        return value;
    char *copy = xstrdup(string);
    for (char *c = copy; *c; c++)
        *c = *c & 0x80 ? '?' : *c;
    value = json_string(copy);
    free(copy);
    return value;
}

const char *json_get_text(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

double json_get_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

json_int_t json_get_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

bool json_get_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static int append_bytes(const char *bytes, size_t length, void *out) {
    text_append_bytes(out, bytes, length);
    return 0;
}

void json_append(text *out, const json_t *value, size_t flags) {
    json_dump_callback(value, append_bytes, out, flags);
}
