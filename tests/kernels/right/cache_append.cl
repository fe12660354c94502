/* tlbench
op: ../ops/cache_append.c
args: new_rows, cache, tokens, width, used, spare
global: (tokens + spare) * width
local: 64
*/
// Writes the new rows, and nothing else.
kernel void append(global const float *new_rows, global float *cache, int tokens, int width,
                   int used, int spare) {
    int i = get_global_id(0), at = i - used * width;
    if (at >= 0 && at < tokens * width)
        cache[i] = new_rows[at];
}
