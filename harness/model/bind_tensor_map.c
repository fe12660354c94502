#include "harness/model/bind_tensor_map.h"

#include <inttypes.h>

enum { MOST_BOX = 256, MOST_ELEMENT_STRIDE = 8, UNIT_BYTES = 16 };

typedef struct {
    const kernel_arg *arg;
    const job_buffer *buffer;
    int64_t values[MAP_FILL][TENSOR_MAP_MAX_RANK];
    tl_error *err;
} mapping;

#define KEY_BIT(key) (1U << (key))
#define OF_THE_CASE KEY_BIT(MAP_KEY_COUNT)

/* Always false. `keys` are those that the rule is about. */
static bool refuse(const mapping *m, unsigned keys, const char *rule, int64_t value) {
    bool varies = keys & OF_THE_CASE;
    for (map_key key = 0; key < MAP_KEY_COUNT; key++)
        for (int i = 0; keys & KEY_BIT(key) && i < m->arg->map->counts[key]; i++)
            varies |= m->arg->map->values[key][i]->variables != 0;
    if (varies)
        return error_set_kind(m->err, ERROR_UNSUPPORTED, "in the tensor map of %s, %s",
                              m->buffer->name, rule);
    return error_set(m->err, "%s: in the tensor map of %s, %s, not %" PRId64, m->arg->where,
                     m->buffer->name, rule, value);
}

/* The tensor's own dimensions. Those that the box lacks are folded into its outermost. */
static void take_shape(mapping *m, const tensor_map *out) {
    const job_buffer *b = m->buffer;
    int64_t *dims = m->values[MAP_DIMS];
    for (int d = 0; d < b->rank; d++) {
        int64_t size = b->dims[b->rank - 1 - d];
        dims[MIN(d, out->rank - 1)] = d < out->rank ? size : dims[out->rank - 1] * size;
    }
    dims[0] = dims[0] * DTYPES[b->dtype].bits / DTYPES[out->element].bits;
}

static void take_strides(mapping *m, const tensor_map *out) {
    const job_buffer *b = m->buffer;
    double packed = DTYPES[out->element].bits / 8.0;
    for (int d = 1; d < out->rank; d++) {
        packed *= (double)m->values[MAP_DIMS][d - 1];
        m->values[MAP_STRIDES][d - 1] =
            m->arg->map->counts[MAP_DIMS]
                ? (int64_t)MIN(packed, 0x1p62)
                : (int64_t)dtype_bytes(b->dtype, b->strides[b->rank - 1 - d]);
    }
}

static bool is_one_of(int64_t value, int64_t least, int64_t most) {
    return !value || (value >= least && value <= most && !(value & (value - 1)));
}

static bool check_modes(const mapping *m, const tensor_map *out) {
    int64_t swizzle = m->values[MAP_SWIZZLE][0], interleave = m->values[MAP_INTERLEAVE][0],
            l2 = m->values[MAP_L2][0];
    if (!is_one_of(swizzle, 32, 128))
        return refuse(m, KEY_BIT(MAP_SWIZZLE), "swizzle must be 0, 32, 64 or 128 bytes", swizzle);
    if (!is_one_of(interleave, 16, 32))
        return refuse(m, KEY_BIT(MAP_INTERLEAVE), "interleave must be 0, 16 or 32 bytes",
                      interleave);
    if (!is_one_of(l2, 64, 256))
        return refuse(m, KEY_BIT(MAP_L2), "l2 must be 0, 64, 128 or 256 bytes", l2);
    if (interleave && out->rank < 3)
        return refuse(m, KEY_BIT(MAP_INTERLEAVE), "interleaving needs 3 dimensions or more",
                      out->rank);
    if (interleave == 32 && swizzle != 32)
        return refuse(m, KEY_BIT(MAP_INTERLEAVE) | KEY_BIT(MAP_SWIZZLE),
                      "an interleave of 32 needs a swizzle of 32", swizzle);
    return !out->fills_nan || (DTYPES[out->element].is_float && !dtype_is_coarse(out->element)) ||
           refuse(m, KEY_BIT(MAP_FILL), "filling with nan needs floats of 16 bits or more",
                  DTYPES[out->element].bits);
}

static bool check_box(const mapping *m, const tensor_map *out) {
    const int64_t *box = m->values[MAP_BOX], *steps = m->values[MAP_ELEMENT_STRIDES];
    for (int d = 0; d < out->rank; d++) {
        if (box[d] < 1 || box[d] > MOST_BOX)
            return refuse(m, KEY_BIT(MAP_BOX), "each side of the box must be from 1 to 256",
                          box[d]);
        if (steps[d] < 1 || steps[d] > MOST_ELEMENT_STRIDE)
            return refuse(m, KEY_BIT(MAP_ELEMENT_STRIDES), "element_strides must be from 1 to 8",
                          steps[d]);
    }
    int64_t inner = (int64_t)dtype_bytes(out->element, box[0]), swizzle = m->values[MAP_SWIZZLE][0];
    if (m->values[MAP_INTERLEAVE][0])
        return true;
    if (inner % UNIT_BYTES)
        return refuse(m, KEY_BIT(MAP_BOX),
                      "the box's first, innermost side must take a multiple of 16 bytes", inner);
    return !swizzle || inner <= swizzle ||
           refuse(m, KEY_BIT(MAP_BOX) | KEY_BIT(MAP_SWIZZLE),
                  "the box's first, innermost side must take at most the swizzle's bytes", inner);
}

static bool check_tensor(const mapping *m, const tensor_map *out, int64_t displacement) {
    int64_t unit = MAX(m->values[MAP_INTERLEAVE][0], UNIT_BYTES);
    unsigned strides = m->arg->map->counts[MAP_STRIDES] ? KEY_BIT(MAP_STRIDES) : OF_THE_CASE;
    const job_buffer *b = m->buffer;
    bool takes_strides = !m->arg->map->counts[MAP_DIMS] && !m->arg->map->counts[MAP_STRIDES];
    if (takes_strides && b->is_strided && (b->strides[b->rank - 1] != 1 || b->rank != out->rank))
        return refuse(m, OF_THE_CASE,
                      "the tensor's rows, and all dimensions that the box lacks, must be packed",
                      0);
    if (((int64_t)b->skew + displacement) % unit)
        return refuse(m, OF_THE_CASE, "the start must be aligned to 16 bytes, or to the interleave",
                      0);
    for (int d = 0; d < out->rank; d++) {
        int64_t size = m->values[MAP_DIMS][d], stride = d ? m->values[MAP_STRIDES][d - 1] : 0;
        if (size < 1 || size > 1LL << 32)
            return refuse(m, OF_THE_CASE, "dims must be from 1 to 2^32", size);
        if (stride % unit || stride >= 1LL << 40)
            return refuse(
                m, strides,
                "strides must be multiples of 16 bytes, or of the interleave, and under 2^40",
                stride);
    }
    return true;
}

static bool evaluate(mapping *m, const number *variables, tensor_map *out) {
    const map_spec *spec = m->arg->map;
    number fill = number_integer(0);
    for (int d = 0; d < out->rank; d++)
        m->values[MAP_ELEMENT_STRIDES][d] = 1;
    for (map_key key = 0; key < MAP_FILL; key++)
        for (int i = 0; i < spec->counts[key]; i++)
            if (!expr_eval_integer(spec->values[key][i], variables, 0, &m->values[key][i], m->err))
                return false;
    if (!spec->counts[MAP_DIMS])
        take_shape(m, out);
    if (!spec->counts[MAP_STRIDES])
        take_strides(m, out);
    if (spec->counts[MAP_FILL] && !expr_eval(spec->values[MAP_FILL][0], variables, &fill, m->err))
        return false;
    out->fills_nan = isnan(number_value(fill));
    return out->fills_nan || number_value(fill) == 0 ||
           error_set(m->err, "%s: a tensor map's fill is 0 or nan", m->arg->where);
}

bool bind_tensor_map(const kernel_arg *arg, const number *variables, const job_buffer *buffer,
                     int64_t displacement, tensor_map *out, tl_error *err) {
    mapping m = {.arg = arg, .buffer = buffer, .err = err};
    *out = (tensor_map){.element = arg->has_type ? arg->type : buffer->dtype,
                        .rank = arg->map->counts[MAP_BOX]};
    if (!evaluate(&m, variables, out) || !check_modes(&m, out) || !check_box(&m, out) ||
        !check_tensor(&m, out, displacement))
        return false;
    for (int d = 0; d < out->rank; d++) {
        out->dims[d] = (uint64_t)m.values[MAP_DIMS][d];
        out->box[d] = (uint32_t)m.values[MAP_BOX][d];
        out->element_strides[d] = (uint32_t)m.values[MAP_ELEMENT_STRIDES][d];
        if (d)
            out->strides[d - 1] = (uint64_t)m.values[MAP_STRIDES][d - 1];
    }
    out->swizzle_bytes = (uint32_t)m.values[MAP_SWIZZLE][0];
    out->interleave_bytes = (uint32_t)m.values[MAP_INTERLEAVE][0];
    out->l2_bytes = (uint32_t)m.values[MAP_L2][0];
    return true;
}
