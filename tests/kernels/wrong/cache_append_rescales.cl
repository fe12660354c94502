/* tlbench
op: ../ops/cache_append.c
args: new_rows, cache, tokens, width, used, spare
global: (tokens + spare) * width
local: 64
*/
// Passes the old rows through a scale and back, which changes their last bit.
// expect: cause=modified cache; reason~that the op leaves alone
kernel void append(global const float *new_rows, global float *cache, int tokens, int width,
                   int used, int spare) {
    int i = get_global_id(0), at = i - used * width;
    if (at >= 0 && at < tokens * width)
        cache[i] = new_rows[at];
    else if (i < (tokens + spare) * width)
        cache[i] = cache[i] * 0.3f / 0.3f;
}
