/* The languages of kernel files. Each is a row of LANGUAGES, which callers ask. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    LANGUAGE_PORTABLE,
    LANGUAGE_CUDA,
    LANGUAGE_HIP,
    LANGUAGE_OPENCL,
    LANGUAGE_GLSL,
    LANGUAGE_PTX,
    LANGUAGE_CUBIN,
    LANGUAGE_SPIRV,
    LANGUAGE_WGSL,
    LANGUAGE_C,
    LANGUAGE_CPP,
    LANGUAGE_LIBRARY,
    LANGUAGE_PYTHON,
    LANGUAGE_CUDA_HOST,
    LANGUAGE_HIP_HOST,
    LANGUAGE_METAL,
    LANGUAGE_SYCL,
    LANGUAGE_FUTHARK,
    LANGUAGE_COUNT
} language;

/* For --lang: Python, with a kernel in Triton. */
#define TRITON_NAME "triton"

#define LANGUAGE_BIT(which) (1U << (which))

/* Host functions that any backend with native pointers can call. */
#define PLAIN_HOST_LANGUAGES                                                                       \
    (LANGUAGE_BIT(LANGUAGE_C) | LANGUAGE_BIT(LANGUAGE_CPP) | LANGUAGE_BIT(LANGUAGE_LIBRARY))

/* The languages of one family spell types alike. A dtype's row has a spelling for each. */
typedef enum {
    FAMILY_PORTABLE,
    FAMILY_C,
    FAMILY_CUDA,
    FAMILY_HIP,
    FAMILY_OPENCL,
    FAMILY_GLSL,
    FAMILY_WGSL,
    FAMILY_TORCH,
    FAMILY_METAL,
    FAMILY_FUTHARK,
    FAMILY_COUNT
} language_family;

typedef enum { FORM_C_TEXT, FORM_PYTHON_TEXT, FORM_FUTHARK_TEXT, FORM_BINARY } language_form;

/* How a host function's source becomes a library. */
typedef struct {
    const char *extension; /* of the file that the compiler is given; NULL: it is not compiled */
    const char *variable, *usual;     /* "CC" and "cc"; NULL where the backend finds the compiler */
    const char *position_independent; /* the flag for such code */
} host_compiler;

enum { MOST_EXTENSIONS = 2 };

typedef struct {
    const char *name; /* in results, and for --lang */
    /* The first is the usual one. A .yaml header finds the file beside it by any of these. */
    const char *extensions[MOST_EXTENSIONS];
    const char *rare_extension; /* counts only for a file that is named */
    language_form form;         /* also tells which comments may hold a header */
    language_family family;

    /* Its kernels */
    bool is_host;            /* they are functions that run on the host */
    bool returns_outputs;    /* they need not take their outputs, so each is one function */
    language with_host;      /* what `host: true` makes of it; 0 where that is not allowed */
    bool needs_local;        /* the header must give the size of a group */
    bool has_dynamic_shared; /* the header's `shared` applies */
    bool has_shared_args;    /* `args` may have shared(bytes) */
    int most_shared;         /* bytes that no device of this language exceeds, or 0 */
    bool has_starter;        /* `tlbench new` writes it */

    /* Their builds */
    bool compiles_local_in;    /* each size of group is a build of its own */
    bool is_precompiled;       /* spare workers can fill the cache with its builds */
    bool searches_environment; /* its compiler looks for includes in CPATH and the like */
    bool ignores_options;      /* the header's options reach no compiler */
    bool loads_unhashed_code;  /* it may run code that its hash does not cover */
    bool builds_clash;         /* a process can hold only one of them */
    host_compiler compiler;
} language_info;

extern const language_info LANGUAGES[LANGUAGE_COUNT];

/* By the file's extension. */
bool language_of_path(const char *path, language *out);
/* Those that --lang names, in the order in which users see them. Returns how many. */
size_t languages_with_starters(language out[LANGUAGE_COUNT]);

static inline bool language_is_binary(language which) {
    return LANGUAGES[which].form == FORM_BINARY;
}

/* Its kernels take buffers by binding, and scalars in a block that they lay out themselves. */
static inline bool language_is_shader(language which) {
    return LANGUAGES[which].family == FAMILY_GLSL || LANGUAGES[which].family == FAMILY_WGSL;
}

/* Some device runs its kernels in subgroups of fewer than 32 threads. */
static inline bool language_has_narrow_subgroups(language which) {
    return which == LANGUAGE_OPENCL || language_is_shader(which);
}

static inline bool language_is_host(language which) {
    return LANGUAGES[which].is_host;
}
