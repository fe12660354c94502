// A warp's 16 rows of COUNT sums, rounded and on their way to memory. They pass through a strip of shared
// memory, 64 columns at a time, so that a lane gets eight adjacent ones. It follows hopper.inc.
const int STRIP = 16 * 128; // bytes for each warp

// Without a branch, so that several pieces can be on their way.
INLINE void store_piece_if(bool wanted, half_bits *to, uint4 piece) {
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %0, 0;\n@p st.global.v4.b32 [%1], {%2, %3, %4, %5};\n}"
                 ::"r"((int)wanted), "l"(to), "r"(piece.x), "r"(piece.y), "r"(piece.z), "r"(piece.w));
}

// IN_PIECES says that rows start at multiples of 16 bytes, and that `cols` is a multiple of 8.
template <int COUNT, bool IN_PIECES = true> struct outgoing_rows {
    enum { PARTS = (COUNT + 63) / 64 };
    unsigned words[COUNT / 4];
    half_bits *rows[4]; // a lane stores every fourth, from lane / 8 on
    int cols;

    INLINE void take(const float (&sums)[COUNT / 2]) { EACH(i, COUNT / 4) words[i] = pack_halves(sums[2 * i], sums[2 * i + 1]); }
    // `start_of(r)` says where row r of the group's warps goes, or is null.
    template <class Start> INLINE void aim(int count, Start start_of) {
        EACH(i, 4) rows[i] = start_of(threadIdx.x / 32 * 16 + threadIdx.x % 32 / 8 + 4 * i);
        cols = min(COUNT, count);
    }
    INLINE void store_part(int part, char *strips) const {
        int lane = threadIdx.x % 32;
        auto piece = [&](int row, int nth) { return strips + threadIdx.x / 32 * STRIP + 128 * row + (nth ^ row % 8) * 16; };
        __syncwarp();
        EACH(i, 4)
            if (64 * part + 16 * i < COUNT)
                store_words(shared_address(piece(lane % 16, 2 * i + lane / 16)), words + 16 * part + 4 * i);
        __syncwarp();
        EACH(i, 4) {
            int row = lane / 8 + 4 * i, first = 64 * part;
            if (IN_PIECES)
                store_piece_if(rows[i] && first + lane % 8 * 8 < cols, rows[i] + first + lane % 8 * 8, *(const uint4 *)piece(row, lane % 8));
            else
#pragma unroll 1
                for (int j = 0; j < 8; j++)
                    if (rows[i] && first + 8 * j + lane % 8 < cols)
                        rows[i][first + 8 * j + lane % 8] = ((const half_bits *)piece(row, j))[lane % 8];
        }
    }
    INLINE void store(char *strips) const { EACH(part, PARTS) store_part(part, strips); }
};
