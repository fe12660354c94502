#include "harness/analysis/gap.h"

#include "harness/analysis/ratio.h"

#include <math.h>

void gap_add(speed_gap *gap, const stored_result *own, const stored_result *other) {
    if (!own || !other)
        return;
    time_ratio ratio = ratio_interleaved(other, own);
    gap->least = gap->cases ? fmin(gap->least, ratio.value) : ratio.value;
    gap->most = fmax(gap->most, ratio.value);
    gap->log_ratios += log(ratio.value);
    gap->log_margins += log(ratio.high / ratio.value);
    gap->cases++;
}

double gap_ratio(const speed_gap *gap) {
    return gap->cases ? exp(gap->log_ratios / (double)gap->cases) : NAN;
}

/* What disturbs one case of a run may disturb them all, so more cases do not narrow the margin. */
bool gap_is_decided(const speed_gap *gap) {
    return fabs(gap->log_ratios) > gap->log_margins;
}
