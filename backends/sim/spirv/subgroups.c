/* Votes, ballots, shuffles and sums across a subgroup. */
#include "backends/sim/spirv/scalars.h"

static scalar lane_id(translator *t) {
    return fetched(t, AS_U32, "mov.u32 $, %laneid");
}

static scalar ballot(translator *t, scalar vote) {
    return COMPUTE(t, AS_U64, "sim.ballot.b64", vote);
}

static scalar is_empty(translator *t, scalar mask) {
    return holds(t, "setp.eq.u64", mask, constant_of(AS_U64, 0));
}

static scalar lowest_lane(translator *t, scalar mask) {
    return COMPUTE(t, AS_U32, "bfind.u64",
                   binary(t, "and.b64", mask, COMPUTE(t, AS_U64, "neg.s64", mask)));
}

static scalar first_lane(translator *t) {
    return lowest_lane(t, fetched(t, AS_U64, "sim.active.b64"));
}

static scalar inverted(translator *t, scalar vote) {
    return COMPUTE(t, AS_BOOL, "not.pred", vote);
}

static scalar differs_from_first(translator *t, spv_value value) {
    scalar first = first_lane(t), differs = constant_of(AS_BOOL, 0);
    for (uint64_t i = 0; i < value.type->scalars && spv_spend(t, 1); i++) {
        scalar mine = value.scalars[i];
        mine = is_real(mine.type) ? spv_wide_real(t, mine) : mine;
        const char *test = mine.type == AS_BOOL ? "xor.pred"
                           : is_real(mine.type) ? "setp.neu.f#"
                                                : "setp.ne.u#";
        differs = binary(t, "or.pred", differs, holds(t, test, mine, spv_shuffled(t, mine, first)));
    }
    return differs;
}

static scalar vote(translator *t, uint32_t op, spv_value value) {
    if (op == SpvOpGroupNonUniformAllEqual)
        return is_empty(t, ballot(t, differs_from_first(t, value)));
    if (op == SpvOpGroupNonUniformAll)
        return is_empty(t, ballot(t, inverted(t, spv_get(t, value, 0))));
    return inverted(t, is_empty(t, ballot(t, spv_get(t, value, 0))));
}

static scalar has_lane(translator *t, scalar mask, scalar lane) {
    scalar bit = binary(t, "and.b64", binary(t, "shr.u64", mask, lane), constant_of(AS_U64, 1));
    return inverted(t, is_empty(t, bit));
}

/* The bits of a ballot that stand for lanes. */
static scalar mask_at(translator *t, spirv_instruction at, uint32_t word) {
    spv_value words = spv_operand(t, at, word);
    scalar halves[2] = {spv_get(t, words, 0), spv_get(t, words, 1)};
    int64_t width = t->target->subgroup_size;
    if (width < 32)
        halves[0] = binary(t, "and.b32", halves[0], word_of((1U << width) - 1));
    return spv_joined(t, halves, width == 64 ? 2 : 1, 64);
}

static scalar count_votes(translator *t, spirv_instruction at) {
    scalar mask = mask_at(t, at, 5);
    if (spirv_word(at, 4) != SpvGroupOperationReduce) {
        uint64_t left_out = UINT64_MAX << (spirv_word(at, 4) == SpvGroupOperationInclusiveScan);
        scalar later = binary(t, "shl.b64", constant_of(AS_U64, left_out), lane_id(t));
        mask = binary(t, "and.b64", mask, COMPUTE(t, AS_U64, "not.b64", later));
    }
    return COMPUTE(t, AS_U32, "popc.b64", mask);
}

static scalar read_ballot(translator *t, spirv_instruction at) {
    if (spirv_op(at) == SpvOpGroupNonUniformBallotBitCount)
        return count_votes(t, at);
    scalar mask = mask_at(t, at, 4);
    switch (spirv_op(at)) {
    case SpvOpGroupNonUniformInverseBallot: return has_lane(t, mask, lane_id(t));
    case SpvOpGroupNonUniformBallotBitExtract:
        return has_lane(t, mask, spv_resized(t, scalar_at(t, at, 5), 32, false));
    case SpvOpGroupNonUniformBallotFindLSB: return lowest_lane(t, mask);
    default: return COMPUTE(t, AS_U32, "bfind.u64", mask);
    }
}

/* The lane at `place` in this lane's cluster of `size`. */
static scalar in_cluster(translator *t, scalar lane, scalar place, uint64_t size) {
    scalar first = binary(t, "and.b32", lane, word_of(-size));
    return binary(t, "or.b32", first, binary(t, "and.b32", place, word_of(size - 1)));
}

static scalar source_lane(translator *t, uint32_t op, spirv_instruction at, uint32_t word) {
    if (op == SpvOpGroupNonUniformBroadcastFirst)
        return first_lane(t);
    scalar given = spv_resized(t, scalar_at(t, at, word), 32, false), lane = lane_id(t);
    switch (op) {
    case SpvOpGroupNonUniformShuffleXor: return binary(t, "xor.b32", lane, given);
    case SpvOpGroupNonUniformShuffleUp: return binary(t, "sub.s32", lane, given);
    case SpvOpGroupNonUniformShuffleDown: return binary(t, "add.s32", lane, given);
    case SpvOpGroupNonUniformQuadBroadcast: return in_cluster(t, lane, given, 4);
    case SpvOpGroupNonUniformQuadSwap:
        return binary(t, "xor.b32", lane, word_of(spv_known(t, at, word) + 1));
    case SpvOpGroupNonUniformRotateKHR: {
        uint64_t size = word + 1 < spirv_length(at) ? spv_known(t, at, word + 1)
                                                    : (uint64_t)t->target->subgroup_size;
        return in_cluster(t, lane, binary(t, "add.s32", lane, given), size);
    }
    default: return given;
    }
}

static void shuffle(translator *t, uint32_t op, spirv_instruction at, uint32_t word) {
    spv_value value = spv_operand(t, at, word);
    scalar lane = source_lane(t, op, at, word + 1);
    spv_value result = spv_result(t, at);
    for (uint64_t i = 0; i < value.type->scalars && spv_spend(t, 1); i++)
        spv_set(t, result, i, spv_shuffled(t, value.scalars[i], lane));
}

/* From OpGroupNonUniformIAdd on, with the first letter of the type that each works in. */
static const char *const SUMS[] = {"add.u", "add.f", "mul.u", "mul.f", "min.s", "min.u",
                                   "min.f", "max.s", "max.u", "max.f", "and.u", "or.u",
                                   "xor.u", "and.u", "or.u",  "xor.u"};

static scalar sum_of(translator *t, uint32_t op, const char *pattern, scalar value) {
    bool with_sign = op == SpvOpGroupNonUniformSMin || op == SpvOpGroupNonUniformSMax;
    unsigned bits = bits_of(value.type);
    scalar wide = value.type == AS_BOOL ? spv_choose(t, value, word_of(1), word_of(0))
                  : is_real(value.type) ? spv_wide_real(t, value)
                                        : spv_wide_integer(t, value, with_sign);
    scalar sum = COMPUTE(t, wide.type, pattern, wide);
    if (value.type == AS_BOOL)
        return holds(t, "setp.ne.u32", sum, word_of(0));
    if (with_sign && bits < 32) { /* the first lane of an exclusive scan has a wide type's limit */
        sum = binary(t, "min.s32", sum, word_of((1U << (bits - 1)) - 1));
        sum = binary(t, "max.s32", sum, word_of(-(1U << (bits - 1))));
    }
    return spv_narrowed(t, sum, value.type);
}

static void combine(translator *t, spirv_instruction at) {
    const char *operation = SUMS[spirv_op(at) - SpvOpGroupNonUniformIAdd], *pattern = "";
    uint32_t kind = spirv_word(at, 4);
    uint64_t cluster = kind == SpvGroupOperationClusteredReduce ? spv_known(t, at, 6) : 0;
    bool is_defined = cluster <= (uint64_t)t->target->subgroup_size;
    if (kind == SpvGroupOperationReduce || kind == SpvGroupOperationClusteredReduce)
        pattern = arena_format(&t->pool, "sim.reduce.%s# $, $, %u", operation, (unsigned)cluster);
    else if (kind == SpvGroupOperationInclusiveScan || kind == SpvGroupOperationExclusiveScan)
        pattern =
            arena_format(&t->pool, "sim.scan%s.%s#",
                         kind == SpvGroupOperationExclusiveScan ? "_exclusive" : "", operation);
    else
        spv_lacks(t, "partitioned subgroup operations");
    spv_value value = spv_operand(t, at, 5), result = spv_result(t, at);
    for (uint64_t i = 0; i < value.type->scalars && spv_spend(t, 1); i++)
        spv_set(t, result, i,
                is_defined ? sum_of(t, spirv_op(at), pattern, value.scalars[i])
                           : spv_unset(t, value.scalars[i].type,
                                       "the sum of a cluster that is wider than its subgroup"));
}

/* The instructions of the older extensions have no scope, and are otherwise the same. */
static uint32_t newer_form(uint32_t op) {
    switch (op) {
    case SpvOpSubgroupBallotKHR: return SpvOpGroupNonUniformBallot;
    case SpvOpSubgroupFirstInvocationKHR: return SpvOpGroupNonUniformBroadcastFirst;
    case SpvOpSubgroupAllKHR: return SpvOpGroupNonUniformAll;
    case SpvOpSubgroupAnyKHR: return SpvOpGroupNonUniformAny;
    case SpvOpSubgroupAllEqualKHR: return SpvOpGroupNonUniformAllEqual;
    case SpvOpSubgroupReadInvocationKHR: return SpvOpGroupNonUniformBroadcast;
    default: return op;
    }
}

bool spv_subgroup_instruction(translator *t, spirv_instruction at) {
    uint32_t op = newer_form(spirv_op(at)), word = op == spirv_op(at) ? 4 : 3;
    if ((op < SpvOpGroupNonUniformElect || op > SpvOpGroupNonUniformQuadSwap) &&
        op != SpvOpGroupNonUniformRotateKHR)
        return false;
    if (op == SpvOpGroupNonUniformElect) {
        scalar first = first_lane(t);
        spv_set(t, spv_result(t, at), 0, holds(t, "setp.eq.u32", lane_id(t), first));
    } else if (op <= SpvOpGroupNonUniformAllEqual) {
        scalar outcome = vote(t, op, spv_operand(t, at, word));
        spv_set(t, spv_result(t, at), 0, outcome);
    } else if (op == SpvOpGroupNonUniformBallot) {
        scalar mask = ballot(t, scalar_at(t, at, word));
        spv_value result = spv_result(t, at);
        for (unsigned i = 0; i < 2; i++)
            spv_set(t, result, i, spv_bit_field(t, mask, 32 * i, 32));
    } else if (op >= SpvOpGroupNonUniformInverseBallot && op <= SpvOpGroupNonUniformBallotFindMSB) {
        scalar outcome = read_ballot(t, at);
        spv_set(t, spv_result(t, at), 0, outcome);
    } else if (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor) {
        combine(t, at);
    } else {
        shuffle(t, op, at, word);
    }
    return true;
}
