/* tlbench
op: add
args: a, b, y, n
groups: n / 2048
local: 128
require: n % 2048 == 0
define: {SLOW: 1}
*/
// finds uncoalesced at --set n=4096
#include <metal_stdlib>
kernel void add(device const float *a, device const float *b, device float *y, constant int &n,
                uint id [[thread_position_in_grid]]) {
    for (int k = 0; k < 16; k++) {
        int i = SLOW ? id * 16 + k : k * (n / 16) + id;
        y[i] = a[i] + b[i]; // planted
    }
}
