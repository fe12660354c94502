/* Which accesses race if nothing orders them. One of each pair is a write. */
#pragma once

#include "backends/sim/machine/state.h"

static inline bool is_atomic(access_kind kind) {
    return kind == ACCESS_ATOMIC || kind == ACCESS_GROUP_ATOMIC;
}

static inline bool is_volatile(access_kind kind) {
    return kind == ACCESS_VOLATILE_READ || kind == ACCESS_VOLATILE_WRITE;
}

static inline bool is_signal(access_kind kind) {
    return is_atomic(kind) || kind == ACCESS_STRONG_READ || kind == ACCESS_STRONG_WRITE ||
           kind == ACCESS_VOLATILE_WRITE;
}

static inline bool is_out_of_scope(const program *p, stamp access, uint32_t other_group) {
    if (access.group == other_group ||
        (access.kind != ACCESS_GROUP_ATOMIC && access.kind != ACCESS_STRONG_READ))
        return false;
    const instruction *in = &p->code.items[access.at];
    return has_narrow_scope(in) &&
           (in->scope == SCOPE_GROUP || !share_cluster(p, access.group, other_group));
}

static inline bool conflict(const program *p, stamp a, stamp b) {
    bool are_volatile = is_volatile(a.kind) && is_volatile(b.kind);
    if (are_volatile && p->is_lockstep && a.group == b.group &&
        (a.thread ^ b.thread) < p->subgroup_size)
        return false;
    if (is_out_of_scope(p, a, b.group) || is_out_of_scope(p, b, a.group))
        return true;
    return !is_signal(a.kind) || !is_signal(b.kind) || are_volatile;
}
