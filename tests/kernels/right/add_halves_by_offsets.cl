/* tlbench
op: add
entry: add
global: n / 2
local: 64
require: n % 512 == 0
launch:
  - args: a, b, y, n / 2
  - args: a + n / 2, b + n / 2, y + n / 2, n / 2
*/
// The second launch gets pointers to the middle of each tensor.
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = a[i] + b[i];
}
