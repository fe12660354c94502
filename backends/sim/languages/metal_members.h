/* Member functions that name the address space of their object, as in `float get() const device`.
 */
#pragma once

#include "backends/sim/languages/metal_outline.h"

/* C++ has one `this` for all spaces. So this takes the qualifiers out, and blanks the tokens of a
 * member that repeats another for a second space. If the two do different things, the first
 * becomes an error that names them as what the simulator lacks. */
void metal_merge_members(metal_outline *outline);
