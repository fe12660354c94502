/* Running a Python reference in a kernel's precision, which shows what honest arithmetic gives. */
#pragma once

#include "harness/judge/study.h"

/* Admits what the reference gives in f32. False if that is far from what it gives in f64, as when a
 * step overflows, or if the pattern is one on which steps often do and there is no telling. */
bool narrow_run_in_f32(study *s);
/* Admits what a PyTorch reference gives in the tensors' own types, and allows as much to kernels
 * that round at other places. Unless `trusts`, only what is plausible as rounding error is
 * admitted. */
void narrow_run_in_own_types(study *s, bool trusts);
