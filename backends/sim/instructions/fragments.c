#include "backends/sim/instructions/fragments.h"

#include "backends/sim/arithmetic/formats.h"
#include "backends/sim/arithmetic/operations.h"
#include "backends/sim/machine/taint.h"

#include <stdlib.h>

fragment fragment_of(const uint16_t shape[3], fragment_role role, value_type type) {
    return (fragment){role, type, shape[role == FRAGMENT_B], shape[role == FRAGMENT_SUMS ? 1 : 2]};
}

static int per_register(const fragment *f) {
    return MAX(32 / TYPES[f->type].bits, 1);
}

static int neighbours_in(const fragment *f) {
    return f->role == FRAGMENT_SUMS ? 2 : per_register(f);
}

int fragment_registers(const fragment *f) {
    return f->rows * f->columns / ROW_LANES / per_register(f);
}

bool fragment_is_sound(const fragment *f) {
    int bits = TYPES[f->type].bits;
    return bits >= (f->role == FRAGMENT_SUMS ? 16 : 4) && bits <= 64 && !type_is_pair(f->type) &&
           f->columns % (4 * neighbours_in(f)) == 0;
}

void fragment_locate(const fragment *f, int element, int lane, int *row_index, int *column) {
    int each = neighbours_in(f), tile = element / each, down = f->rows / 8,
        across = f->columns / (4 * each);
    *row_index = (f->role == FRAGMENT_B ? tile / across : tile % down) * 8 + lane / 4;
    *column = ((f->role == FRAGMENT_B ? tile % across : tile / down) * 4 + lane % 4) * each +
              element % each;
}

bool take_shape(builder *b, uint16_t shape[3]) {
    static const long LIMITS[] = {64, MOST_COLUMNS, MOST_TERMS};
    const char *at = take_prefixed(b, "m");
    for (int i = 0; i < 3; i++) {
        char *end = NULL;
        long size = at ? strtol(at, &end, 10) : 0;
        if (size < 4 || size > LIMITS[i] || size % (i < 2 ? 8 : 4) || *end != "nk"[i])
            return false;
        shape[i] = (uint16_t)size;
        at = end + 1;
    }
    shape[0] = shape[0] == 64 ? 16 : shape[0]; /* a warpgroup's, of which each warp has its part */
    return shape[0] <= MOST_ROWS && shape[0] * shape[1] <= MOST_ELEMENTS &&
           shape[1] * shape[2] <= 2 * MOST_ELEMENTS;
}

void append_fragment(builder *b, size_t position, const fragment *f, bool are_results,
                     operand_list *out) {
    b->is_lacking |= !fragment_is_sound(f);
    value_type held = f->type == TYPE_F64 || f->type == TYPE_F32 ? f->type : TYPE_B32;
    for (int i = 0; !b->is_lacking && i < fragment_registers(f); i++) {
        const ptx_operand *item = written_item(b, written(b, position), (size_t)i);
        out->items[out->count] = are_results ? result_of(b, item, held) : source_of(b, item, held);
        b->is_lacking |= out->items[out->count].bits != TYPES[held].bits ||
                         ++out->count + 4 > MOST_FRAGMENT_OPERANDS;
    }
}

void product_start(product *p, const uint16_t shape[3]) {
    p->m = shape[0], p->n = shape[1], p->k = shape[2];
    p->is_spoilt = false;
    memset(p->sums, 0, (size_t)p->m * (size_t)p->n * sizeof(double));
}

static product *product_spoil(product *p) {
    if (!p->is_spoilt) {
        memset(p->sum_origins, 0, (size_t)p->m * (size_t)p->n * sizeof(origin));
        memset(p->row_origins, 0, sizeof(p->row_origins));
        memset(p->column_origins, 0, sizeof(p->column_origins));
    }
    p->is_spoilt = true;
    return p;
}

void product_spoil_line(product *p, fragment_role role, int row_index, origin from) {
    product_spoil(p);
    (role == FRAGMENT_A ? p->row_origins : p->column_origins)[row_index] = from;
}

static origin origin_of_element(const bank *b, const instruction *in, operand held, int bits,
                                int shift, int lane) {
    if (bits >= 32)
        return origin_of(b, in, held, (uint64_t)lane);
    taint found = taint_read(b, in, held.slot, 32, (uint64_t)lane);
    return found.bits >> shift & ((1U << bits) - 1) ? found.from : 0;
}

/* Where each lane's element lies in one of a product's arrays, from lane 0's. */
typedef struct {
    ptrdiff_t first, down, across;
} lane_places;

static lane_places places_of(const product *p, const fragment *f, int element, int *top,
                             int *left) {
    ptrdiff_t down = f->role == FRAGMENT_A ? p->k : f->role == FRAGMENT_B ? 1 : p->n;
    ptrdiff_t across = f->role == FRAGMENT_B ? p->n : 1;
    fragment_locate(f, element, 0, top, left);
    return (lane_places){*top * down + *left * across, down, across * neighbours_in(f)};
}

static inline ptrdiff_t place_of(const lane_places *places, int lane) {
    return places->first + lane / 4 * places->down + lane % 4 * places->across;
}

void product_read(product *p, const bank *b, const instruction *in, const fragment *f,
                  const operand *registers) {
    int bits = TYPES[f->type].bits, each = per_register(f), count = fragment_registers(f) * each;
    double *numbers = f->role == FRAGMENT_A ? p->a : f->role == FRAGMENT_B ? p->b : p->sums;
    for (int element = 0; element < count; element++) {
        operand held = registers[element / each];
        int shift = element % each * bits, top = 0, left = 0;
        lane_places places = places_of(p, f, element, &top, &left);
        double values[ROW_LANES];
        b->of->machine->rows->widen(&b->rows[held.slot], shift, f->type, values);
#pragma GCC unroll 32
        for (int lane = 0; lane < ROW_LANES; lane++)
            numbers[place_of(&places, lane)] = values[lane];
        FOR_EACH_SET (lane, maybe_tainted(b, held, UINT32_MAX)) {
            origin from = origin_of_element(b, in, held, bits, shift, (int)lane);
            if (from && f->role == FRAGMENT_SUMS)
                product_spoil(p)->sum_origins[place_of(&places, (int)lane)] = from;
            else if (from)
                product_spoil_line(p, f->role, top + (int)lane / 4, from);
        }
    }
}

static uint64_t bits_of_sum(double sum, const instruction *in) {
    switch (in->type) {
    case TYPE_F32: return bits_of_result((float)sum);
    case TYPE_F64: return bits_of_double(sum);
    case TYPE_F16: return narrow_bits(sum, TYPE_F16, ROUND_NEAREST, 0);
    default:
        sum = in->flags & FLAG_SATURATES || !(fabs(sum) < 0x1p62)
                  ? fmax(fmin(sum, INT32_MAX), INT32_MIN)
                  : sum;
        return (uint32_t)(int64_t)sum;
    }
}

static void write_sums(const product *p, bank *b, const instruction *in, operand result,
                       const lane_places *places, int each) {
    row *out = &b->rows[result.slot];
    double values[ROW_LANES];
#pragma GCC unroll 32
    for (int lane = 0; lane < ROW_LANES; lane++)
        values[lane] = p->sums[place_of(places, lane)];
    if (in->type == TYPE_F32)
        b->of->machine->rows->narrow(values, out);
    for (int lane = 0; in->type != TYPE_F32 && lane < ROW_LANES; lane++) {
        uint64_t bits = bits_of_sum(values[lane], in);
        if (each == 2)
            bits |= bits_of_sum(p->sums[place_of(places, lane) + 1], in) << 16;
        for (uint32_t r = 0; r < operand_rows(result); r++)
            out[r].lane[lane] = (uint32_t)(bits >> 32 * r);
    }
    b->tainted[result.slot] = b->tainted[result.slot + operand_rows(result) - 1] = 0;
}

static taint taint_of_sums(const product *p, int row_index, int column, int each) {
    taint spoilt = {0};
    for (int i = 0; i < each; i++) {
        origin from = p->sum_origins[row_index * p->n + column + i];
        from = from ? from : p->row_origins[row_index];
        from = from ? from : p->column_origins[column + i];
        if (from)
            spoilt = (taint){spoilt.bits | (each == 1 ? UINT32_MAX
                                            : i       ? 0xffff0000
                                                      : 0xffff),
                             from};
    }
    return spoilt;
}

void product_finish(product *p, bank *b, const instruction *in, const fragment *sums) {
    enum { TERMS_IN_A_STEP = 128 };
    int each = per_register(sums);
    enum { PRODUCTS_A_STEP = 128 };
    b->of->machine->steps += (uint64_t)(p->m * p->n * p->k / PRODUCTS_A_STEP);
    b->of->machine->rows->multiply_add(p->sums, p->a, p->b, p->m, p->n, p->k);
    b->of->machine->steps += (uint64_t)(p->m * p->n * p->k / TERMS_IN_A_STEP + p->m * p->n / 8);
    for (int number = 0; number < in->result_count; number++) {
        operand result = in->results[number];
        int top = 0, left = 0;
        lane_places places = places_of(p, sums, number * each, &top, &left);
        write_sums(p, b, in, result, &places, each);
        for (int lane = 0; p->is_spoilt && lane < ROW_LANES; lane++)
            for (uint32_t r = 0; r < operand_rows(result); r++)
                taint_set(b, result.slot + r, (uint64_t)lane,
                          taint_of_sums(p, top + lane / 4, left + lane % 4 * 2, each));
    }
}

bool warp_is_whole(bank *b, const instruction *in, uint32_t lanes) {
    return lanes == UINT32_MAX ||
           machine_fault(b->of->machine, HAZARD_SUBGROUP, in,
                         "%s is at a matrix instruction, which needs all 32 lanes, but lane %d has "
                         "ended or does not exist",
                         lane_phrase(b, (uint64_t)first_lane(lanes)).text, first_lane(~lanes));
}

instruction *emit_whole_warp(builder *b, bank_function *run, const operand_list *results,
                             const operand_list *sources) {
    take(b, "sync");
    take(b, "aligned");
    b->is_lacking |= b->out->subgroup_size != ROW_LANES;
    instruction *in =
        emit_on_bank(b, run, results->items, results->count, sources->items, sources->count);
    in->gathers = GATHERS_ALL;
    return in;
}
