/* tlbench
op: sum_squares
dtype: [f32, f16, bf16, f64]
args: x, y, i64(n)
*/
#include "kernels/shared/cpu/rows.h"

/* Runs of a fixed length make the result the same for any number of threads. */
enum { RUN = 1 << 14 };

typedef struct {
    tensor x;
    int64_t n;
    double *totals;
} job;

static void sum_runs(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const job *j = context;
    for (int64_t run = first; run < end; run++) {
        tensor x = tensor_from(j->x, run * RUN);
        int64_t count = min_i64(RUN, j->n - run * RUN);
        j->totals[run] = x.dtype == TLBENCH_DTYPE_F64
                             ? dot_f64((const double *)x.data, (const double *)x.data, count)
                             : dot(x, x, count);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t n = arg_int(call, 2), runs = ceil_div(n, RUN);
    job j = {arg_tensor(call, 0), n, calloc((size_t)runs, sizeof(double))};
    if (!j.totals)
        return 1;
    int status =
        run_tasks(call, (tasks){.count = runs, .item_cost = RUN, .body = sum_runs, .context = &j});
    store_total(arg_tensor(call, 1), j.totals, runs);
    free(j.totals);
    return status;
}
