/* tlbench
op: kv_append
types: {k: f8e4m3, v: f8e4m3}
args: new_k, new_v, slots, k, v, tokens, kv_heads * dim, k_scale
global: tokens * kv_heads * dim
local: 64
*/
// What is too large for the cache becomes NaN, as in a conversion that does not saturate.
// expect: cause=nan|wrong; pattern=large|outliers
kernel void append(in T new_k[], in T new_v[], in int slots[], inout f8e4m3 k[], inout f8e4m3 v[],
                   int tokens, int width, float k_scale) {
    int i = global_id(0), slot = i < tokens * width ? load(slots, i / width) : -1;
    if (slot < 0)
        return;
    float key = load(new_k, i) / k_scale;
    store(k, slot * width + i % width, fabs(key) > 464.0f ? NAN : key);
    store(v, slot * width + i % width, load(new_v, i));
}
