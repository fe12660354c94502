/* Operations that move, combine and count bits. */
#include "backends/sim/arithmetic/lanes.h"

#include "base/memory.h"

static inline uint64_t low_bits(uint32_t count) {
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

/* PTX says that only the low byte counts, but for 64 bits a card looks at all of it. */
static inline uint32_t field_measure(uint32_t given, uint32_t width) {
    return width == 64 ? MIN(given, 0xff) : given & 0xff;
}

static inline uint64_t field(uint64_t value, uint32_t start, uint32_t length, uint32_t width,
                             bool is_signed) {
    start = field_measure(start, width), length = field_measure(length, width);
    uint32_t there = start < width ? MIN(length, width - start) : 0;
    uint64_t bits = start < width ? value >> start & low_bits(there) : 0;
    bool is_negative = is_signed && length && value >> MIN(start + length - 1, width - 1) & 1;
    return is_negative ? bits | ~low_bits(there) : bits;
}

static inline uint64_t inserted(uint64_t bits, uint64_t base, uint32_t start, uint32_t length,
                                uint32_t width) {
    start = field_measure(start, width);
    uint64_t mask = start < 64 ? low_bits(field_measure(length, width)) << start : 0;
    return (base & ~mask) | (bits << (start & 63) & mask);
}

static inline uint64_t reversed(uint64_t value) {
    value = (value & 0x5555555555555555U) << 1 | (value >> 1 & 0x5555555555555555U);
    value = (value & 0x3333333333333333U) << 2 | (value >> 2 & 0x3333333333333333U);
    value = (value & 0x0f0f0f0f0f0f0f0fU) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(value);
}

static inline int32_t top_bit(uint64_t value) {
    return value ? 63 - __builtin_clzll(value) : -1;
}

/* With `width` over 0, how far it must be shifted to become the top bit of so many. */
static inline int32_t found_bit(uint64_t value, int width) {
    return value && width ? width - 1 - top_bit(value) : top_bit(value);
}

static inline uint32_t picked_byte(uint32_t low, uint32_t high, uint32_t choice) {
    uint32_t byte = (choice & 4 ? high : low) >> 8 * (choice & 3) & 0xff;
    return choice & 8 ? (byte >> 7) * 0xff : byte;
}

static inline uint32_t permuted(uint32_t low, uint32_t high, uint32_t choices) {
    return picked_byte(low, high, choices) | picked_byte(low, high, choices >> 4) << 8 |
           picked_byte(low, high, choices >> 8) << 16 | picked_byte(low, high, choices >> 12) << 24;
}

/* The modes f4e, b4e, rc8, ecl, ecr and rc16. */
static const uint16_t MODE_CHOICES[][4] = {
    {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
    {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
    {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};

static inline uint32_t looked_up(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
    for (uint32_t k = 0; k < 8; k++)
        result |= -(table >> k & 1) & (k & 4 ? a : ~a) & (k & 2 ? b : ~b) & (k & 1 ? c : ~c);
    return result;
}

static uint32_t nth_set_bit(uint32_t mask, uint32_t base, int32_t offset) {
    if (!offset)
        return base < 32 && mask >> base & 1 ? base : UINT32_MAX;
    int32_t step = offset > 0 ? 1 : -1;
    for (uint32_t at = base; at < 32; at += (uint32_t)step)
        if (mask >> at & 1 && !(offset -= step))
            return at;
    return UINT32_MAX;
}

/* An instruction that does not saturate takes a count modulo 32. */
#define COUNT(value) (self.flags & FLAG_SATURATES ? MIN(value, 32) : (value) % 32)

/* clang-format off */
#define OF_WIDTH(X, N, U, S) \
    X(and_##N, AND, 0, U, U, U, no, no, a & b) \
    X(or_##N, OR, 0, U, U, U, no, no, a | b) \
    X(xor_##N, BITWISE, 0, U, U, U, no, no, a ^ b) \
    X(not_##N, BITWISE, 0, U, U, no, no, no, ~a) \
    X(cnot_##N, WHOLE, 0, U, U, no, no, no, !a) \
    X(shl_##N, MOVES, BY_B, U, U, u32, no, no, b < (N) ? a << (b & ((N) - 1)) : 0) \
    X(shr_##U, MOVES, BY_B, U, U, u32, no, no, b < (N) ? a >> (b & ((N) - 1)) : 0) \
    X(shr_##S, MOVES, BY_B, S, S, u32, no, no, a >> MIN(b, (N) - 1))

#define OF_WORDS(X, N, U, S) \
    X(move_##N, MOVES, 0, U, U, no, no, no, a) \
    X(select_##N, MOVES, BY_C, U, U, U, pred, no, c ? a : b) \
    X(popc_##N, WHOLE, 0, u32, U, no, no, no, __builtin_popcountll(a)) \
    X(clz_##N, WHOLE, 0, u32, U, no, no, no, (N) - 1 - top_bit(a)) \
    X(brev_##N, MOVES, 0, U, U, no, no, no, reversed(a) >> (64 - (N))) \
    X(bfind_##U, WHOLE, 0, u32, U, no, no, no, found_bit(a, self.operation)) \
    X(bfind_##S, WHOLE, 0, u32, S, no, no, no, found_bit((U##_value)(a < 0 ? ~a : a), self.operation)) \
    X(bfe_##U, MOVES, BY_B | BY_C, U, U, u32, u32, no, field(a, b, c, N, false)) \
    X(bfe_##S, MOVES, BY_B | BY_C, U, U, u32, u32, no, field(a, b, c, N, true)) \
    X(bfi_##N, MOVES, BY_C | BY_D, U, U, U, u32, u32, inserted(a, b, c, d, N)) \
    X(extend_u8_to_##N, MOVES, 0, U, u8, no, no, no, a) \
    X(extend_s8_to_##N, MOVES, 0, S, s8, no, no, no, a) \
    X(extend_u16_to_##N, MOVES, 0, U, u16, no, no, no, a) \
    X(extend_s16_to_##N, MOVES, 0, S, s16, no, no, no, a)

#define EACH_OPERATION(X) \
    OF_WIDTH(X, 16, u16, s16) OF_WIDTH(X, 32, u32, s32) OF_WIDTH(X, 64, u64, s64) \
    OF_WORDS(X, 32, u32, s32) OF_WORDS(X, 64, u64, s64) \
    X(extend_u32_to_64, MOVES, 0, u64, u32, no, no, no, a) \
    X(extend_s32_to_64, MOVES, 0, s64, s32, no, no, no, a) \
    X(join_8, MOVES, 0, u32, u8, u8, no, no, a | b << 8) \
    X(join_16, MOVES, 0, u32, u16, u16, no, no, a | b << 16) \
    X(join_32, MOVES, 0, u64, u32, u32, no, no, a | (uint64_t)b << 32) \
    X(merge, MOVES, 0, u32, u32, u32, no, no, (a << self.operation & self.bytes) | (b & ~self.bytes)) \
    X(prmt, MOVES, BY_C, u32, u32, u32, u32, no, permuted(a, b, c)) \
    X(prmt_in_mode, MOVES, BY_C, u32, u32, u32, u32, no, permuted(a, b, MODE_CHOICES[self.operation][c & 3])) \
    X(lop3, BITWISE, 0, u32, u32, u32, u32, no, looked_up(a, b, c, self.operation)) \
    X(shf_l, MOVES, BY_C, u32, u32, u32, u32, no, ((uint64_t)b << 32 | a) << COUNT(c) >> 32) \
    X(shf_r, MOVES, BY_C, u32, u32, u32, u32, no, ((uint64_t)b << 32 | a) >> COUNT(c)) \
    X(bmsk, WHOLE, 0, u32, u32, u32, no, no, low_bits(COUNT(b)) << COUNT(a)) \
    X(szext_u32, MOVES, BY_B, u32, u32, u32, no, no, field(a, 0, COUNT(b), 32, false)) \
    X(szext_s32, MOVES, BY_B, u32, u32, u32, no, no, field(a, 0, COUNT(b), 32, true)) \
    X(fns, WHOLE, 0, u32, u32, u32, s32, no, IF_ACTIVE(nth_set_bit(a, b, c)))

EACH_OPERATION(DEFINE_OPERATION)
const lanewise_operation TABLE(BIT_OPERATIONS)[] = {EACH_OPERATION(LIST_OPERATION) {0}};
/* clang-format on */
