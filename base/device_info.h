/* What a device is and can do. Everything above a backend decides from these facts, never from
 * the backend's name. Plain data, so that it can cross between processes. */
#pragma once

#include "base/language.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char backend[16];
    int index;
    char name[128];
    char driver[192];       /* with its version; part of every cache key */
    char compiler[128];     /* likewise. Enumeration may leave it empty; opening fills it in */
    char arch[32];          /* "sm_90", "gfx90a"; "" where the API has none */
    unsigned char uuid[16]; /* of the card, the same through every API; zeros if unknown */
    bool on_cpu;            /* runs on the host's cores */
    bool emulated;          /* a GPU API in software: PoCL, lavapipe, llvmpipe, Oclgrind */
    bool is_simulated;      /* it finds hazards, and gives no time */

    unsigned languages;      /* LANGUAGE_BITs that it builds */
    language dialect_target; /* what the portable dialect is translated to for it */
    bool has_f16;            /* half arithmetic */
    bool has_f64;
    bool has_narrow_storage; /* buffers of 8- and 16-bit elements can be stored to directly */
    bool has_subgroup_ops;   /* shuffles and reductions */
    bool takes_ptx;          /* in OpenCL C, as inline assembly */
    bool has_matrix_units;   /* NVIDIA's from Ampere on, which the dialect's tiles run on */
    bool has_pointers;       /* kernels take addresses: at any offset, and inside structs */
    bool has_tensor_maps;    /* NVIDIA's from Hopper on */
    int64_t subgroup_size;   /* 0 where there are none */
    int64_t subgroup_sizes;  /* the powers of two that a build may ask for instead, as bits */
    int64_t cuda_version;    /* of its compiler for CUDA, 12030 for 12.3; 0 without one */
    int64_t compute_units;   /* at least 1 */

    int64_t max_shared; /* bytes for one group */
    int64_t max_local;  /* threads in one group */
    /* Unless 0, the lower limit of OpenCL C that does not fix its group size. */
    int64_t max_unfixed_local;
    int64_t max_local_size[3];
    int64_t max_groups[3];
    int64_t max_range;       /* bytes of a buffer that one kernel argument can reach */
    int64_t max_buffer;      /* bytes in one allocation */
    int64_t memory;          /* bytes in all */
    int64_t cache;           /* bytes of the last-level cache, at most; 0 if unknown */
    int64_t offset_align;    /* an argument's offset in its buffer is a multiple of this */
    int64_t loop_cap;        /* the driver ends an invocation's loops after this many; 0 if never */
    int64_t steady_commands; /* the most in a batch whose time is steady; 0 if any number is */
    double watchdog_s;       /* the driver resets the card if a batch takes so long; 0 if unknown */
    bool bounded_ranges;     /* a kernel cannot reach outside an argument's range (GLSL) */
    bool compiles_at_launch; /* a function's first launch includes compile time */
    bool builds_per_local;   /* each group size costs a compile */
    bool contexts_differ;    /* the gap between launches is drawn anew each time it is opened */
    /* Where the compiler is known to break right kernels: an option with which it does not. */
    char cautious_option[32];
    /* Where it is known to abort on them: a part of its sources' paths, which its assertions name.
     */
    char compiler_sources[32];
} device_info;
