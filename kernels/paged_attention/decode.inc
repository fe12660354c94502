// A group takes one share of the batch, for up to HEADS heads that have the same keys. Its warps take
// turns along a sequence, each with a softmax of its own, and join their sums at the end. The products
// are transposed: keys and channels are the 16 rows of a tile, and heads its 8 columns.
#include "../shared/cuda/shares.inc"
#include "../shared/cuda/warp_tiles.inc"

const int WARPS = 4, HEAD_TILES = HEADS / 8;
const int WORDS = piece::WORDS, PIECE = 2 * WORDS, CACHE_BYTES = 16 / PIECE; // a piece has PIECE channels
const int KEY_TILES = 256 / (DIM * CACHE_BYTES), KEYS = 16 * KEY_TILES; // of one turn

INLINE unsigned transposed(unsigned square) {
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(square));
    return square;
}

struct batch {
    const half_bits *q;
    const char *k, *v;
    const int *table, *lens;
    const float *sinks;
    int seqs, kv_heads, page_size, max_pages, window, has_sinks;
    float scale, softcap;

    INLINE int seen(int length) const { return window > 0 ? min(length, window) : length; }
    INLINE int operator()(int seq) const { return cdiv(seen(__ldg(lens + seq)), KEYS); }
};
typedef share_walk<SETUP, batch> walk;

// The keys of a turn, and then its values.
typedef inbox<2 * KEYS, DIM / PIECE, 1> box;

// A warp's keys in one stretch: those from `key` on, and then a turn every STEP keys.
struct own_keys {
    enum { STEP = WARPS * KEYS };
    int key = 0, end = 0;

    INLINE void start(const batch &in, const walk &w) {
        int length = __ldg(in.lens + w.seq), first_seen = length - in.seen(length);
        key = first_seen + KEYS * (w.first_turn() + __shfl_sync(~0U, threadIdx.x / 32, 0));
        end = min(first_seen + KEYS * w.end_turn(), length);
    }
};

// Goes through a warp's turns ahead of it, also into the next sequence. It has always asked for the page of
// one more turn, of which each lane has a key. Keys beyond the end repeat the last, and so do channels.
struct fetcher {
    const batch &in;
    walk w;
    own_keys own;
    size_t corner;
    const half_bits *queries;
    int pitch, query_pitch, page;
    unsigned key;

    INLINE fetcher(const batch &in, const walk &w, int kv_head, const half_bits *queries, const results &out)
        : in(in), w(w), corner(((size_t)kv_head * out.dim + min(PIECE * box::my_piece(), out.dim - PIECE)) * CACHE_BYTES),
          queries(queries), pitch(in.kv_heads * out.dim * CACHE_BYTES), query_pitch(out.heads * out.dim) {
        look_up();
    }
    INLINE void look_up() {
        for (own.key += own.STEP; own.key >= own.end; own.start(in, w)) {
            if (!w.next())
                return;
            prefetch(queries + (size_t)w.seq * query_pitch);
        }
        key = min(own.key + (int)(threadIdx.x % KEYS), own.end - 1);
        page = __ldg(in.table + (size_t)w.seq * in.max_pages + key / in.page_size);
    }
    INLINE void order(box &to) {
        if (own.key < own.end) {
            unsigned slots = page * in.page_size + key % in.page_size;
            EACH(i, box::SHARE / 2) {
                size_t at = corner + (size_t)__shfl_sync(~0U, slots, box::my_row(i)) * (unsigned)pitch;
                to.order_piece(i, in.k + at);
                to.order_piece(box::SHARE / 2 + i, in.v + at);
            }
            look_up();
        }
        end_copies();
    }
};

// A thread's terms, in queries and keys alike.
const int KEY_PIECES = DIM / (4 * PIECE);
INLINE int key_channel(int i) { return PIECE * own_piece(i); }

// Eight heads, as the right side of a product. `unit` is what the scores of a thread's columns lack.
struct query_tile {
    unsigned words[KEY_PIECES * WORDS];
    float unit[2] = {1, 1};

    INLINE void fetch(const half_bits *q, int heads, int dim) {
        EACH(i, KEY_PIECES * WORDS / 4) {
            int channel = key_channel(4 * i / WORDS) + 8 * i % PIECE;
            uint4 given = quad() < heads && channel < dim ? *(const uint4 *)(q + quad() * dim + channel) : uint4{};
            words[4 * i] = given.x, words[4 * i + 1] = given.y, words[4 * i + 2] = given.z, words[4 * i + 3] = given.w;
        }
    }
    // Brings bf16 into the range of f16, by a power of two for each head. Otherwise it only uses the words
    // once, or else each turn would wait for them, and so for every load that is on its way.
    INLINE void fit() {
#if FROM_FP8 && defined(TLBENCH_BF16)
        float largest = 0x1p-100F;
        for (unsigned word : words)
            largest = fmaxf(largest, fmaxf(fabsf(from_half(word)), fabsf(from_half(word >> 16))));
        EACH(i, 2) largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, 1 << i));
        int octaves = (__float_as_int(largest) >> 23) - 127 - 14;
        float factor = __int_as_float((127 - octaves) << 23);
        EACH(i, KEY_PIECES * WORDS) words[i] = pack_factors(factor * from_half(words[i]), factor * from_half(words[i] >> 16));
        EACH(c, 2) unit[c] = __int_as_float((127 + __shfl_sync(~0U, octaves, 4 * (2 * in_quad() + c))) << 23);
#else
        for (unsigned &word : words)
            word = __shfl_sync(~0U, word, threadIdx.x);
#endif
    }
};

// Of the 16 keys from `first` on.
INLINE void score_tile(float (&scores)[4], const box &turn, int first, const query_tile &queries) {
    EACH(i, KEY_PIECES) {
        piece upper = turn.take_piece(first + quad(), own_piece(i)), lower = turn.take_piece(first + quad() + 8, own_piece(i));
        const unsigned *words = queries.words + i * WORDS;
        EACH(step, WORDS / 2) multiply_add(scores, left_of(upper, lower, 2 * step), words[2 * step], words[2 * step + 1]);
    }
}

// A product's rows may come in any order. A thread's two rows of sums[i] are adjacent channels.
const int VALUE_PIECES = DIM / (8 * PIECE), SUM_TILES = DIM / 16;
INLINE int sum_channel(int i) { return PIECE * (quad() + i / WORDS * 8) + i % WORDS * 2; }

// Channel r of two keys' words, in the case's dtype: small weights would vanish in f16 where bf16 keeps them.
INLINE unsigned channel_of(unsigned first, unsigned second, int r) {
#if FROM_FP8 && defined(TLBENCH_BF16)
    auto widened = [&](unsigned word) {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((half_bits)(word >> 16 * r)));
        return __float_as_uint(value);
    };
    return high_halves(widened(first), widened(second));
#else
    return r ? high_halves(first, second) : low_halves(first, second);
#endif
}

INLINE void add_values(float (&sums)[SUM_TILES][4], const box &turn, int first, const float (&weights)[4]) {
    unsigned early = transposed(pack_halves(weights[0], weights[1])), late = transposed(pack_halves(weights[2], weights[3]));
    EACH(i, VALUE_PIECES) {
        piece values[4];
        EACH(j, 4) values[j] = turn.take_piece(KEYS + first + 2 * in_quad() + j % 2 + j / 2 * 8, quad() + 8 * i);
        EACH(w, WORDS) {
            unsigned a = values[0].word(w), b = values[1].word(w), c = values[2].word(w), d = values[3].word(w);
            uint4 left = {channel_of(a, b, 0), channel_of(a, b, 1), channel_of(c, d, 0), channel_of(c, d, 1)};
            multiply_add_halves(sums[i * WORDS + w], left, early, late);
        }
    }
}

// The online softmax of eight heads. A thread's totals have only the weights of its own keys.
struct attention_tile {
    query_tile queries;
    statistics heads[2] = {{LEAST_TOP, 0}, {LEAST_TOP, 0}};
    float sums[SUM_TILES][4] = {}, weights[KEY_TILES][4];

    INLINE void attend(const box &turn, const batch &in, int keys) {
        EACH(j, KEY_TILES) {
            EACH(i, 4) weights[j][i] = 0;
            score_tile(weights[j], turn, 16 * j, queries);
        }
        weigh(in, keys);
        EACH(j, KEY_TILES) add_values(sums, turn, 16 * j, weights[j]);
    }
    INLINE void weigh(const batch &in, int keys) {
        EACH(j, KEY_TILES) EACH(i, 4) weights[j][i] *= queries.unit[i % 2] * in.scale;
        if (in.softcap > 0)
            EACH(j, KEY_TILES) EACH(i, 4) weights[j][i] = in.softcap * tanhf(__fdividef(weights[j][i], in.softcap));
        EACH(j, KEY_TILES) EACH(i, 4)
            weights[j][i] = 16 * j + quad() + i / 2 * 8 < keys ? LOG2_E * weights[j][i] : MINUS_INFINITY;
        EACH(c, 2) {
            float top = heads[c].top, added = 0;
            EACH(j, KEY_TILES) top = fmaxf(top, fmaxf(weights[j][c], weights[j][2 + c]));
            EACH(i, 3) top = fmaxf(top, __shfl_xor_sync(~0U, top, 4 << i));
            EACH(j, KEY_TILES) EACH(r, 2) added += weights[j][2 * r + c] = exp2_quickly(weights[j][2 * r + c] - top);
            float kept = exp2_quickly(heads[c].top - top);
            heads[c] = {top, kept * heads[c].total + added};
            EACH(i, SUM_TILES) EACH(r, 2) sums[i][2 * r + c] *= kept;
        }
    }
};

INLINE void join_warps(attention_tile (&tiles)[HEAD_TILES], const batch &in, const walk &w, int first_head, int heads,
                       const results &out) {
    __shared__ __align__(16) float sums[WARPS][HEADS][DIM + 4];
    __shared__ statistics weights[WARPS][HEADS];
    __syncthreads();
    EACH(h, HEAD_TILES) EACH(c, 2) {
        int warp = threadIdx.x / 32, head = 8 * h + 2 * in_quad() + c;
        statistics mine = tiles[h].heads[c];
        EACH(i, 3) mine.total += __shfl_xor_sync(~0U, mine.total, 4 << i);
        if (quad() == 0)
            weights[warp][head] = mine;
        EACH(i, SUM_TILES) *(float2 *)&sums[warp][head][sum_channel(i)] = {tiles[h].sums[i][c], tiles[h].sums[i][2 + c]};
    }
    __syncthreads();
    for (int nth = threadIdx.x; nth < heads * DIM / 4; nth += 32 * WARPS) {
        int own = nth / (DIM / 4), head = first_head + own, channel = nth % (DIM / 4) * 4;
        weighted_sums all;
        if (in.has_sinks && w.is_first())
            all.weights = {LOG2_E * in.sinks[head], 1};
        EACH(warp, WARPS) all.add(weights[warp][own], *(float4 *)&sums[warp][own][channel]);
        if (w.is_whole()) {
            out.finish(w.seq, head, channel, all);
        } else {
            *(float4 *)(out.part_sums + out.row(w.part(), head) * DIM + channel) = all.sums;
            if (channel == 0)
                out.part_weights[out.row(w.part(), head)] = all.weights;
        }
        if (head == 0 && channel == 0 && w.is_first())
            out.parts[w.seq] = w.all_parts();
    }
}

extern "C" __global__ void __launch_bounds__(32 * WARPS, RESIDENT) attend(batch in, results out) {
    int sharing = out.heads / in.kv_heads, kv_head = blockIdx.x % in.kv_heads, earlier = blockIdx.x / in.kv_heads * HEADS;
    int first_head = kv_head * sharing + earlier, heads = min(sharing - earlier, HEADS);
    prefetch_in_grid(in.table, (size_t)in.seqs * in.max_pages);
    walk w(blockIdx.y, gridDim.y, in.seqs, in);
    const half_bits *queries = in.q + (size_t)first_head * out.dim;
    fetcher ahead(in, w, kv_head, queries + min(64 * (int)(threadIdx.x % 32), heads * out.dim - 1), out);
#pragma unroll 1
    for (int place = 0; place < DEPTH; place++)
        ahead.order(box::at(place));
    for (int place = 0; w.next();) {
        attention_tile tiles[HEAD_TILES];
        EACH(h, HEAD_TILES) {
            tiles[h].queries.fetch(queries + out.row(w.seq, 8 * h) * out.dim, heads - 8 * h, out.dim);
            tiles[h].queries.fit();
        }
        own_keys own;
#pragma unroll 1
        for (own.start(in, w); own.key < own.end; own.key += own.STEP, place = next_place(place)) {
            await_box();
            EACH(h, HEAD_TILES) tiles[h].attend(box::at(place), in, own.end - own.key);
            __syncwarp();
            ahead.order(box::at(place));
        }
        join_warps(tiles, in, w, first_head, heads, out);
    }
}
