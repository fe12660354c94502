#include "harness/model/kernel.h"

const char *kernel_tier(const kernel *k) {
    if (k->revision)
        return "earlier";
    if (k->baseline)
        return "baseline";
    if (language_is_host(k->source.language) && !k->builtin)
        return "library";
    return k->source.language == LANGUAGE_PORTABLE ? "portable" : "native";
}
