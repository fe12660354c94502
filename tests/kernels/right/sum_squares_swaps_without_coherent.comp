/* tlbench
op: sum_squares
zero: y
args: x, y, n
groups: 4
backend: sim
*/
// Atomics need no `coherent`, and a stale first guess only costs a round of the loop.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { uint y; };
layout(push_constant) uniform Sizes { uint n; };
shared float sums[64];

void main() {
    uint t = gl_LocalInvocationID.x;
    float sum = 0;
    for (uint i = gl_GlobalInvocationID.x; i < n; i += 4 * 64)
        sum += x[i] * x[i];
    sums[t] = sum;
    barrier();
    if (t != 0)
        return;
    for (uint other = 1; other < 64; other++)
        sum += sums[other];
    uint found = y, guess;
    do {
        guess = found;
        found = atomicCompSwap(y, guess, floatBitsToUint(uintBitsToFloat(guess) + sum));
    } while (found != guess);
}
