/* tlbench
op: rope
dtype: [f32, f16, bf16]
args: x, y, tokens, heads, dim, pos, theta, interleaved
groups: min(cdiv(tokens * heads * dim / 2, 256), max_groups)
local: 256
*/
/* One thread for each pair. */
#include "../shared/grid.inc"

kernel void rope(in T x[], out T y[], int tokens, int heads, int dim, int pos, float theta,
                 int interleaved) {
    int pairs = dim / 2, apart = interleaved != 0 ? 1 : pairs;
    GRID_LOOP(i, tokens * heads * pairs) {
        int pair = i % pairs, row = i / pairs;
        float angle = float(pos + row / heads) * pow(theta, -float(pair) / float(pairs));
        int at = row * dim + (interleaved != 0 ? 2 * pair : pair);
        float a = load(x, at), b = load(x, at + apart), cosine = cos(angle), sine = sin(angle);
        store(y, at, a * cosine - b * sine);
        store(y, at + apart, a * sine + b * cosine);
    }
}
