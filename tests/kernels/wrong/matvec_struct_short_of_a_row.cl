/* tlbench
op: matvec
args: a, x, y, struct(bool(1), int2(m - 1, k), 1.0)
global: m
local: 64
require: k <= 4096
*/
// The header puts too small a size into the struct.
// expect: cause=unwritten
typedef struct {
    uchar enabled;
    int2 sizes;
    float alpha;
} settings;

kernel void matvec(global const float *a, global const float *x, global float *y, settings s) {
    int row = get_global_id(0), k = s.sizes.y;
    if (row >= s.sizes.x || !s.enabled)
        return;
    float total = 0;
    for (int i = 0; i < k; i++)
        total += a[row * k + i] * x[i];
    y[row] = s.alpha * total;
}
