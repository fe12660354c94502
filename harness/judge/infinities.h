/* A masked input may make a reference infinite or NaN in places. What it then derives from those
 * places can be finite and yet mean nothing, as a NaN that is cast to an integer does. */
#pragma once

#include "harness/judge/study.h"

/* Runs the reference with very low finite inputs in place of the masks. Opens each element that is
 * not the limit of those, and so comes last in a study.
 *
 * An output that only drops masks or passes them on has one right answer. One that computes with
 * them, as a sum or a norm does, has not: a compensated sum, a scan that subtracts and a tile that
 * is padded with zeros all make NaN of an infinite term. Its rows that a mask reaches get
 * `may_be_nan`. A maximum or a log-sum-exp of a whole row of masks only passes one on. */
void infinities_study(study *s);
