/* What tlbench compiles together with a Futhark program, so that it can call any entry point of any
 * target in one way. An adapter holds one context, which works on the first call's stream. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A parameter or a result. The members are named after Futhark's types. */
typedef union {
    void *array;
    bool as_bool;
    int8_t as_i8;
    int16_t as_i16;
    int32_t as_i32;
    int64_t as_i64;
    uint8_t as_u8;
    uint16_t as_u16, as_f16;
    uint32_t as_u32;
    uint64_t as_u64;
    float as_f32;
    double as_f64;
} adapter_value;

/* For one type of array. `memory` is as a host function gets it: an address or a cl_mem. */
typedef struct {
    void *(*wrap)(void *memory, const int64_t *dims); /* copies nothing, and owns nothing */
    void *(*memory_of)(void *array);
    const int64_t *(*dims_of)(void *array);
    void (*drop)(void *array);
} adapter_array;

enum { ADAPTER_OUT_OF_MEMORY = 3 }; /* FUTHARK_OUT_OF_MEMORY */

/* Each status is 0, or else one of Futhark's. */
typedef struct {
    /* Does nothing while there is a context. */
    int (*open)(void *stream, int device, int threads);
    /* Forgets the last failure, and gives back the memory that the context keeps for later. All
     * arrays must have been dropped. */
    void (*reset)(void);
    char *(*take_error)(void); /* from malloc, or NULL */

    const adapter_array *const *param_arrays, *const *result_arrays; /* NULL for a scalar */
    int (*enter)(adapter_value *results, const adapter_value *params);
    int (*wait)(void); /* on a GPU, most errors show only here */

    void *(*allocate)(size_t bytes); /* or NULL */
    void (*release)(void *memory);
    /* Both are queued behind the program's work. The second takes host memory. */
    int (*copy)(void *to, void *from, size_t bytes);
    int (*write)(void *to, const void *from, size_t bytes);
} futhark_adapter;
