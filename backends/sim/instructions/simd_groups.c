/* What Metal's SIMD-groups need beyond the instructions of subgroup.c. */
#include "backends/sim/arithmetic/formats.h"
#include "backends/sim/instructions/fragments.h"
#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/taint.h"

enum { SIDE = 8, STEPS_OF_A_PRODUCT = 4 };

typedef struct {
    float value;
    origin from;
} element;

/* A lane has the element there, and the one to its right. */
static int first_element_of(int lane) {
    return ((lane / 4 & 4) + lane / 2 % 4) * SIDE + (lane / 4 & 2) * 2 + lane % 2 * 2;
}

static void gather(const bank *b, const instruction *in, const operand *pair, element *matrix) {
    for (int side = 0; side < 2; side++) {
        uint32_t suspect = maybe_tainted(b, pair[side], UINT32_MAX);
        for (int lane = 0; lane < ROW_LANES; lane++)
            matrix[first_element_of(lane) + side] =
                (element){float_of_bits((uint32_t)lane_value(b, pair[side], (uint64_t)lane)),
                          suspect >> lane & 1 ? origin_of(b, in, pair[side], (uint64_t)lane) : 0};
    }
}

/* An undefined element spoils only the sums that it goes into. */
static bool multiply(bank *b, const instruction *in, uint32_t lanes) {
    element left[SIDE * SIDE], right[SIDE * SIDE], sums[SIDE * SIDE];
    if (!warp_is_whole(b, in, lanes))
        return false;
    gather(b, in, in->sources, left);
    gather(b, in, in->sources + 2, right);
    gather(b, in, in->sources + 4, sums);
    for (int held = 0; held < 2 * ROW_LANES; held++) {
        int at = first_element_of(held / 2) + held % 2;
        double sum = sums[at].value;
        origin from = sums[at].from;
        for (int k = 0; k < SIDE; k++) {
            element x = left[at / SIDE * SIDE + k], y = right[k * SIDE + at % SIDE];
            sum += (double)x.value * y.value;
            from = from ? from : x.from ? x.from : y.from;
        }
        lane_write(b, in->results[held % 2], (uint64_t)held / 2, bits_of_float((float)sum), from);
    }
    b->of->machine->steps += STEPS_OF_A_PRODUCT;
    lanes_meet(b->of, lanes);
    return true;
}

static void decode_multiply(builder *b) {
    operand_list results = {0}, sources = {0};
    b->is_lacking |= take_type(b) != TYPE_F32;
    for (; results.count < 2; results.count++)
        results.items[results.count] = result_at(b, results.count, TYPE_F32);
    for (; sources.count < 6; sources.count++)
        sources.items[sources.count] = source_at(b, 2 + sources.count, TYPE_F32);
    emit_whole_warp(b, multiply, &results, &sources);
}

/* A value that is undefined is left to the shuffle that takes it. */
static bool check_uniform(bank *b, const instruction *in, uint32_t lanes) {
    operand value = in->sources[0];
    uint32_t defined = lanes & ~maybe_tainted(b, value, lanes);
    FOR_EACH_SET (lane, defined) {
        int own = (int)lane_value(b, value, lane),
            first = (int)lane_value(b, value, (uint64_t)first_lane(defined));
        if (own != first)
            return machine_fault(b->of->machine, HAZARD_SUBGROUP, in,
                                 "%s gives a SIMD-group function %d, and lane %d gives it %d\n"
                                 "only simd_shuffle takes a lane, a distance or a mask that "
                                 "differs between the threads",
                                 lane_phrase(b, lane).text, own, first_lane(defined), first);
    }
    return true;
}

static void decode_uniform(builder *b) {
    b->is_lacking |= take_type(b) != TYPE_B32 || b->out->subgroup_size != ROW_LANES;
    emit_on_bank(b, check_uniform, NO_OPERANDS, OPERANDS(source_at(b, 0, TYPE_B32)));
}

/* `flags` are the spaces. */
static bool order_one_memory(subgroup *s, const instruction *in, uint64_t lanes) {
    lanes_learn(s, lanes, lanes_release(s, lanes, in->flags));
    return true;
}

static void decode_order(builder *b) {
    state_space space = take_space(b);
    b->is_lacking |= space != SPACE_SHARED && space != SPACE_GLOBAL;
    emit_on_subgroup(b, order_one_memory, NO_OPERANDS, NO_OPERANDS)->flags =
        space == SPACE_SHARED ? ORDERS_SHARED : ORDERS_GLOBAL;
}

const opcode_row SIMD_GROUP_OPCODES[] = {{"sim.matrix8", decode_multiply},
                                         {"sim.uniform", decode_uniform},
                                         {"sim.subgroup_order", decode_order},
                                         {0}};
