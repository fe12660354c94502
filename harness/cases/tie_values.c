#include "harness/cases/tie_values.h"

/* What activations and clamps compare with; where integers of 4, 8 and 16 bits end; and the same
 * for fp4, fp8 and f16, with the values from which they round to the next, and their least. */
static const double LANDMARKS[] = {
    0.25,    0.5,     1,       2,     3,       4,     5,     6,     7,       7.5,     8,
    0x1p-6,  0x1p-9,  0x1p-10, 10,    15,      15.5,  20,    127,   127.5,   128,     128.5,
    240,     248,     255,     255.5, 256,     448,   464,   480,   0x1p-14, 0x1p-16, 0x1p-17,
    0x1p-24, 0x1p-25, 32767,   32768, 32767.5, 57344, 61440, 65504, 65520,   65535,   65536};
/* Cases take turns to reach up to these powers of two, for many ops overflow on the larger. */
static const int REACHES[] = {3, 9, 9, 16};
/* Ties of fp4, of the two fp8s, of bf16 and of f16 have so many significant bits. */
static const int WIDTHS[] = {1, 2, 3, 4, 5, 5, 9, 12};
enum { LONGEST = 17 };

static double with_bits(double value, int bits) {
    int exponent = 0;
    double fraction = frexp(value, &exponent);
    return ldexp(rint(ldexp(fraction, bits)), exponent - bits);
}

static double draw_landmark(double reach, uint64_t random) {
    double value = LANDMARKS[random % COUNT_OF(LANDMARKS)];
    return value <= reach ? value : LANDMARKS[random % 4];
}

/* A threshold is often one of the op's options. */
static double draw_option(const test_case *c, uint64_t random) {
    double found = 0;
    uint64_t seen = 0;
    for (int i = 0; i < c->op->param_count; i++)
        if (c->op->params[i].def->kind == OP_REAL_OPTION &&
            op_mix(random, (uint64_t)i) % ++seen == 0)
            found = fabs(number_value(c->params[i]));
    return found > 0 ? found : LANDMARKS[random % 4];
}

static double draw_magnitude(const test_case *c, int reach, uint64_t random) {
    uint64_t more = op_mix(random, 1);
    int bits = WIDTHS[more % COUNT_OF(WIDTHS)],
        exponent = reach - (int)(more >> 8 & 0xFF) % (2 * reach + 2);
    switch (random >> 1 & 7) {
    case 0:
    case 1: return draw_landmark(ldexp(1, reach), more);
    case 2: return draw_option(c, more);
    case 3:
        return (1 + floor(op_uniform(more) * ldexp(2, (int)(more & 0xFF) % MIN(reach, 8) + 1))) / 2;
    default: return with_bits(ldexp(0.5 + op_uniform(more) / 2, exponent), bits);
    }
}

static double draw_in_range(const tensor_shape *shape, uint64_t random) {
    double any = shape->low + (shape->high - shape->low) * op_uniform(random);
    return with_bits(any, WIDTHS[random >> 1 & 7]);
}

/* A step of the type away, on a side that `random` picks. */
static double neighbour(dtype type, double value, uint64_t random) {
    double step = ldexp(2 * DTYPES[type].roundoff, ilogb(value));
    return dtype_round(type, value) + (random & 1 ? step : -step);
}

double tie_value_draw(const test_case *c, int tensor, uint64_t case_key, uint64_t random) {
    const tensor_shape *shape = &c->tensors[tensor];
    bool has_range = c->op->tensors[tensor].low;
    double largest = dtype_largest(shape->dtype);
    double value = has_range ? draw_in_range(shape, random)
                             : draw_magnitude(c, REACHES[case_key % COUNT_OF(REACHES)], random);
    if (value != 0 && (random >> 4 & 3) == 0)
        value = neighbour(shape->dtype, value, random >> 6);
    if (has_range)
        return fmax(shape->low, fmin(value, shape->high));
    value = dtype_round(shape->dtype, value) == 0 ? 1 : MIN(value, largest); /* `zeros` has those */
    return random & 1 ? -value : value;
}

bool tie_value_is_neighbour(double value) {
    double gap = fabs(value - with_bits(value, LONGEST));
    return gap > 0 && gap <= 0x1p-22 * fabs(value);
}
