/* How the files of backends/sim/arithmetic define their operations. Each is compiled once for every
 * instruction set, and the compiler turns the loops over lanes into vector code. */
#pragma once

#include "backends/sim/arithmetic/formats.h"
#include "backends/sim/arithmetic/operations.h"

#ifdef SIM_AVX2
#define TABLE(name) name##_avx2
#else
#define TABLE(name) name##_base
#endif

/* A result may be one of the sources, but a lane never touches another's. */
#ifdef __clang__
#define FOR_EACH_LANE(i)                                                                           \
    _Pragma("clang loop vectorize(assume_safety)") for (int i = 0; i < ROW_LANES; i++)
#else
#define FOR_EACH_LANE(i) _Pragma("GCC ivdep") for (int i = 0; i < ROW_LANES; i++)
#endif

/* For each way to hold a value: its C type, its rows, and how lane i is read and written. */
#define HOLDS(name, type, rows, get, put)                                                          \
    typedef type name##_value;                                                                     \
    enum { name##_rows = (rows) };                                                                 \
    static inline type get_##name(const row *at, int i) {                                          \
        uint64_t bits = (rows) == 2 ? (uint64_t)at[1].lane[i] << 32 | at[0].lane[i] : 0;           \
        uint32_t word = (rows) ? at[0].lane[i] : 0;                                                \
        (void)bits, (void)word;                                                                    \
        return (type)(get);                                                                        \
    }                                                                                              \
    static inline void put_##name(row *at, int i, type value) {                                    \
        at[0].lane[i] = (uint32_t)(put);                                                           \
        if ((rows) == 2)                                                                           \
            at[1].lane[i] = (uint32_t)((uint64_t)(put) >> 32);                                     \
    }

HOLDS(no, int, 0, 0, value)
HOLDS(pred, uint32_t, 1, word, -(uint32_t)(value != 0))
HOLDS(u8, uint32_t, 1, (uint8_t)word, value)
HOLDS(s8, int32_t, 1, (int8_t)word, value)
HOLDS(u16, uint32_t, 1, (uint16_t)word, value)
HOLDS(s16, int32_t, 1, (int16_t)word, value)
HOLDS(u32, uint32_t, 1, word, value)
HOLDS(s32, int32_t, 1, word, value)
HOLDS(u64, uint64_t, 2, bits, value)
HOLDS(s64, int64_t, 2, bits, value)
HOLDS(f32, float, 1, float_of_bits(word), bits_of_result(value))
HOLDS(ftz, float, 1, flushed(float_of_bits(word)), bits_of_result(flushed(value)))
HOLDS(f64, double, 2, double_of_bits(bits), bits_of_double(value))

/* A list of operations has X(name, spread, steering, result, a, b, c, d, expression) for each,
 * where the result and the sources are named by how they are held. */
#define DEFINE_OPERATION(name, spread, steering, R, A, B, C, D, expression)                        \
    static void name(row *out, const row *rows, const instruction *in, uint32_t lanes) {           \
        const row *first = rows + in->sources[0].slot, *second = rows + in->sources[1].slot;       \
        const row *third = rows + in->sources[2].slot, *fourth = rows + in->sources[3].slot;       \
        const instruction self = {.operation = in->operation,                                      \
                                  .flags = in->flags,                                              \
                                  .type = in->type,                                                \
                                  .source_type = in->source_type,                                  \
                                  .other_type = in->other_type,                                    \
                                  .bytes = in->bytes};                                             \
        FOR_EACH_LANE (i) {                                                                        \
            A##_value a = get_##A(first, i);                                                       \
            B##_value b = get_##B(second, i);                                                      \
            C##_value c = get_##C(third, i);                                                       \
            D##_value d = get_##D(fourth, i);                                                      \
            (void)b, (void)c, (void)d, (void)lanes, (void)self;                                    \
            put_##R(out, i, (R##_value)(expression));                                              \
        }                                                                                          \
    }
#define LIST_OPERATION(name, spread, steering, R, A, B, C, D, expression)                          \
    {#name, name, SPREAD_##spread, steering, R##_rows, {A##_rows, B##_rows, C##_rows, D##_rows}},

/* For an expression that is too slow to compute for lanes that do not take part. */
#define IF_ACTIVE(expression) (lanes >> i & 1 ? (expression) : 0)

/* Sources that steer an operation of SPREAD_MOVES. */
enum { BY_B = 2, BY_C = 4, BY_D = 8 };
