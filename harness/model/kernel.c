#include "harness/model/kernel.h"

kernel_tier kernel_tier_of(const kernel *k) {
    if (k->revision)
        return TIER_EARLIER;
    if (k->baseline)
        return TIER_BASELINE;
    if (language_is_host(k->source.language) && !k->builtin)
        return TIER_LIBRARY;
    return k->source.language == LANGUAGE_PORTABLE ? TIER_PORTABLE : TIER_NATIVE;
}

unsigned kernel_tensors(const kernel *k, tensor_role role) {
    unsigned found = 0;
    for (int i = 0; i < k->op->tensor_count; i++)
        found |= k->buffers[i].role == role ? TENSOR_BIT(i) : 0;
    return found;
}

unsigned kernel_strided_tensors(const kernel *k) {
    unsigned found = 0;
    for (int i = 0; i < k->op->tensor_count; i++)
        found |= k->named_strides[i] ? TENSOR_BIT(i) : 0;
    return found;
}

bool kernel_writes(const kernel *k, int tensor) {
    FOR_EACH_TENSOR (i, k->op->outputs)
        if (k->buffers[i].same_as == tensor)
            return true;
    return false;
}
