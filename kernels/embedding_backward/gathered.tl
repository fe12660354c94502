/* tlbench
op: embedding_backward
dtype: [f32, f16, bf16]
define: {FEW: 16, ALIGNED: dim * dtype_size % 16 == 0}
let:
  chunks: cdiv(dim * dtype_size, 16)
  most_frequent: min(vocab, tokens / (FEW + 1))
scratch:
  counts: "i32[vocab + 1]"
  members: "i32[vocab, FEW]"
  frequent: "i32[most_frequent + 1]"
zero: counts
require: vocab * FEW < 2e9
align: 16
local: 256
launch:
  - entry: list_tokens
    args: ids, counts, members, frequent, tokens, vocab, padding_idx
    groups: min(cdiv(tokens, 256), max_groups)
  - entry: sum_frequent
    args: dy, ids, counts, frequent, dtable, tokens, vocab, dim
    groups: min(most_frequent * cdiv(chunks, 16), 8 * compute_units)
  - entry: sum_rare
    args: dy, counts, members, dtable, vocab, dim
    groups: min(cdiv(vocab * chunks, 256), max_groups)
*/
/* Each row of the table gathers its tokens, so it is written once, and its sum has the same order
 * in every launch. An id with at most FEW tokens has a list of them. Whole groups search for those
 * of the others. */
#include "../shared/chunks.inc"
#include "../shared/grid.inc"

/* counts[vocab] counts the frequent ids. */
kernel void list_tokens(in int ids[], inout int counts[], out int members[], out int frequent[],
                        int tokens, int vocab, int padding_idx) {
    GRID_LOOP(token, tokens) {
        int id = load(ids, token);
        if (id == padding_idx)
            continue;
        int place = atomic_add(counts, id, 1);
        if (place < FEW) {
            store(members, id * FEW + place, token);
        } else if (place == FEW) {
            int nth = atomic_add(counts, vocab, 1);
            store(frequent, nth, id);
        }
    }
}

/* One thread for each chunk of the table. A list is in any order, so it picks the least token that
 * is left. */
kernel void sum_rare(in T dy[], in int counts[], in int members[], out T dtable[], int vocab,
                     int dim) {
    int chunks = cdiv(dim, CHUNK);
    GRID_LOOP(nth, vocab * chunks) {
        int id = nth / chunks, col = nth % chunks * CHUNK, count = load(counts, id), token = -1;
        if (count > FEW)
            continue;
        chunk sum = all_of(0.0f);
        for (int turn = 0; turn < count; turn++) {
            int next = 0x7FFFFFFF;
            for (int i = 0; i < count; i++) {
                int member = load(members, id * FEW + i);
                next = member > token ? min(next, member) : next;
            }
            token = next;
            sum = plus(sum, LOAD_IN_ROW(dy, token * dim, col, dim, 0.0f));
        }
        STORE_IN_ROW(dtable, id * dim, col, dim, sum)
    }
}

int lowest_bit(uint bits) { return int(float_bits(float(bits & (0u - bits))) >> 23) - 127; }

/* A group takes 16 chunks of a row. Each thread marks which of 32 tokens have the id, and then the
 * 16 teams of 16 threads divide the marks. */
kernel void sum_frequent(in T dy[], in int ids[], in int counts[], in int frequent[], out T dtable[],
                         int tokens, int vocab, int dim) {
    shared uint marks[256];
    shared float4 parts[512];
    int thread = local_id(0), slices = cdiv(dim, 16 * CHUNK), jobs = load(counts, vocab) * slices;
    for (int job = group_id(0); job < jobs; job += group_count(0)) {
        int id = load(frequent, job / slices), col = CHUNK * (job % slices * 16 + thread % 16);
        chunk sum = all_of(0.0f);
        int first = 0;
        do {
            uint own = 0u;
            for (int bit = 0; bit < min(32, cdiv(max(tokens - first - thread, 0), 256)); bit++)
                own |= load(ids, first + 256 * bit + thread) == id ? 1u << uint(bit) : 0u;
            barrier();
            marks[thread] = own;
            barrier();
            for (int word = thread / 16; word < 256; word += 16)
                for (uint left = marks[word]; left != 0u; left &= left - 1u) {
                    int token = first + 256 * lowest_bit(left) + word;
                    sum = plus(sum, LOAD_IN_ROW(dy, token * dim, col, dim, 0.0f));
                }
            first += 32 * 256;
        } while (first < tokens);
        parts[thread] = sum.low;
        parts[256 + thread] = CHUNK > 4 ? sum.high : splat(0.0f);
        barrier();
        for (int other = thread + 16; other < (thread < 16 ? 256 : 0); other += 16)
            sum = plus(sum, chunk_of(parts[other], parts[256 + other]));
        if (thread < 16) {
            STORE_IN_ROW(dtable, id * dim, col, dim, sum)
        }
    }
}
