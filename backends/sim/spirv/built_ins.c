/* A thread's place in the launch. */
#include "backends/sim/spirv/scalars.h"

static scalar special(translator *t, const char *name, uint64_t axis) {
    return fetched(t, AS_U32, arena_format(&t->pool, "mov.u32 $, %%%s.%c", name, "xyz"[axis % 3]));
}

static scalar local_id(translator *t, uint64_t axis) {
    return t->shader->local[axis % 3] > 1 ? special(t, "tid", axis) : word_of(0);
}

scalar spv_thread_index(translator *t) {
    const uint32_t *size = t->shader->local;
    scalar index = local_id(t, 0);
    uint32_t stride = size[0];
    for (int axis = 1; axis < 3; stride *= size[axis++])
        if (size[axis] > 1)
            index = COMPUTE(t, AS_U32, "mad.lo.u32", local_id(t, axis), word_of(stride), index);
    return index;
}

static scalar lane_mask(translator *t, SpvBuiltIn which, uint64_t word) {
    uint64_t width = (uint64_t)t->target->subgroup_size;
    if (word >= CEIL_DIV(width, 32))
        return word_of(0);
    bool is_above = which == SpvBuiltInSubgroupGtMask || which == SpvBuiltInSubgroupLeMask;
    uint64_t seed = which == SpvBuiltInSubgroupEqMask ? 1 : UINT64_MAX << is_above;
    scalar mask =
        binary(t, "shl.b64", constant_of(AS_U64, seed), fetched(t, AS_U32, "mov.u32 $, %laneid"));
    if (which == SpvBuiltInSubgroupLeMask || which == SpvBuiltInSubgroupLtMask)
        mask = COMPUTE(t, AS_U64, "not.b64", mask);
    if (width < 32)
        mask = binary(t, "and.b64", mask, constant_of(AS_U64, (1U << width) - 1));
    return spv_bit_field(t, mask, 32 * (unsigned)word, 32);
}

static scalar component(translator *t, SpvBuiltIn which, uint64_t i) {
    const uint32_t *size = t->shader->local;
    uint32_t width = (uint32_t)t->target->subgroup_size;
    switch (which) {
    case SpvBuiltInNumWorkgroups: return special(t, "nctaid", i);
    case SpvBuiltInWorkgroupSize: return word_of(size[i % 3]);
    case SpvBuiltInWorkgroupId: return special(t, "ctaid", i);
    case SpvBuiltInLocalInvocationId: return local_id(t, i);
    case SpvBuiltInGlobalInvocationId: {
        scalar group = special(t, "ctaid", i);
        return COMPUTE(t, AS_U32, "mad.lo.u32", group, word_of(size[i % 3]), local_id(t, i));
    }
    case SpvBuiltInLocalInvocationIndex: return spv_thread_index(t);
    case SpvBuiltInSubgroupSize: return word_of(width);
    case SpvBuiltInNumSubgroups: return word_of(CEIL_DIV(size[0] * size[1] * size[2], width));
    case SpvBuiltInSubgroupId:
        return binary(t, "shr.u32", spv_thread_index(t), word_of(__builtin_ctz(width)));
    case SpvBuiltInSubgroupLocalInvocationId: return fetched(t, AS_U32, "mov.u32 $, %laneid");
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask: return lane_mask(t, which, i);
    case SpvBuiltInDeviceIndex: return word_of(0);
    default: spv_lacks(t, "SPIR-V's built-in variable %u", which); return word_of(0);
    }
}

spv_value spv_built_in(translator *t, SpvBuiltIn which, const spv_type *type) {
    spv_value value = spv_new_value(t, type);
    for (uint64_t i = 0; i < value.type->scalars && spv_spend(t, 1); i++)
        spv_set(t, value, i, component(t, which, i));
    return value;
}
