/* Running a Python reference in a kernel's precision, which shows what honest arithmetic gives. */
#pragma once

#include "harness/judge/study.h"

typedef enum {
    AGREES,
    STRAYS,      /* beyond half of its limit, so another honest kernel may well pass the whole */
    BREAKS_DOWN, /* by more than rounding can explain, as when a step overflows */
} self_agreement;

/* Runs the reference in f32, admits what rounding can explain, and marks what is `shaky`. One that
 * cannot be run so is taken to agree with itself, unless the inputs are so huge that their squares
 * overflow. */
self_agreement narrow_run_in_f32(study *s);
/* Admits what a PyTorch reference gives in the tensors' own types, and allows as much to kernels
 * that round at other places. Unless `trusts`, only what is plausible as rounding error is
 * admitted. */
void narrow_run_in_own_types(study *s, bool trusts);
