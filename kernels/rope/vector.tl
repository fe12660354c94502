/* tlbench
op: rope
dtype: [f32, f16, bf16]
args: x, y, tokens, heads, dim, pos, theta
groups: min(tokens * cdiv(heads * dim * dtype_size / 32, WG), max_groups)
local: WG
define: {WG: 256, MOST_PAIRS: 256}
require: dim * dtype_size % 32 == 0 && dim <= 2 * MOST_PAIRS
align: 16
*/
/* A group takes many heads of one token. It works out each angle once, while sixteen bytes of both
 * halves of a head are on their way to each thread. */
#include "../shared/chunks.inc"

#define FOUR_OF(table, i) float4(table[i], table[i + 1], table[i + 2], table[i + 3])
#define CHUNK_OF(table, i) chunk_of(FOUR_OF(table, i), FOUR_OF(table, i + CHUNK - 4))

kernel void rope(in T x[], out T y[], int tokens, int heads, int dim, int pos, float theta) {
    shared float cosines[MOST_PAIRS];
    shared float sines[MOST_PAIRS];
    int pairs = dim / 2, blocks = cdiv(heads * pairs / CHUNK, WG);
    for (int job = group_id(0); job < tokens * blocks; job += group_count(0)) {
        int token = job / blocks, nth = (job % blocks * WG + local_id(0)) * CHUNK;
        int head = nth / pairs, pair = nth % pairs;
        int at = (token * heads + min(head, heads - 1)) * dim + pair;
        chunk a = LOAD_CHUNK(x, at), b = LOAD_CHUNK(x, at + pairs);
        if (local_id(0) < pairs) {
            float angle = float(pos + token) * pow(theta, -float(local_id(0)) / float(pairs));
            cosines[local_id(0)] = cos(angle);
            sines[local_id(0)] = sin(angle);
        }
        barrier();
        chunk cosine = CHUNK_OF(cosines, pair), sine = CHUNK_OF(sines, pair);
        if (head < heads) {
            STORE_CHUNK(y, at, plus(times(a, cosine), scaled(times(b, sine), -1.0f)));
            STORE_CHUNK(y, at + pairs, plus(times(a, sine), times(b, cosine)));
        }
        barrier();
    }
}
