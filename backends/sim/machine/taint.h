/* Undefined bits in a bank's rows: how they arise, spread and come to matter. */
#pragma once

#include "backends/sim/machine/findings.h"

/* Those of `lanes` in which some bit of the operand's rows is undefined, perhaps above the value.
 */
static inline uint32_t maybe_tainted(const bank *b, operand value, uint32_t lanes) {
    return (b->tainted[value.slot] | b->tainted[value.slot + (value.bits > 32)]) & lanes;
}

/* Of one row, as it is held. */
taint taint_held(const bank *b, uint32_t slot, uint64_t lane);
void taint_set(bank *b, uint32_t slot, uint64_t lane, taint value);
/* The low `bits` of one row, as `in` reads them. If they were never written, that is an event. */
taint taint_read(const bank *b, const instruction *in, uint32_t slot, int bits, uint64_t lane);
/* Why any bit of an operand is undefined, or 0. */
origin origin_of(const bank *b, const instruction *in, operand value, uint64_t lane);
/* A read of private memory that was never written. `name` may be NULL. */
origin origin_of_unset(const bank *b, const instruction *in, uint64_t lane, const char *name);
/* The operand must be defined in these lanes, for it has this use. False if that stops it. */
bool require_defined(const bank *b, const instruction *in, operand value, uint32_t lanes,
                     const char *use);

/* Writes defined values. */
void row_write(bank *b, uint32_t slot, const row *values, uint32_t lanes);
/* Writes one lane; all of the value is undefined unless `from` is 0. */
void lane_write(bank *b, operand result, uint64_t lane, uint64_t value, origin from);
void rows_forget(bank *b, uint32_t first, uint32_t count, uint32_t lanes);

/* The undefined bits of a lanewise result. */
typedef struct {
    uint32_t lanes;
    row bits[2], origins;
} result_taint;

/* Before the instruction runs, for lanes in which some source may be tainted; and after it. */
void taint_foresee(const bank *b, const instruction *in, uint32_t lanes, result_taint *out);
void taint_apply(bank *b, const instruction *in, const result_taint *found);
