/* tlbench
op: rope
dtype: [f32, f16, bf16]
args: x, y, tokens, heads, dim, pos, theta, interleaved
groups: min(cdiv(tokens * cdiv(heads, HEADS) * dim / 2, 256), max_groups)
local: 256
define: {HEADS: 8}
*/
/* A thread turns one pair in several heads, which share the power, the sine and the cosine. */
#include "../shared/grid.inc"

kernel void rope(in T x[], out T y[], int tokens, int heads, int dim, int pos, float theta,
                 int interleaved) {
    int pairs = dim / 2, apart = interleaved != 0 ? 1 : pairs;
    int bundles = cdiv(heads, HEADS);
    GRID_LOOP(i, tokens * bundles * pairs) {
        int pair = i % pairs, token = i / pairs / bundles, head = i / pairs % bundles * HEADS;
        int first = (token * heads + head) * dim + (interleaved != 0 ? 2 * pair : pair);
        float a[HEADS], b[HEADS];
        unroll for (int h = 0; h < HEADS; h++) {
            int at = first + min(h, heads - head - 1) * dim;
            a[h] = load(x, at);
            b[h] = load(x, at + apart);
        }
        float angle = float(pos + token) * pow(theta, -float(pair) / float(pairs));
        float cosine = cos(angle), sine = sin(angle);
        unroll for (int h = 0; h < HEADS; h++) {
            if (head + h < heads) {
                store(y, first + h * dim, a[h] * cosine - b[h] * sine);
                store(y, first + h * dim + apart, a[h] * sine + b[h] * cosine);
            }
        }
    }
}
