// Products of one warp on tensor cores, with operands that the warp fetches for itself.
// Those are of the case's dtype. With FROM_FP8 they are f16, which holds all values of fp8.
#include "basics.inc"

#if FROM_FP8
#define FACTOR "f16"
#else
#define FACTOR HALF
#endif

// Of 16 x 8 sums, a thread has the rows `quad()` and 8 later, and two columns from `2 * in_quad()` on.
// Of the left side it has four terms of those rows, and of the right side four of column `quad()`.
INLINE int quad() { return threadIdx.x % 32 / 4; }
INLINE int in_quad() { return threadIdx.x % 4; }

INLINE unsigned pack_factors(float low, float high) {
    unsigned both;
    asm("cvt.rn." FACTOR "x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high));
    return both;
}
INLINE unsigned low_halves(unsigned a, unsigned b) { return __byte_perm(a, b, 0x5410); }
INLINE unsigned high_halves(unsigned a, unsigned b) { return __byte_perm(a, b, 0x7632); }

// `left` has the early pairs of terms of both rows, and then the late ones.
#define DEFINE_PRODUCT(name, type) \
    INLINE void name(float (&sums)[4], uint4 left, unsigned early, unsigned late) { \
        asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 " \
            "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) \
            : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(early), "r"(late)); \
    }
DEFINE_PRODUCT(multiply_add, FACTOR)
DEFINE_PRODUCT(multiply_add_halves, HALF) // of the case's dtype, whatever the factors are

// Sixteen bytes. A product's terms may come in any order, so a thread's can be whole pieces.
struct piece {
    enum { WORDS = FROM_FP8 ? 8 : 4 };
    unsigned stored[4];

    static INLINE piece of(uint4 given) { return {{given.x, given.y, given.z, given.w}}; }
    static INLINE piece at(const void *from, bool exists = true) { return of(exists ? __ldg((const uint4 *)from) : uint4{}); }
    // Elements 2 * i and 2 * i + 1, as factors.
    INLINE unsigned word(int i) const {
#if FROM_FP8
        unsigned both;
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(both) : "h"((unsigned short)(stored[i / 2] >> i % 2 * 16)));
        return both;
#else
        return stored[i];
#endif
    }
};
// Words i and i + 1 of a thread's two rows, as the left side of a product.
INLINE uint4 left_of(const piece &upper, const piece &lower, int i) {
    return {upper.word(i), lower.word(i), upper.word(i + 1), lower.word(i + 1)};
}

// Two of a thread's pieces of a row lie side by side, so that neighbouring rows use other banks.
INLINE int own_piece(int i) { return 2 * in_quad() + i % 2 + i / 2 * 8; }

// A warp's own place in shared memory for ROWS rows of PIECES pieces that are on their way, and for NUMBERS
// words of each thread. Unlike loads into registers, such copies can be awaited turn by turn while later
// ones go on. A warp has DEPTH of them, which its turns use in a ring. A spare piece spreads the banks.
template <int ROWS, int PIECES, int NUMBERS> struct inbox {
    enum { SHARE = ROWS * PIECES / 32 };
    uint4 rows[ROWS][PIECES + 1];
    unsigned numbers[NUMBERS][32];

    static INLINE inbox &at(int place) {
        extern __shared__ uint4 memory[];
        return ((inbox *)memory)[threadIdx.x / 32 * DEPTH + place];
    }
    // Neighbouring threads copy a row together, each the same piece of SHARE rows.
    static INLINE int my_row(int i) { return threadIdx.x % 32 / PIECES + i * (32 / PIECES); }
    static INLINE int my_piece() { return threadIdx.x % PIECES; }
    INLINE void order_piece(int i, const void *from, bool exists = true) {
        copy_async<16>(shared_address(&rows[my_row(i)][my_piece()]), from, exists ? 16 : 0);
    }
    INLINE void order_number(int i, const void *from) { copy_async<4>(shared_address(&numbers[i][threadIdx.x % 32]), from); }

    INLINE piece take_piece(int row, int nth) const { return piece::of(rows[row][nth]); }
    INLINE unsigned take_number(int i) const { return numbers[i][threadIdx.x % 32]; }
    // A thread's word, in_quad(), of the pieces `nth` and `nth + 1`, in the order of a left side.
    INLINE uint4 take_words(int nth) const {
        uint4 words;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                     : "r"(shared_address(&rows[threadIdx.x % 16][nth + threadIdx.x % 32 / 16])) : "memory");
        return words;
    }
};
// Waits until the oldest of a warp's boxes is full.
INLINE void await_box() {
    await_copies<DEPTH - 1>();
    __syncwarp();
}
INLINE int next_place(int place) { return place + 1 == DEPTH ? 0 : place + 1; }
