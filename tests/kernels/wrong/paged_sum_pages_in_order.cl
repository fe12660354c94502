/* tlbench
op: ../ops/paged_sum.py
args: p, cache, table, lens, o, seqs, pages, dim
global: seqs * dim
local: 8
*/
// It takes the pages of a sequence to lie one after the other.
// expect: cause=wrong|nan|overread cache
kernel void paged_sum(global const float *p, global const float *cache, global const int *table,
                      global const int *lens, global float *o, int seqs, int pages, int dim) {
    int s = get_global_id(0) / dim, d = get_global_id(0) % dim;
    if (s >= seqs)
        return;
    float sum = 0;
    for (int t = 0; t < (lens[s] + 3) / 4 * 4; t++) {
        float weight = p[s * pages * 4 + t];
        float value = cache[((table[s * pages] + t / 4) * 4 + t % 4) * dim + d];
        sum += t < lens[s] ? weight * value : 0;
    }
    o[s * dim + d] = sum;
}
