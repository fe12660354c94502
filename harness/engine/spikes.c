#include "harness/engine/spikes.h"

#include "base/stats.h"

enum { RECURRING = 3, LEAST_LAUNCHES = 16, LONGEST_CALM = 32 };
static const double SPIKE_RATIO = 3, LEAST_EXCESS_NS = 20e3;

spikes spikes_find(const timing *t, const double *own_ns) {
    double usual_ns = stats_summarise(t->samples, t->count).median, excess_ns[MOST_SAMPLES];
    size_t count = 0, first = 0, last = 0;
    for (size_t i = 0; i < t->count; i++) {
        if (own_ns[i] <= SPIKE_RATIO * usual_ns ||
            (own_ns[i] - usual_ns) * (double)t->launches < LEAST_EXCESS_NS)
            continue;
        first = count ? first : i;
        last = i;
        excess_ns[count++] = own_ns[i] - usual_ns;
    }
    spikes found = {.count = count, .calm_since = t->count - 1 - last};
    if (count >= RECURRING) /* by their period, which does not depend on where sampling stopped */
        found.share_ns =
            stats_summarise(excess_ns, count).median * (double)(count - 1) / (double)(last - first);
    return found;
}

bool spikes_are_undecided(spikes found, const timing *t) {
    return found.count ? found.count < RECURRING && found.calm_since < LONGEST_CALM
                       : (int64_t)t->count * t->launches < LEAST_LAUNCHES;
}
