#include "harness/run/roofline.h"

#include "base/stats.h"

/* Pure reads run a little faster than a copy, and clocks vary. */
static const double IMPOSSIBLE_SHARE = 1.2;

/* Portable and cpu kernels compute half types in f32. Others may use matrix units, and integer
 * ops have instructions whose peak is not measured. */
static double arithmetic_peak(const result *r) {
    const device_peaks *peaks = &r->time.peaks;
    language source = r->k->source.language;
    bool is_scalar = source == LANGUAGE_PORTABLE || r->device->on_cpu;
    if (!DTYPES[r->c->dtype].is_float)
        return 0;
    if (r->c->dtype == DTYPE_F64)
        return peaks->f64;
    return is_scalar || (r->c->dtype == DTYPE_F32 && !r->k->precision) ? peaks->f32 : peaks->matrix;
}

void roofline_apply(result *r) {
    double seconds = stats_summarise(r->time.samples, r->time.count).median / 1e9;
    double bandwidth = r->time.peaks.bandwidth, arithmetic = arithmetic_peak(r);
    double memory_s = bandwidth > 0 ? r->c->bytes / bandwidth : 0;
    double arithmetic_s = arithmetic > 0 ? r->c->flops / arithmetic : 0;
    if (seconds <= 0 || bandwidth <= 0 ||
        (arithmetic <= 0 && r->c->flops >= ARITHMETIC_INTENSITY * r->c->bytes))
        return;
    r->bound = arithmetic_s > memory_s ? "arithmetic" : "memory";
    r->limit_share = MAX(memory_s, arithmetic_s) / seconds;
    /* No limit holds for what a hot cache serves, a pinned input, a transform that saves
     * arithmetic, f64 on matrix units, or the host, whose caches outlast any sweep. */
    bool pinned = false;
    for (int i = 0; i < r->c->op->input_count; i++)
        pinned |= r->k->buffers[i].fill != NULL;
    bool exempt =
        arithmetic_s > memory_s
            ? r->c->dtype == DTYPE_F64 || (r->k->precision && r->k->precision->amplification > 1)
            : !r->time.cold || pinned;
    /* A CPU's peaks are rough: its caches may outlast the sweep, and others may have had its cores.
     */
    r->impossible = r->limit_share > IMPOSSIBLE_SHARE * (r->device->on_cpu ? 5 : 1) && !exempt;
    if (r->impossible)
        result_warn(r,
                    "its time beats the device's measured %s limit: either it skips work on later "
                    "launches, or the limit was measured too low",
                    r->bound);
}
