/* PTX's types and state spaces. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { CLASS_BITS, CLASS_UNSIGNED, CLASS_SIGNED, CLASS_REAL, CLASS_PREDICATE } type_class;

/* X(id, spelling, bits, class, the type of one element). A predicate is held as 0 or all ones. */
#define EACH_VALUE_TYPE(X)                                                                         \
    X(NONE, "", 0, BITS, NONE)                                                                     \
    X(PRED, "pred", 32, PREDICATE, PRED)                                                           \
    X(B8, "b8", 8, BITS, B8)                                                                       \
    X(B16, "b16", 16, BITS, B16)                                                                   \
    X(B32, "b32", 32, BITS, B32)                                                                   \
    X(B64, "b64", 64, BITS, B64)                                                                   \
    X(B128, "b128", 128, BITS, B128)                                                               \
    X(U4, "u4", 4, UNSIGNED, U4)                                                                   \
    X(U8, "u8", 8, UNSIGNED, U8)                                                                   \
    X(U16, "u16", 16, UNSIGNED, U16)                                                               \
    X(U32, "u32", 32, UNSIGNED, U32)                                                               \
    X(U64, "u64", 64, UNSIGNED, U64)                                                               \
    X(S4, "s4", 4, SIGNED, S4)                                                                     \
    X(S8, "s8", 8, SIGNED, S8)                                                                     \
    X(S16, "s16", 16, SIGNED, S16)                                                                 \
    X(S32, "s32", 32, SIGNED, S32)                                                                 \
    X(S64, "s64", 64, SIGNED, S64)                                                                 \
    X(U16X2, "u16x2", 32, UNSIGNED, U16)                                                           \
    X(S16X2, "s16x2", 32, SIGNED, S16)                                                             \
    X(E4M3, "e4m3", 8, REAL, E4M3)                                                                 \
    X(E5M2, "e5m2", 8, REAL, E5M2)                                                                 \
    X(E4M3X2, "e4m3x2", 16, REAL, E4M3)                                                            \
    X(E5M2X2, "e5m2x2", 16, REAL, E5M2)                                                            \
    X(F16, "f16", 16, REAL, F16)                                                                   \
    X(BF16, "bf16", 16, REAL, BF16)                                                                \
    X(F16X2, "f16x2", 32, REAL, F16)                                                               \
    X(BF16X2, "bf16x2", 32, REAL, BF16)                                                            \
    X(TF32, "tf32", 32, REAL, TF32)                                                                \
    X(F32, "f32", 32, REAL, F32)                                                                   \
    X(F64, "f64", 64, REAL, F64)

typedef enum __attribute__((packed)) {
#define X(id, ...) TYPE_##id,
    EACH_VALUE_TYPE(X)
#undef X
        TYPE_COUNT
} value_type;

typedef struct {
    const char *name;
    int bits;
    type_class class;
    value_type element;
} type_info;

extern const type_info TYPES[TYPE_COUNT];

typedef enum __attribute__((packed)) {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONST,
    SPACE_PARAM,
    SPACE_REGISTER,
} state_space;

/* By the word without its dot. TYPE_NONE and SPACE_GENERIC for any other word. */
value_type type_named(const char *word);
state_space space_named(const char *word);
/* The integer type of 8 to 64 bits. */
value_type integer_type(int bits, bool is_signed);

static inline bool type_is_signed(value_type type) {
    return TYPES[type].class == CLASS_SIGNED;
}

static inline bool type_is_real(value_type type) {
    return TYPES[type].class == CLASS_REAL;
}

static inline bool type_is_pair(value_type type) {
    return TYPES[type].element != type;
}

enum { MOST_DIMENSIONS = 4 };

/* The dimensions that the source gives an array. The rank is 0 where they are unknown. */
typedef struct {
    uint32_t rank, dims[MOST_DIMENSIONS];
} array_shape;

/* The last takes in those for which there is no room. */
static inline void shape_add_dimension(array_shape *shape, uint64_t length) {
    if (shape->rank < MOST_DIMENSIONS)
        shape->dims[shape->rank++] = 1;
    shape->dims[shape->rank - 1] *= (uint32_t)length;
}
