#include "harness/worker/spikes.h"

#include "base/memory.h"
#include "base/stats.h"

#include <math.h>
#include <stdlib.h>

enum { RECURRING = 4, LONGEST_CALM = 64 };
static const double SPIKE_RATIO = 1.5, LEAST_SHARE = 0.1;

spikes spikes_find(const double *ns, const double *waited_ns, size_t count) {
    double usual_ns = stats_summarise(ns, count).median;
    double *excess_ns = xcalloc(count, sizeof(double));
    size_t first = 0, last = 0;
    bool is_slow = false;
    spikes found = {0};
    for (size_t i = 0; i < count; i++) {
        double own_ns = ns[i] - fabs(waited_ns[i]); /* it is negative where a thread has ended */
        bool follows_one = is_slow;                 /* a slow stretch is a disturbed device */
        is_slow = own_ns > SPIKE_RATIO * usual_ns;
        if (!is_slow || follows_one)
            continue;
        first = found.count ? first : i;
        last = i;
        excess_ns[found.count++] = own_ns - usual_ns;
    }
    found.calm_since = count - 1 - last;
    if (found.count >= RECURRING) { /* by their period, which does not depend on where it ended */
        double period = (double)(last - first) / (double)(found.count - 1);
        double share_ns = stats_summarise(excess_ns, found.count).median / period;
        found.share_ns = share_ns > LEAST_SHARE * usual_ns ? share_ns : 0;
    }
    free(excess_ns);
    return found;
}

bool spikes_are_undecided(spikes found) {
    return found.count && found.count < RECURRING && found.calm_since < LONGEST_CALM;
}
