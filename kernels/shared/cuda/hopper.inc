// Hopper's barriers, copy engine and warpgroup products. Tiles in shared memory have rows of 64
// halves, swizzled by 128 bytes, and start at multiples of 1024. A kernel that includes this must
// require cuda_version >= 12030.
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

// The same where no data pass between the groups, so that it need not wait for earlier stores.
INLINE void meet_cluster_loosely() {
    asm volatile("barrier.cluster.arrive.relaxed;\nbarrier.cluster.wait;" ::: "memory");
}

// The first multiple of 1024 bytes in dynamic shared memory.
INLINE char *aligned_memory() {
    extern __shared__ char memory[];
    return memory + (-shared_address(memory) & 1023);
}

struct alignas(64) tensor_map {
    unsigned words[32];
};

#define MAP const __grid_constant__ tensor_map // as a kernel's parameter
INLINE void prefetch_map(const tensor_map *map) { asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory"); }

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
INLINE void load_box_4d(unsigned to, const tensor_map *map, int x, int y, int z, int w, unsigned barrier) {
    asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3, %4, %5}], [%6];"
                 ::"r"(to), "l"(map), "r"(x), "r"(y), "r"(z), "r"(w), "r"(barrier) : "memory");
}
// Copies one value, whose size is a multiple of 16 bytes, to shared memory.
template <class Value> INLINE void load_bytes(Value *to, const Value *from, unsigned barrier) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(shared_address(to)), "l"(from), "n"(sizeof(Value)), "r"(barrier) : "memory");
}

// Stores a warp's 16 x 16 rounded sums as four squares of 8 x 8: the left two first, each transposed if
// TURNED. Lane i gives the address of stored row i % 8 of square i / 8.
template <bool TURNED = false> INLINE void store_words(unsigned to, const unsigned *words) {
#define STORE_SQUARES(mode) \
    asm volatile("stmatrix.sync.aligned.m8n8.x4" mode ".shared.b16 [%0], {%1, %2, %3, %4};" \
                 ::"r"(to), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]) : "memory")
    if (TURNED)
        STORE_SQUARES(".trans");
    else
        STORE_SQUARES("");
}
template <bool TURNED = false> INLINE void store_squares(unsigned to, const float *sums) {
    unsigned words[4];
    EACH(i, 4) words[i] = pack_halves(sums[2 * i], sums[2 * i + 1]);
    store_words<TURNED>(to, words);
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
    unsigned offset = ALONG_K ? step / 4 * BOX_BYTES + step % 4 * 32 : step * 2048;
    unsigned low = ((tile & 0x3FFFF) >> 4 | (ALONG_K ? 1 : BOX_BYTES >> 4) << 16) + (offset >> 4);
    return low | 64ULL << 32 | 1ULL << 62;
}

// The same for one box whose rows run along the sum, in steps of 32 bytes. It leaves no arithmetic
// between the products.
struct box_operand {
    u64 first;
    INLINE explicit box_operand(unsigned box) : first(operand<true, 0>(uniform(box), 0)) {}
    INLINE u64 terms(int step) const { return first + 2 * step; }
};

// Comes between a thread's own writes to shared memory and the products that read them.
INLINE void publish_to_products() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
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

// The operands of a product with so many sums in each thread.
#define NAMES_8 "%0,%1,%2,%3,%4,%5,%6,%7"
#define NAMES_16 NAMES_8 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define NAMES_24 NAMES_16 ",%16,%17,%18,%19,%20,%21,%22,%23"
#define NAMES_32 NAMES_24 ",%24,%25,%26,%27,%28,%29,%30,%31"
#define NAMES_40 NAMES_32 ",%32,%33,%34,%35,%36,%37,%38,%39"
#define NAMES_48 NAMES_40 ",%40,%41,%42,%43,%44,%45,%46,%47"
#define NAMES_56 NAMES_48 ",%48,%49,%50,%51,%52,%53,%54,%55"
#define NAMES_64 NAMES_56 ",%56,%57,%58,%59,%60,%61,%62,%63"
#define NAMES_72 NAMES_64 ",%64,%65,%66,%67,%68,%69,%70,%71"
#define NAMES_80 NAMES_72 ",%72,%73,%74,%75,%76,%77,%78,%79"
#define NAMES_88 NAMES_80 ",%80,%81,%82,%83,%84,%85,%86,%87"
#define NAMES_96 NAMES_88 ",%88,%89,%90,%91,%92,%93,%94,%95"
#define NAMES_104 NAMES_96 ",%96,%97,%98,%99,%100,%101,%102,%103"
#define NAMES_112 NAMES_104 ",%104,%105,%106,%107,%108,%109,%110,%111"
#define NAMES_120 NAMES_112 ",%112,%113,%114,%115,%116,%117,%118,%119"
#define NAMES_128 NAMES_120 ",%120,%121,%122,%123,%124,%125,%126,%127"
#define SUMS_4(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SUMS_8(i) SUMS_4(i), SUMS_4(i + 4)
#define SUMS_16(i) SUMS_8(i), SUMS_8(i + 8)
#define SUMS_24(i) SUMS_16(i), SUMS_8(i + 16)
#define SUMS_32(i) SUMS_24(i), SUMS_8(i + 24)
#define SUMS_40(i) SUMS_32(i), SUMS_8(i + 32)
#define SUMS_48(i) SUMS_40(i), SUMS_8(i + 40)
#define SUMS_56(i) SUMS_48(i), SUMS_8(i + 48)
#define SUMS_64(i) SUMS_56(i), SUMS_8(i + 56)
#define SUMS_72(i) SUMS_64(i), SUMS_8(i + 64)
#define SUMS_80(i) SUMS_72(i), SUMS_8(i + 72)
#define SUMS_88(i) SUMS_80(i), SUMS_8(i + 80)
#define SUMS_96(i) SUMS_88(i), SUMS_8(i + 88)
#define SUMS_104(i) SUMS_96(i), SUMS_8(i + 96)
#define SUMS_112(i) SUMS_104(i), SUMS_8(i + 104)
#define SUMS_120(i) SUMS_112(i), SUMS_8(i + 112)
#define SUMS_128(i) SUMS_120(i), SUMS_8(i + 120)
#define PRODUCT(n, count) \
    "wgmma.mma_async.sync.aligned.m64n" #n "k16.f32." HALF "." HALF " {" NAMES_##count "}, "

// d = a * b, plus d if `adds`, for 64 x n outputs and 16 terms. Thread t of the warpgroup holds in
// d[4 * j + 2 * i + c] the row 16 * (t / 32) + t % 32 / 4 + 8 * i and the column 8 * j + t % 4 * 2 + c.
// The second form takes a from registers, laid out as 16 columns of such sums.
#define DEFINE_PRODUCTS(n, count, o0, o1, o2, o3, o4, o5, o6) \
    template <bool A_ALONG, bool B_ALONG> \
    INLINE void multiply(float (&d)[count], u64 a, u64 b, bool adds) { \
        asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %" #o2 ", 0;\n" PRODUCT(n, count) \
                     "%" #o0 ", %" #o1 ", p, 1, 1, %" #o3 ", %" #o4 ";\n}" \
                     : SUMS_##count(0) \
                     : "l"(a), "l"(b), "r"((int)adds), "n"((int)!A_ALONG), "n"((int)!B_ALONG)); \
    } \
    template <bool B_ALONG> \
    INLINE void multiply_add(float (&d)[count], const unsigned *a, u64 b, bool adds = true) { \
        asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %" #o6 ", 0;\n" PRODUCT(n, count) \
                     "{%" #o0 ", %" #o1 ", %" #o2 ", %" #o3 "}, %" #o4 ", p, 1, 1, %" #o5 ";\n}" \
                     : SUMS_##count(0) \
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"((int)!B_ALONG), "r"((int)adds)); \
    }
DEFINE_PRODUCTS(16, 8, 8, 9, 10, 11, 12, 13, 14)
DEFINE_PRODUCTS(32, 16, 16, 17, 18, 19, 20, 21, 22)
DEFINE_PRODUCTS(48, 24, 24, 25, 26, 27, 28, 29, 30)
DEFINE_PRODUCTS(64, 32, 32, 33, 34, 35, 36, 37, 38)
DEFINE_PRODUCTS(80, 40, 40, 41, 42, 43, 44, 45, 46)
DEFINE_PRODUCTS(96, 48, 48, 49, 50, 51, 52, 53, 54)
DEFINE_PRODUCTS(112, 56, 56, 57, 58, 59, 60, 61, 62)
DEFINE_PRODUCTS(128, 64, 64, 65, 66, 67, 68, 69, 70)
DEFINE_PRODUCTS(144, 72, 72, 73, 74, 75, 76, 77, 78)
DEFINE_PRODUCTS(160, 80, 80, 81, 82, 83, 84, 85, 86)
DEFINE_PRODUCTS(176, 88, 88, 89, 90, 91, 92, 93, 94)
DEFINE_PRODUCTS(192, 96, 96, 97, 98, 99, 100, 101, 102)
DEFINE_PRODUCTS(208, 104, 104, 105, 106, 107, 108, 109, 110)
DEFINE_PRODUCTS(224, 112, 112, 113, 114, 115, 116, 117, 118)
DEFINE_PRODUCTS(240, 120, 120, 121, 122, 123, 124, 125, 126)
DEFINE_PRODUCTS(256, 128, 128, 129, 130, 131, 132, 133, 134)
