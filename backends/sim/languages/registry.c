#include "backends/sim/languages/registry.h"

const front_end *const FRONT_ENDS[] = {
    &cuda_front_end,  &ptx_front_end,   &hip_front_end,  &opencl_front_end,
    &spirv_front_end, &metal_front_end, &wgsl_front_end, NULL};

const front_end *front_end_for(language which) {
    const front_end *const *next = FRONT_ENDS;
    while (*next && !((*next)->languages & LANGUAGE_BIT(which)))
        next++;
    return *next;
}
