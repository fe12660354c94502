/* tlbench
op: add
args: a, b, y, n
*/
/* For scripts/gate-benchmark, which rewrites PASSES: the work is in proportion to it. */
#include <tlbench.h>

#define PASSES 20

int add_in_passes(const tlbench_call *call) {
    const float *a = call->args[0].pointer, *b = call->args[1].pointer;
    volatile float *y = call->args[2].pointer;
    for (int pass = 0; pass < PASSES; pass++)
        for (long i = 0; i < call->args[3].integer; i++)
            y[i] = a[i] + b[i];
    return 0;
}
