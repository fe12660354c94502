// Hopper's barriers, copy engine and warpgroup products. Tiles in shared memory have rows of 64
// halves, swizzled by 128 bytes, and start at multiples of 1024. tensormap.replace came with CUDA 12.3,
// so a kernel that includes this must require cuda_version >= 12030.
#include "basics.inc"

INLINE void barrier_init(unsigned barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals));
}
INLINE void barrier_expect(unsigned barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}
INLINE void barrier_arrive(unsigned barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}
// At the same barrier of another group of the cluster.
INLINE void barrier_arrive_at(unsigned barrier, int rank) {
    asm volatile("{\n.reg .b32 theirs;\nmapa.shared::cluster.u32 theirs, %0, %1;\n"
                 "mbarrier.arrive.shared::cluster.b64 _, [theirs];\n}" ::"r"(barrier), "r"(rank)
                 : "memory");
}
// Each team of threads arrives once at this barrier of each of the cluster's GROUPS.
template <int GROUPS, int TEAM = 128> INLINE void release_in_cluster(unsigned barrier) {
    if (threadIdx.x % TEAM < GROUPS)
        GROUPS == 1 ? barrier_arrive(barrier) : barrier_arrive_at(barrier, threadIdx.x % TEAM);
}
// Waits until the phase of this parity is over. It gives up with a fault rather than hang the card.
INLINE void barrier_wait(unsigned barrier, int parity) {
    asm volatile("{\n.reg .pred over;\n.reg .b32 tries;\nmov.b32 tries, 0;\n"
                 "again:\nmbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;\n@over bra done;\n"
                 "add.s32 tries, tries, 1;\nsetp.lt.s32 over, tries, 4000000;\n@over bra again;\n"
                 "trap;\ndone:\n}" ::"r"(barrier), "r"(parity)
                 : "memory");
}

INLINE void meet_cluster() {
    asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
}

// The first multiple of 1024 bytes in dynamic shared memory.
INLINE char *aligned_memory() {
    extern __shared__ char memory[];
    return memory + (-shared_address(memory) & 1023);
}

struct alignas(128) tensor_map {
    unsigned words[32];
};

// Describes `count` matrices to the copy engine, which then moves boxes of 64 columns and reads zeros
// outside a matrix. `pitch` and `stride` count halves. The first warp of a group calls it together.
INLINE void make_map(tensor_map *map, const half_bits *data, int cols, int rows, int count, size_t pitch,
                     size_t stride, int box_rows) {
    __shared__ tensor_map draft;
    unsigned at = shared_address(&draft);
    const int shift = 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ < 1205 ? 4 : 0;
    draft.words[threadIdx.x] = 0;
    __syncwarp();
#define SET(field, bits, values, ...) \
    asm volatile("tensormap.replace.tile." field ".shared::cta.b1024." bits " [%0], " values ";" \
                 ::"r"(at), __VA_ARGS__ : "memory")
#define SET_DIMENSION(d, size, box) \
    SET("global_dim", "b32", #d ", %1", "r"(size)); \
    SET("box_dim", "b32", #d ", %1", "r"(box)); \
    SET("element_stride", "b32", #d ", %1", "r"(1))
    if (threadIdx.x == 0) {
        SET("global_address", "b64", "%1", "l"(data));
        SET("rank", "b32", "%1", "n"(2));
        SET_DIMENSION(0, cols, 64);
        SET_DIMENSION(1, rows, box_rows);
        SET_DIMENSION(2, count, 1);
        SET("global_stride", "b64", "0, %1", "l"(2 * pitch >> shift));
        SET("global_stride", "b64", "1, %1", "l"(2 * stride >> shift));
        SET("elemtype", "b32", "%1", "n"(1));     // 16 bits
        SET("swizzle_mode", "b32", "%1", "n"(3)); // 128 bytes
    }
    __syncwarp();
    asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
                 " [%0], [%1], 128;" ::"l"(map), "r"(at) : "memory");
    __syncwarp();
}
// Comes before a thread's first use of a map.
INLINE void acquire_map(const tensor_map *map) {
    asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
}

#define LOAD_BOX "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
// With GROUPS over 1, the box lands in that many groups of the cluster.
template <int GROUPS = 1>
INLINE void load_box(unsigned to, const tensor_map *map, int col, int row, int matrix, unsigned barrier) {
    if (GROUPS == 1)
        asm volatile(LOAD_BOX " [%0], [%1, {%2, %3, %4}], [%5];"
                     ::"r"(to), "l"(map), "r"(col), "r"(row), "r"(matrix), "r"(barrier) : "memory");
    else
        asm volatile(LOAD_BOX ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;"
                     ::"r"(to), "l"(map), "r"(col), "r"(row), "r"(matrix), "r"(barrier),
                       "h"((unsigned short)((1 << GROUPS) - 1)) : "memory");
}
INLINE void store_box(unsigned from, const tensor_map *map, int col, int row, int matrix) {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];\n"
                 "cp.async.bulk.commit_group;"
                 ::"r"(from), "l"(map), "r"(col), "r"(row), "r"(matrix) : "memory");
}

// Rounds a warp's 16 x 16 sums, and stores them as four squares of 8 x 8: the left two first, each
// transposed if TURNED. Lane i gives the address of stored row i % 8 of square i / 8.
template <bool TURNED = false> INLINE void store_squares(unsigned to, const float *s) {
#define STORE_SQUARES(mode) \
    asm volatile("stmatrix.sync.aligned.m8n8.x4" mode ".shared.b16 [%0], {%1, %2, %3, %4};" \
                 ::"r"(to), "r"(pack_halves(s[0], s[1])), "r"(pack_halves(s[2], s[3])), \
                   "r"(pack_halves(s[4], s[5])), "r"(pack_halves(s[6], s[7])) : "memory")
    if (TURNED)
        STORE_SQUARES(".trans");
    else
        STORE_SQUARES("");
}

// Tells the compiler that the whole warp has this value.
INLINE unsigned uniform(unsigned value) { return __shfl_sync(~0U, value, 0); }
INLINE int own_warpgroup() { return uniform(threadIdx.x / 128); }

// A warpgroup that only starts copies hands its registers to the two that multiply.
template <int REGISTERS = 40> INLINE void become_producer() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(REGISTERS));
}
template <int REGISTERS = 232> INLINE void become_consumer() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(REGISTERS));
}

// The terms from 16 * step on of an operand that is stored as boxes of BOX_BYTES. Either its rows run
// along the sum, 64 terms to a box, or each row is one term of 64 outputs to a box.
template <bool ALONG_K, int BOX_BYTES> INLINE u64 operand(unsigned tile, int step) {
    unsigned at = tile + (ALONG_K ? step / 4 * BOX_BYTES + step % 4 * 32 : step * 2048);
    return (at & 0x3FFFF) >> 4 | (u64)(ALONG_K ? 1 : BOX_BYTES >> 4) << 16 | 64ULL << 32 | 1ULL << 62;
}

// The same for one box whose rows run along the sum, in steps of 32 bytes. It leaves no arithmetic
// between the products.
struct box_operand {
    u64 first;
    INLINE explicit box_operand(unsigned box) : first(operand<true, 0>(uniform(box), 0)) {}
    INLINE u64 terms(int step) const { return first + 2 * step; }
};

INLINE void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
INLINE void end_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int PENDING> INLINE void await_products() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}
// Keeps the compiler from moving the use of these registers across this point.
template <int N> INLINE void pin(float (&values)[N]) {
#pragma unroll
    for (int i = 0; i < N; i++)
        asm volatile("" : "+f"(values[i])::"memory");
}
template <int N> INLINE void pin(unsigned (&values)[N]) {
#pragma unroll
    for (int i = 0; i < N; i++)
        asm volatile("" : "+r"(values[i])::"memory");
}

#define TEN(t) "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#define FIRST_40 TEN() TEN(1) TEN(2) TEN(3)
#define FIRST_70 FIRST_40 TEN(4) TEN(5) TEN(6)
#define FIRST_110 FIRST_70 TEN(7) TEN(8) TEN(9) TEN(10)
#define NAMES_16 TEN() "%10,%11,%12,%13,%14,%15"
#define NAMES_32 TEN() TEN(1) TEN(2) "%30,%31"
#define NAMES_48 FIRST_40 "%40,%41,%42,%43,%44,%45,%46,%47"
#define NAMES_64 FIRST_40 TEN(4) TEN(5) "%60,%61,%62,%63"
#define NAMES_80 FIRST_70 "%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"
#define NAMES_96 FIRST_70 TEN(7) TEN(8) "%90,%91,%92,%93,%94,%95"
#define NAMES_112 FIRST_110 "%110,%111"
#define NAMES_128 FIRST_110 TEN(11) "%120,%121,%122,%123,%124,%125,%126,%127"
#define SUMS_4(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 16)
#define SUMS_64(i) SUMS_32(i), SUMS_32(i + 32)
#define SUMS_48(i) SUMS_32(i), SUMS_16(i + 32)
#define SUMS_80(i) SUMS_64(i), SUMS_16(i + 64)
#define SUMS_96(i) SUMS_64(i), SUMS_32(i + 64)
#define SUMS_112(i) SUMS_96(i), SUMS_16(i + 96)
#define SUMS_128(i) SUMS_64(i), SUMS_64(i + 64)
#define PRODUCT(n, count) \
    "wgmma.mma_async.sync.aligned.m64n" #n "k16.f32." HALF "." HALF " {" NAMES_##count "}, "

// d = a * b, plus d if `adds`, for 64 x n outputs and 16 terms. Thread t of the warpgroup holds in
// d[4 * j + 2 * i + c] the row 16 * (t / 32) + t % 32 / 4 + 8 * i and the column 8 * j + t % 4 * 2 + c.
// The second form takes a from registers, laid out as 16 columns of such sums.
#define DEFINE_PRODUCTS(n, count, o0, o1, o2, o3, o4, o5) \
    template <bool A_ALONG, bool B_ALONG> \
    INLINE void multiply(float (&d)[count], u64 a, u64 b, bool adds) { \
        asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %" #o2 ", 0;\n" PRODUCT(n, count) \
                     "%" #o0 ", %" #o1 ", p, 1, 1, %" #o3 ", %" #o4 ";\n}" \
                     : SUMS_##count(0) \
                     : "l"(a), "l"(b), "r"((int)adds), "n"((int)!A_ALONG), "n"((int)!B_ALONG)); \
    } \
    template <bool B_ALONG> INLINE void multiply_add(float (&d)[count], const unsigned *a, u64 b) { \
        asm volatile(PRODUCT(n, count) "{%" #o0 ", %" #o1 ", %" #o2 ", %" #o3 "}, %" #o4 ", 1, 1, 1, %" #o5 ";" \
                     : SUMS_##count(0) \
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"((int)!B_ALONG)); \
    }
DEFINE_PRODUCTS(32, 16, 16, 17, 18, 19, 20, 21)
DEFINE_PRODUCTS(64, 32, 32, 33, 34, 35, 36, 37)
DEFINE_PRODUCTS(96, 48, 48, 49, 50, 51, 52, 53)
DEFINE_PRODUCTS(128, 64, 64, 65, 66, 67, 68, 69)
DEFINE_PRODUCTS(160, 80, 80, 81, 82, 83, 84, 85)
DEFINE_PRODUCTS(192, 96, 96, 97, 98, 99, 100, 101)
DEFINE_PRODUCTS(224, 112, 112, 113, 114, 115, 116, 117)
DEFINE_PRODUCTS(256, 128, 128, 129, 130, 131, 132, 133)
