#include "harness/engine/settings.h"

#include "harness/model/tolerance.h"

bool settings_concern(const run_settings *settings, const kernel *k) {
    const kernel_list *named = &settings->named.kernels;
    bool found = !k->builtin || !named->count;
    for (size_t i = 0; i < named->count; i++)
        found |= named->items[i] == k || named->items[i] == k->origin;
    return found;
}

bool settings_gate(const run_settings *settings, const kernel *k, const test_case *c) {
    return settings->strict || !pattern_is_advisory(c, k->precision) ||
           (c->source == CASE_WRITTEN && settings_concern(settings, k));
}
