/* The header of a .npy file: a Python dictionary with the keys descr, fortran_order and shape. */
#include "harness/load/npy.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_HEADER = 1 << 16, LONGEST_WORD = 32 };
enum { KEY_DESCR, KEY_ORDER, KEY_SHAPE, KEY_COUNT };
static const char *const KEYS[KEY_COUNT] = {"descr", "fortran_order", "shape"};

typedef struct {
    const char *at, *end;
} cursor;

static bool take(cursor *c, const char *word) {
    while (c->at < c->end && isspace((unsigned char)*c->at))
        c->at++;
    size_t length = strlen(word);
    if ((size_t)(c->end - c->at) < length || memcmp(c->at, word, length) != 0)
        return false;
    c->at += length;
    return true;
}

static bool take_string(cursor *c, char *out) {
    if (!take(c, "'") && !take(c, "\""))
        return false;
    char quote = c->at[-1];
    size_t length = 0;
    for (; c->at < c->end && *c->at != quote; c->at++) {
        if (length + 1 == LONGEST_WORD || !isprint((unsigned char)*c->at))
            return false;
        out[length++] = *c->at;
    }
    out[length] = '\0';
    return take(c, quote == '"' ? "\"" : "'");
}

static bool malformed(const char *expected, tl_error *err) {
    return error_set(err, "its header is damaged: expected %s", expected);
}

static bool refuse_type(const char *descr, char kind, tl_error *err) {
    const char *what = kind == 'c'   ? "complex numbers"
                       : kind == 'f' ? "long doubles, whose format depends on the machine"
                       : kind == 'O' ? "pickled Python objects"
                       : kind == 'V' ? "raw bytes"
                       : kind == 'U' || kind == 'S' ? "strings"
                       : kind == 'M' || kind == 'm' ? "dates or times"
                                                    : "of no known kind";
    return error_set(err, "cannot use elements of the type '%s', which are %s", descr, what);
}

static bool read_descr(cursor *c, tensor_layout *out, tl_error *err) {
    char descr[LONGEST_WORD];
    if (take(c, "["))
        return error_set(err, "cannot use a structured array; save one of its fields");
    if (!take_string(c, descr))
        return malformed("a type such as '<f4'", err);
    const char *code = descr + (*descr && strchr("<>|=", *descr));
    out->big_endian = *descr == '>';
    for (out->type = DTYPES; out->type->name; out->type++)
        if (out->type->npy && string_equal(out->type->npy, code))
            return true;
    return refuse_type(descr, *code, err);
}

static bool read_shape(cursor *c, tensor_layout *out, tl_error *err) {
    if (!take(c, "("))
        return malformed("a shape such as (2, 3)", err);
    for (bool more = true; !take(c, ")"); more = take(c, ",")) {
        if (!more || c->at == c->end || !isdigit((unsigned char)*c->at))
            return malformed("a shape such as (2, 3)", err);
        int64_t dim = 0;
        for (; c->at < c->end && isdigit((unsigned char)*c->at); c->at++)
            dim = MIN(10 * dim + (*c->at - '0'), MOST_ELEMENTS + 1);
        take(c, "L"); /* Python 2's long integers */
        if (!tensor_layout_add_dim(out, dim, err))
            return false;
    }
    return true;
}

static bool read_value(cursor *c, int key, tensor_layout *out, tl_error *err) {
    if (key != KEY_ORDER)
        return (key == KEY_DESCR ? read_descr : read_shape)(c, out, err);
    out->column_major = take(c, "True");
    return out->column_major || take(c, "False") || malformed("True or False", err);
}

static bool read_dictionary(cursor *c, tensor_layout *out, tl_error *err) {
    unsigned seen = 0;
    if (!take(c, "{"))
        return malformed("a dictionary", err);
    for (bool more = true; !take(c, "}"); more = take(c, ",")) {
        char name[LONGEST_WORD];
        int key = more && take_string(c, name) && take(c, ":") ? 0 : KEY_COUNT;
        while (key < KEY_COUNT && !string_equal(KEYS[key], name))
            key++;
        if (key == KEY_COUNT || seen >> key & 1)
            return malformed("descr, fortran_order and shape, once each", err);
        seen |= 1U << key;
        if (!read_value(c, key, out, err))
            return false;
    }
    return seen == (1U << KEY_COUNT) - 1 || malformed("descr, fortran_order and shape", err);
}

bool npy_has_magic(const void *bytes, size_t length) {
    return length >= strlen(NPY_MAGIC) && memcmp(bytes, NPY_MAGIC, strlen(NPY_MAGIC)) == 0;
}

bool npy_parse(const void *bytes, size_t length, tensor_layout *out, tl_error *err) {
    enum { VERSION_AT = 6, SIZE_AT = 8, LONGEST_PREAMBLE = 12 };
    const char *file = bytes;
    *out = (tensor_layout){.count = 1};
    if (!npy_has_magic(bytes, length))
        return error_set(err, "it does not start as a .npy file does");
    if (length < LONGEST_PREAMBLE)
        return error_set(err, "it is truncated inside its header");
    int major = (unsigned char)file[VERSION_AT], minor = (unsigned char)file[VERSION_AT + 1];
    if (major < 1 || major > 3 || minor)
        return error_set(err, "cannot read version %d.%d of the .npy format, only 1.0 to 3.0",
                         major, minor);
    size_t start = SIZE_AT + (major == 1 ? 2 : 4);
    size_t header = stored_bits(file + SIZE_AT, start - SIZE_AT, false);
    if (header > LONGEST_HEADER)
        return error_set(err, "its header is longer than the limit of %d bytes", LONGEST_HEADER);
    out->offset = start + header;
    if (out->offset > length)
        return error_set(err, "it is truncated inside its header");
    if (!read_dictionary(&(cursor){file + start, file + out->offset}, out, err) ||
        !tensor_layout_fits(out, length, err))
        return false;
    size_t spare = length - out->offset - (size_t)out->count * out->type->size;
    return !spare ||
           error_set(err, "%zu bytes follow the tensor: it is damaged, or holds several", spare);
}
