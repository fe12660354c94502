/* tlbench
op: ../ops/dropout.py
args: x, y, n, p
global: n
local: 8
*/
// Its random bits are a hash of the index.
kernel void dropout(global const float *x, global float *y, int n, float p) {
    uint i = get_global_id(0), bits = (i + n) * 0x9E3779B9u;
    bits = (bits ^ bits >> 16) * 0x85EBCA6Bu;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35u;
    if (i < n)
        y[i] = (bits >> 8) * 0x1p-24f < p ? 0 : x[i] / (1 - p);
}
