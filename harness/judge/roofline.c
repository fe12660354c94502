#include "harness/judge/roofline.h"

#include "base/stats.h"
#include "harness/model/case_files.h"
#include "harness/model/case_strides.h"
#include "harness/model/run.h"

/* Pure reads run a little faster than a copy, and clocks vary. A CPU's peaks are rough: its caches
 * may outlast the sweep, and it may have wider vectors than the probes use. */
static const double MOST_SHARE = 1.2, MOST_CPU_SHARE = 6;
/* What a processor's matrix unit for half types does, against its f32 peak. */
static const double CPU_MATRIX_GAIN = 16;

static double seconds_of(const result *r) {
    return stats_summarise(r->time.samples, r->time.count).median / 1e9;
}

/* Matrix units multiply floats of 8 bits twice as fast as halves, and those of 4 bits four times.
 */
static double matrix_peak(const test_case *c, const device_peaks *peaks) {
    int narrowest = 16, next = 16;
    FOR_EACH_TENSOR (i, c->op->inputs) {
        const dtype_info *type = &DTYPES[c->tensors[i].dtype];
        int bits = type->is_float ? (int)type->bits : 16;
        next = MIN(next, MAX(narrowest, bits));
        narrowest = MIN(narrowest, bits);
    }
    return peaks->matrix * 16 / next;
}

/* Without tiles, portable and cpu kernels compute half types in f32. Others may use matrix units,
 * and integer ops have instructions whose peak is not measured. */
static double arithmetic_peak(const result *r) {
    const device_peaks *peaks = &r->time.peaks;
    language source = r->k->source.language;
    bool is_scalar = (source == LANGUAGE_PORTABLE && !r->has_hardware_tiles) || r->device->on_cpu;
    if (!DTYPES[r->c->dtype].is_float)
        return 0;
    if (r->c->dtype == DTYPE_F64)
        return peaks->f64;
    bool is_narrowed = r->k->precision && r->k->precision->roundoff > 0;
    return is_scalar || (r->c->dtype == DTYPE_F32 && !is_narrowed) ? peaks->f32
                                                                   : matrix_peak(r->c, peaks);
}

/* Whether the case's `flops` and `bytes` bind every kernel. A user's op may overstate them, and
 * zeros, masks, and pinned or broadcast inputs let a right kernel leave work out. */
static bool is_work_certain(const result *r) {
    bool pinned = false;
    FOR_EACH_TENSOR (i, r->c->op->inputs)
        pinned |= r->k->buffers[i].fill != NULL || case_distinct_share(r->c, i) < 1;
    return !r->c->op->own && !pinned && !case_has_files(r->c) &&
           OP_PLAIN_PATTERNS >> r->c->pattern & 1;
}

/* 0 where nothing is known to bind: integers, f64 on matrix units, and transforms that save
 * arithmetic. A kernel can split f32 into halves for the matrix units. */
static double fastest_arithmetic(const result *r, const device_peaks *peaks) {
    const dtype_info *type = &DTYPES[r->c->dtype];
    if (!type->is_float || r->c->dtype == DTYPE_F64 ||
        (r->k->precision && r->k->precision->amplification > 1))
        return 0;
    if (!r->device->on_cpu)
        return matrix_peak(r->c, peaks);
    return peaks->f32 * (r->c->dtype != DTYPE_F32 || r->k->precision ? CPU_MATRIX_GAIN : 1);
}

/* Not of tensors that are updated or added to, where most may stay as it is. */
static double written_bytes(const result *r) {
    double bytes = 0;
    FOR_EACH_TENSOR (i, kernel_tensors(r->k, ROLE_WRITTEN))
        bytes += (double)r->c->tensors[i].bytes;
    return bytes;
}

const char *roofline_find_beaten(const result *r, const device_peaks *peaks) {
    bool certain = is_work_certain(r);
    double seconds = seconds_of(r) * (r->device->on_cpu ? MOST_CPU_SHARE : MOST_SHARE);
    double arithmetic = fastest_arithmetic(r, peaks);
    /* Outputs must be written whatever the op, though a batch's last ones may stay in the cache. */
    double kept_bytes = fmax((double)r->device->cache, 256e6) / (double)r->time.launches;
    double bytes = certain ? r->work.bytes : written_bytes(r) - kept_bytes;
    if (r->time.cold && peaks->bandwidth > 0 && bytes > peaks->bandwidth * seconds)
        return "memory";
    return certain && arithmetic > 0 && r->work.flops > arithmetic * seconds ? "arithmetic" : NULL;
}

void roofline_apply(result *r) {
    double seconds = seconds_of(r);
    double bandwidth = r->time.peaks.bandwidth, arithmetic = arithmetic_peak(r);
    double memory_s = bandwidth > 0 ? r->work.bytes / bandwidth : 0;
    double arithmetic_s = arithmetic > 0 ? r->work.flops / arithmetic : 0;
    if (seconds <= 0 || bandwidth <= 0 ||
        (arithmetic <= 0 && r->work.flops >= ARITHMETIC_INTENSITY * r->work.bytes))
        return;
    r->bound = arithmetic_s > memory_s ? BOUND_ARITHMETIC : BOUND_MEMORY;
    r->limit_share = MAX(memory_s, arithmetic_s) / seconds;
    r->impossible = r->k->builtin && roofline_find_beaten(r, &r->time.peaks);
    if (r->impossible)
        result_warn(r, "its time beats the device's %s limit, which was likely measured too low",
                    BOUND_NAMES[r->bound]);
}
