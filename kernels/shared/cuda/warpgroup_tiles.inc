// Named tiles for Hopper's warpgroup products, filled by the group's own THREADS threads. They need no
// tensor maps, and so no pass that makes those, and their rows may come from anywhere.
#include "hopper.inc"

// Eight halves in global memory, or zeros.
struct source_piece {
    const half_bits *at;
    bool exists;
};

// HEIGHT x 64 halves in shared memory, as the products read them. A thread copies the same piece of
// several rows. A wider matrix is several tiles, one after another.
template <int HEIGHT> struct shared_tile {
    enum { BYTES = 128 * HEIGHT, SHARE = 8 * HEIGHT / THREADS };
    unsigned address;

    static INLINE int my_row(int i) { return threadIdx.x / 8 + i * (THREADS / 8); }
    static INLINE int my_col() { return threadIdx.x % 8 * 8; }

    // The bytes from `address` to a row's nth piece.
    static INLINE int offset_of(int row, int nth) { return nth / 8 * BYTES + 128 * row + (nth ^ row) % 8 * 16; }

    // Starts the copies. `source(i)` gives the piece at my_row(i) and my_col().
    template <class Source> INLINE void fill(Source source) const {
        unsigned swizzled = (threadIdx.x ^ threadIdx.x / 8) % 8 * 16;
        EACH(i, SHARE) {
            source_piece piece = source(i);
            copy_async<16>(address + 128 * my_row(i) + swizzled, piece.at, piece.exists ? 16 : 0);
        }
    }
    INLINE shared_tile next(int count) const { return {address + count * BYTES}; }

    // As operands: 16 terms of the rows from `first` on, or 16 rows as the terms of all columns.
    INLINE u64 rows(int first, int step) const { return operand<true, BYTES>(address + 128 * first, step); }
    INLINE u64 columns(int step) const { return operand<false, BYTES>(address, step); }
};

// Waits until all but the latest PENDING groups of every thread's copies can be multiplied.
template <int PENDING> INLINE void await_tiles() {
    await_copies<PENDING>();
    publish_to_products();
    __syncthreads();
}

// The rows of a matrix from `first` on, as a source for tiles. `cols` is a multiple of 8.
template <int HEIGHT> struct matrix_rows {
    typedef shared_tile<HEIGHT> tile;
    const half_bits *corner;
    int rows, cols;

    INLINE matrix_rows(const half_bits *matrix, int first, int all_rows, int all_cols)
        : corner(matrix + (size_t)first * all_cols), rows(all_rows - first), cols(all_cols) {}
    INLINE void fill(tile to, int first_col) const {
        int col = first_col + tile::my_col();
        to.fill([&](int i) {
            bool exists = tile::my_row(i) < rows && col < cols;
            return source_piece{corner + (exists ? tile::my_row(i) * cols + col : 0), exists};
        });
    }
};

// 64 x WIDTH sums in the registers of a warpgroup. A thread has two rows, and in each WIDTH / 4 columns
// in adjacent pairs. The warpgroups of a group lie below one another.
template <int WIDTH> struct sum_tile {
    enum { OWN_COLS = WIDTH / 4 };
    float values[WIDTH / 2];

    static INLINE int first_row() { return threadIdx.x / 128 * 64; }
    static INLINE int row(int r) { return threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + 8 * r; }
    static INLINE int col(int c) { return threadIdx.x % 4 * 2 + beyond_first(c); }
    static INLINE int beyond_first(int c) { return c / 2 * 8 + c % 2; } // col(c) - col(0), which is a constant
    INLINE float &at(int r, int c) { return values[c / 2 * 4 + 2 * r + c % 2]; }

    // Writes the sums to a matrix in shared memory whose rows have 8 spare floats, for the banks.
    INLINE void store(float (*to)[WIDTH + 8]) {
        EACH(r, 2) EACH(pair, OWN_COLS / 2)
            *(float2 *)&to[row(r)][col(2 * pair)] = {at(r, 2 * pair), at(r, 2 * pair + 1)};
    }
};

// Over the threads that share a row of sums.
INLINE float row_max(float v) {
    v = fmaxf(v, __shfl_xor_sync(~0U, v, 1));
    return fmaxf(v, __shfl_xor_sync(~0U, v, 2));
}
INLINE float row_sum(float v) {
    v += __shfl_xor_sync(~0U, v, 1);
    return v + __shfl_xor_sync(~0U, v, 2);
}

// Sums rounded to halves, as the left side of another product.
template <int WIDTH> struct left_tile {
    unsigned words[WIDTH / 4];

    INLINE void round(const sum_tile<WIDTH> &sums) {
        EACH(i, WIDTH / 4) words[i] = pack_halves(sums.values[2 * i], sums.values[2 * i + 1]);
    }
    INLINE void load(shared_tile<64> from) {
        int lane = threadIdx.x % 32, row = threadIdx.x % 128 / 32 * 16 + lane % 16;
        EACH(step, WIDTH / 16) {
            unsigned *to = words + 4 * step;
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                         : "r"(from.address + from.offset_of(row, 2 * step + lane / 16)) : "memory");
        }
    }
    INLINE const unsigned *terms(int step) const { return words + 4 * step; }
};

// The SPLITS groups of a cluster share one block of outputs, and each has a part of its terms.
#define CLUSTERED extern "C" __global__ void __launch_bounds__(THREADS) __cluster_dims__(SPLITS, 1, 1)
INLINE int my_split() { return blockIdx.x % SPLITS; }
INLINE void meet_splits() { SPLITS > 1 ? meet_cluster() : __syncthreads(); }

// What another split has at this place in its shared memory.
template <class Value> INLINE Value of_split(int split, const void *mine) {
    if (SPLITS > 1)
        asm volatile("mapa.u64 %0, %0, %1;" : "+l"(mine) : "r"(split));
    return *(const Value *)mine;
}
