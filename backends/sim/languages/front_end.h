/* A front end turns one family of languages into PTX, which is all that the simulator executes.
 * docs/simulator-design.md lists the instructions that it may use beyond NVIDIA's. */
#pragma once

#include "backends/shared/toolchain/toolchain.h"

typedef struct {
    const device_info
        *target; /* its subgroup_size is 32 or 64; in OpenCL and shaders also 8 or 16 */
    const kernel_source *source;
    /* Keep every access that the source makes, used or not. An optimiser erases faults. */
    bool literal;
} translation_request;

typedef struct {
    unsigned languages;     /* LANGUAGE_BITs */
    bool has_literal_build; /* false where both builds would be the same */
    /* The lanes of a subgroup move together, so one that spins keeps the others from going on. */
    bool is_lockstep;
    /* A thread that has ended does not count as having reached a barrier. */
    bool needs_all_at_barriers;
    /* Its accesses say whether they are incoherent, and the others pass no cache that could be. */
    bool declares_coherence;
    bool is_for_32_lanes;
    /* It unrolls no loop, so a private array may stay in memory that a driver keeps in registers.
     */
    bool has_unoptimised_arrays;
    bool takes_grid; /* a last parameter of three .u64, with the threads along each axis */
    /* Names its compiler, with the version, without running it. Else ERROR_UNAVAILABLE, with what
     * to install. */
    bool (*find)(char *name, size_t size, tl_error *err);
    int (*cuda_version)(void); /* as in device_info, once it is found; or NULL */
    /* Gives PTX with source lines in out->binary and the entry's name there in out->symbol, from
     * the cache if it can. After a failure `out` still holds the log. What the front end or its
     * compiler lacks is ERROR_UNSUPPORTED and is named; only the kernel's fault is ERROR_BUILD. */
    bool (*translate)(const translation_request *request, compiled_kernel *out, tl_error *err);
} front_end;

extern const front_end cuda_front_end, ptx_front_end, hip_front_end, opencl_front_end,
    spirv_front_end, metal_front_end, wgsl_front_end;
