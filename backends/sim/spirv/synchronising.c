/* Barriers, fences and atomics. */
#include "backends/sim/spirv/scalars.h"

enum {
    ACQUIRES = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask |
               SpvMemorySemanticsSequentiallyConsistentMask,
    RELEASES = SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask |
               SpvMemorySemanticsSequentiallyConsistentMask,
    GLOBAL_MEMORY =
        SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask,
};

static void write_plain(translator *t, const char *instruction) {
    code_add(&t->code, STEP_EFFECT, instruction, 0, NULL, 0);
}

/* NULL for none. */
static const char *ordered_space(uint64_t semantics) {
    bool shared = semantics & SpvMemorySemanticsWorkgroupMemoryMask;
    bool global = semantics & GLOBAL_MEMORY;
    return shared && global ? "all" : shared ? "shared" : global ? "global" : NULL;
}

static bool is_within_subgroup(uint64_t scope) {
    return scope == SpvScopeSubgroup || scope == SpvScopeInvocation;
}

static const char *scope_name(uint64_t scope) {
    return reaches_other_groups(scope) ? "gpu" : "cta";
}

/* Lanes that execute a subgroup's fence together are ordered by it on every device. A wider one
 * that only acquires needs no instruction, for whoever reads a signal learns what it tells. */
static void fence(translator *t, uint64_t scope, uint64_t semantics) {
    const char *space = ordered_space(semantics);
    bool only_acquires = semantics & ACQUIRES && !(semantics & RELEASES);
    if (space && scope == SpvScopeSubgroup)
        write_plain(t, "sim.subgroup_barrier");
    else if (space && scope != SpvScopeInvocation && !only_acquires)
        write_plain(t, arena_format(&t->pool, "sim.fence.%s.%s", space, scope_name(scope)));
    if (!(semantics & GLOBAL_MEMORY) || !reaches_other_groups(scope))
        return;
    if (semantics & SpvMemorySemanticsMakeAvailableMask)
        write_plain(t, "sim.make.available");
    if (semantics & SpvMemorySemanticsMakeVisibleMask)
        write_plain(t, "sim.make.visible");
}

static void control_barrier(translator *t, spirv_instruction at) {
    uint64_t meeting = spv_known(t, at, 1), scope = spv_known(t, at, 2);
    uint64_t semantics = spv_known(t, at, 3);
    const char *space = is_within_subgroup(scope) ? NULL : ordered_space(semantics);
    bool reaches_further = space && scope != meeting;
    if (reaches_further)
        fence(t, scope, semantics);
    if (meeting == SpvScopeSubgroup)
        write_plain(t, "sim.subgroup_barrier");
    else if (meeting == SpvScopeWorkgroup)
        write_plain(t, arena_format(&t->pool, "sim.barrier.%s", space ? space : "none"));
    else
        spv_lacks(t, "barriers with SPIR-V's execution scope %u", (unsigned)meeting);
    if (reaches_further)
        fence(t, scope, semantics);
}

typedef struct {
    const char *qualifiers; /* order, scope and space */
    scalar address;
    scalar_type type;
} atomic_place;

static scalar access_value(translator *t, const atomic_place *place, const char *pattern,
                           const scalar *sources, size_t count) {
    scalar operands[MOST_OPERANDS] = {code_register(&t->code, place->type), place->address};
    for (size_t i = 0; i < count; i++)
        operands[2 + i] = sources[i];
    code_add(&t->code, STEP_EFFECT, pattern, 1, operands, 2 + count);
    return operands[0];
}

static scalar load(translator *t, const atomic_place *place) {
    return access_value(
        t, place,
        arena_format(&t->pool, "ld%s.u%u $, [$]", place->qualifiers, bits_of(place->type)), NULL,
        0);
}

static scalar modify(translator *t, const atomic_place *place, const char *operation,
                     scalar value) {
    return access_value(t, place,
                        arena_format(&t->pool, "atom%s.%s%u $, [$], $", place->qualifiers,
                                     operation, bits_of(place->type)),
                        &value, 1);
}

/* PTX takes 16 bits only in registers of that size. */
static scalar swap_if_equal(translator *t, const atomic_place *place, scalar expected,
                            scalar value) {
    expected = spv_wide_integer(t, expected, false);
    value = spv_wide_integer(t, value, false);
    if (bits_of(place->type) != 16)
        return access_value(t, place,
                            arena_format(&t->pool, "atom%s.cas.b%u $, [$], $, $", place->qualifiers,
                                         bits_of(place->type)),
                            SCALARS(expected, value));
    EFFECT(t, "cvt.u16.u32 %half0, $", expected);
    EFFECT(t, "cvt.u16.u32 %half1, $", value);
    EFFECT(
        t,
        arena_format(&t->pool, "atom%s.cas.b16 %%half0, [$], %%half0, %%half1", place->qualifiers),
        place->address);
    return fetched(t, place->type, "cvt.u32.u16 $, %half0");
}

/* For the operations on reals that PTX lacks. No `pattern` is an exchange. */
static scalar modify_in_loop(translator *t, const atomic_place *place, const char *pattern,
                             scalar value) {
    uint32_t again = code_label(&t->code);
    code_flow(&t->code, STEP_LABEL, again, value);
    scalar seen = load(t, place);
    if (pattern) {
        scalar old = spv_wide_real(t, seen);
        value = spv_narrowed(t, binary(t, pattern, old, spv_wide_real(t, value)), place->type);
    }
    scalar found = swap_if_equal(t, place, seen, value);
    code_flow(&t->code, STEP_JUMP_IF, again, holds(t, "setp.ne.b#", found, seen));
    return seen;
}

static scalar update(translator *t, spirv_instruction at, const atomic_place *place) {
    uint32_t op = spirv_op(at);
    bool is_narrow = bits_of(place->type) < 32;
    if (op == SpvOpAtomicLoad)
        return load(t, place);
    if (op == SpvOpAtomicIIncrement || op == SpvOpAtomicIDecrement)
        return modify(t, place, "add.u",
                      constant_of(place->type, op == SpvOpAtomicIIncrement ? 1 : UINT64_MAX));
    if (op == SpvOpAtomicCompareExchange || op == SpvOpAtomicCompareExchangeWeak)
        return swap_if_equal(t, place, scalar_at(t, at, 8), scalar_at(t, at, 7));
    scalar value = spv_retyped(t, scalar_at(t, at, 6), place->type);
    switch (op) {
    case SpvOpAtomicExchange:
        return is_narrow ? modify_in_loop(t, place, NULL, value)
                         : modify(t, place, "exch.b", value);
    case SpvOpAtomicIAdd: return modify(t, place, "add.u", value);
    case SpvOpAtomicISub: return modify(t, place, "add.u", COMPUTE(t, value.type, "neg.s#", value));
    case SpvOpAtomicSMin: return modify(t, place, "min.s", value);
    case SpvOpAtomicUMin: return modify(t, place, "min.u", value);
    case SpvOpAtomicSMax: return modify(t, place, "max.s", value);
    case SpvOpAtomicUMax: return modify(t, place, "max.u", value);
    case SpvOpAtomicAnd: return modify(t, place, "and.b", value);
    case SpvOpAtomicOr: return modify(t, place, "or.b", value);
    case SpvOpAtomicXor: return modify(t, place, "xor.b", value);
    case SpvOpAtomicFMinEXT: return modify_in_loop(t, place, "min.f#", value);
    case SpvOpAtomicFMaxEXT: return modify_in_loop(t, place, "max.f#", value);
    default:
        return is_narrow ? modify_in_loop(t, place, "add.rn.f#", value)
                         : modify(t, place, "add.f", value);
    }
}

/* An atomic is relaxed, between the fences that its semantics ask for. */
static void atomic(translator *t, spirv_instruction at) {
    uint32_t first = spirv_op(at) == SpvOpAtomicStore ? 1 : 3;
    spv_pointer pointer = spv_pointer_at(t, at, first);
    uint64_t scope = spv_known(t, at, first + 1), semantics = spv_known(t, at, first + 2);
    scalar_type type = pointer.type->number;
    if (pointer.space != IN_SHARED && pointer.space != IN_GLOBAL)
        spv_lacks(t, "atomics on private variables");
    if (pointer.type->form != FORM_SCALAR || (bits_of(type) < 32 && !is_real(type)))
        spv_lacks(t, "atomics on vectors and on integers of under 32 bits");
    spv_check_indices(t, &pointer);
    atomic_place place = {
        arena_format(&t->pool, ".relaxed.%s.%s", scope_name(scope), space_name(pointer.space)),
        spv_address(t, &pointer), type};
    if (semantics & RELEASES)
        fence(t, scope, semantics);
    if (first == 1) {
        EFFECT(t, arena_format(&t->pool, "st%s.u%u [$], $", place.qualifiers, bits_of(type)),
               place.address, spv_wide_integer(t, scalar_at(t, at, 4), false));
    } else {
        scalar old = update(t, at, &place);
        spv_set(t, spv_result(t, at), 0, old);
    }
    if (semantics & ACQUIRES)
        fence(t, scope, semantics);
}

bool spv_synchronising_instruction(translator *t, spirv_instruction at) {
    uint32_t op = spirv_op(at);
    if (op == SpvOpControlBarrier)
        control_barrier(t, at);
    else if (op == SpvOpMemoryBarrier)
        fence(t, spv_known(t, at, 1), spv_known(t, at, 2));
    else if (is_atomic_op(op))
        atomic(t, at);
    else
        return false;
    return true;
}
