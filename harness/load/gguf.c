#include "harness/load/gguf.h"

#include "harness/load/safetensors.h"

#include <inttypes.h>
#include <string.h>

enum { USUAL_ALIGNMENT = 32, DEEPEST_ARRAY = 8 };
enum { VALUE_U32 = 4, VALUE_STRING = 8, VALUE_ARRAY = 9 };
static const size_t VALUE_BYTES[] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

/* By ggml's number. A plain type has the name that DTYPES gives it, and no block. */
static const struct {
    const char *name;
    int64_t block_values, block_bytes;
} TYPES[] = {
    [0] = {"f32", 0, 0},         [1] = {"f16", 0, 0},         [2] = {"q4_0", 32, 18},
    [3] = {"q4_1", 32, 20},      [6] = {"q5_0", 32, 22},      [7] = {"q5_1", 32, 24},
    [8] = {"q8_0", 32, 34},      [10] = {"q2_K", 256, 84},    [11] = {"q3_K", 256, 110},
    [12] = {"q4_K", 256, 144},   [13] = {"q5_K", 256, 176},   [14] = {"q6_K", 256, 210},
    [15] = {"q8_K", 256, 292},   [16] = {"iq2_xxs", 256, 66}, [17] = {"iq2_xs", 256, 74},
    [18] = {"iq3_xxs", 256, 98}, [19] = {"iq1_s", 256, 50},   [20] = {"iq4_nl", 32, 18},
    [21] = {"iq3_s", 256, 110},  [22] = {"iq2_s", 256, 82},   [23] = {"iq4_xs", 256, 136},
    [24] = {"i8", 0, 0},         [25] = {"i16", 0, 0},        [26] = {"i32", 0, 0},
    [27] = {"i64", 0, 0},        [28] = {"f64", 0, 0},        [29] = {"iq1_m", 256, 56},
    [30] = {"bf16", 0, 0},       [34] = {"tq1_0", 256, 54},   [35] = {"tq2_0", 256, 66},
    [39] = {"mxfp4", 32, 17},    [40] = {"nvfp4", 64, 36},    [41] = {"q1_0", 128, 18},
};

typedef struct {
    const char *bytes;
    size_t at, length;
    bool big_endian;
    bool broken; /* from then on, all that is read is 0 */
} cursor;

static const char *take(cursor *c, uint64_t count, size_t size) {
    c->broken |= count > (c->length - c->at) / size;
    if (c->broken)
        return NULL;
    c->at += count * size;
    return c->bytes + c->at - count * size;
}

static uint64_t take_number(cursor *c, size_t size) {
    const char *bytes = take(c, 1, size);
    return bytes ? stored_bits(bytes, size, c->big_endian) : 0;
}

static const char *take_name(cursor *c, text *name) {
    uint64_t length = take_number(c, 8);
    const char *bytes = take(c, length, 1);
    text_clear(name);
    if (bytes)
        text_append_bytes(name, bytes, length);
    return text_string(name);
}

static void skip_values(cursor *c, uint64_t type, uint64_t count, int depth) {
    c->broken |= type >= COUNT_OF(VALUE_BYTES) || depth > DEEPEST_ARRAY;
    if (!c->broken && VALUE_BYTES[type]) {
        take(c, count, VALUE_BYTES[type]);
        return;
    }
    for (uint64_t i = 0; i < count && !c->broken; i++) {
        uint64_t inner = type == VALUE_ARRAY ? take_number(c, 4) : 0; /* a string is of bytes */
        skip_values(c, inner, take_number(c, 8), depth + 1);
    }
}

/* Gives the alignment of the tensors' data, which is all that matters here. */
static uint64_t read_metadata(cursor *c, uint64_t count) {
    uint64_t alignment = USUAL_ALIGNMENT;
    text key = {0};
    for (uint64_t i = 0; i < count && !c->broken; i++) {
        bool is_alignment = string_equal(take_name(c, &key), "general.alignment");
        uint64_t type = take_number(c, 4);
        if (is_alignment)
            alignment = type == VALUE_U32 ? take_number(c, 4) : 0;
        else
            skip_values(c, type, 1, 0);
        c->broken |= !alignment;
    }
    text_free(&key);
    return alignment;
}

/* From each name to where the rest of its entry starts. */
static json_t *read_table(cursor *c, uint64_t count) {
    json_t *places = json_object();
    text name = {0};
    for (uint64_t i = 0; i < count && !c->broken; i++) {
        take_name(c, &name);
        c->broken |= json_object_get(places, text_string(&name)) != NULL;
        json_object_set_new(places, text_string(&name), json_integer((json_int_t)c->at));
        take(c, take_number(c, 4), 8);
        take(c, 1, 4 + 8);
    }
    text_free(&name);
    return places;
}

/* ggml lists the innermost dimension first. */
static bool read_entry(cursor *c, size_t data_start, tensor_layout *out, tl_error *err) {
    uint64_t rank = take_number(c, 4);
    const char *dims = take(c, rank, 8);
    uint64_t code = take_number(c, 4), offset = take_number(c, 8);
    if (code >= COUNT_OF(TYPES) || !TYPES[code].name)
        return error_set(err, "cannot use elements of ggml's type %" PRIu64, code);
    int64_t block = TYPES[code].block_values;
    out->blocks = block ? TYPES[code].name : NULL;
    out->type = stored_type_named(block ? "u8" : TYPES[code].name);
    out->big_endian = c->big_endian;
    out->offset = data_start + MIN(offset, c->length);
    if (block && (c->big_endian || !rank))
        return error_set(err, "cannot use %s blocks %s", out->blocks,
                         rank ? "of a big-endian file" : "without a shape");
    for (uint64_t d = rank; dims && d-- > 0;) {
        uint64_t stored = stored_bits(dims + 8 * d, 8, c->big_endian);
        int64_t dim = (int64_t)MIN(stored, 2 * (uint64_t)MOST_ELEMENTS);
        if (block && !d && dim % block)
            return error_set(err, "its header is damaged: a row is no whole number of blocks");
        if (!tensor_layout_add_dim(out, block && !d ? dim / block * TYPES[code].block_bytes : dim,
                                   err))
            return false;
    }
    return true;
}

bool gguf_has_magic(const void *bytes, size_t length) {
    return length >= strlen(GGUF_MAGIC) && memcmp(bytes, GGUF_MAGIC, strlen(GGUF_MAGIC)) == 0;
}

bool gguf_parse(const void *bytes, size_t length, const char *name, tensor_layout *out,
                tl_error *err) {
    *out = (tensor_layout){.count = 1};
    if (!gguf_has_magic(bytes, length))
        return error_set(err, "it does not start as a GGUF file does");
    cursor c = {.bytes = bytes, .at = strlen(GGUF_MAGIC), .length = length};
    uint32_t version = (uint32_t)take_number(&c, 4);
    c.big_endian = version > UINT16_MAX;
    version = c.big_endian ? __builtin_bswap32(version) : version;
    if (!c.broken && version != 2 && version != 3)
        return error_set(err, "cannot read version %u of GGUF, only 2 and 3", version);
    uint64_t tensor_count = take_number(&c, 8);
    uint64_t alignment = read_metadata(&c, take_number(&c, 8));
    json_t *places = read_table(&c, tensor_count);
    const json_t *place = c.broken ? NULL : safetensors_member(places, name, err);
    bool ok = !c.broken || error_set(err, "its header is truncated or damaged");
    if ((ok = ok && place && alignment)) {
        size_t data_start = ROUND_UP(c.at, alignment);
        c.at = (size_t)json_integer_value(place);
        ok = read_entry(&c, data_start, out, err) && tensor_layout_fits(out, length, err);
    }
    json_decref(places);
    return ok;
}
