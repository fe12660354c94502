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
