/* A kernel: a source and the header that says how to launch it. See docs/header.md. */
#pragma once

#include "base/hash.h"
#include "base/language.h"
#include "base/tree_copy.h"
#include "harness/model/case.h"
#include "harness/model/kernel_arg.h"

enum { MAX_BUFFERS = 24, MAX_STAGES = 16, MAX_HEADER_NAMES = 256 };

/* The macro that names the card for which the simulator has Triton compile. */
#define TRITON_ARCH "TLBENCH_ARCH"

/* One launch of a kernel that may have several. */
typedef struct {
    const char *where;
    const char *entry; /* without its template arguments; NULL where there is only one */
    size_t template_count;
    const char **template_words;  /* as written */
    const expr **template_values; /* NULL for a word that is not an expression */
    size_t arg_count;
    kernel_arg *args;
    size_t unseen_args;  /* the last ones, which say where returned outputs go */
    bool counts_threads; /* `global`, not `groups` */
    const expr *grid[3], *local[3], *shared; /* NULL where not given */
} kernel_stage;

typedef enum { SCRATCH_FIXED, SCRATCH_STORAGE, SCRATCH_REAL } scratch_typing;

/* The op's tensors, in its order, and then the scratch. */
typedef struct {
    const char *name;
    tensor_role role;  /* scratch counts as written */
    int same_as;       /* an in-place output: the input that it overwrites; else its own index */
    const expr *fill;  /* sets it before each run; pins it, if it is an input */
    const expr *spare; /* the elements behind it that the kernel may read, or NULL */
    const expr *count; /* scratch only, like the two below */
    scratch_typing typing;
    dtype dtype;
} kernel_buffer;

typedef struct {
    const char *name;
    const char *source;
    const expr *value; /* NULL for plain text */
} kernel_macro;

typedef struct {
    uint32_t id;
    const expr *value;
} kernel_constant;

/* A declared lower precision. */
typedef struct {
    const char *name;
    double roundoff;      /* of the inputs of products; 0 if they are kept whole */
    double sum_roundoff;  /* of the accumulator; 0 for the usual one */
    double amplification; /* of the usual limit, by a transform */
    bool narrow_range;    /* values pass through f16 */
    bool truncates;       /* results are cut off, not rounded */
} precision;

typedef struct {
    language language;
    const char *path; /* of the last source file */
    const char *text; /* all source files, joined */
    size_t size;
    size_t include_count, option_count;
    const char **include_folders, **options;
    const char *compiler; /* of a host function; NULL for the usual one */
    digest hash; /* of the text and of the user's files that it includes, imports or links */
    digest surroundings; /* of this machine's headers that it includes, and compilers' variables */
    bool cacheable;      /* all includes could be followed */
    const char *usual_backend; /* its only one, unless the header names others; or NULL */
    bool imports_triton;       /* itself, or through the user's modules */
    const tree_copy *tree;     /* of a version from git: where its files are; else NULL */
} kernel_text;

typedef struct kernel {
    const char *name; /* "softmax/naive", or a path as given; "path#name" in a list of kernels */
    bool builtin;
    bool baseline; /* a vendor's library; these count as built in too */
    const op_spec *op;
    unsigned dtypes;
    tensor_types types;
    kernel_text source;
    digest hash; /* of source, header and overrides */
    size_t override_count;
    const char **overrides;      /* the NAME=VALUE words of -D that it took */
    const struct node *header;   /* as it was written */
    const struct kernel *origin; /* of a variant: the kernel with the header's defaults */
    const char *tuned_from;      /* of a variant that has won: that kernel's hash */
    const char *revision;        /* of an earlier version: its name in git */
    const char *read_log; /* of one that has an earlier version: where its workers log reads */
    const char *fault_of_origin; /* of a winner: what tune found wrong with `origin`, or NULL */

    size_t stage_count, buffer_count, macro_count, constant_count, clause_count, backend_count;
    kernel_stage stages[MAX_STAGES];
    kernel_buffer buffers[MAX_BUFFERS];
    kernel_macro *macros;
    kernel_constant *constants;
    const expr **clauses;       /* of `require` */
    const char **backends;      /* none: any */
    int64_t align;              /* 0: that of its elements */
    const precision *precision; /* NULL: full */

    unsigned named_options, empty_sizes;      /* PARAM_BITs */
    unsigned char named_strides[MAX_TENSORS]; /* a bit for each dimension */
    size_t landmark_count;
    int64_t *landmarks; /* the header's own constants, near which shapes are worth trying */
} kernel;

typedef ARRAY(const kernel *) kernel_list;

typedef enum {
    TIER_UNKNOWN,
    TIER_PORTABLE,
    TIER_NATIVE,
    TIER_LIBRARY,  /* a user's host code */
    TIER_BASELINE, /* a library's own implementation */
    TIER_EARLIER,  /* a version from git, which `run --against` sets beside today's */
    TIER_COUNT
} kernel_tier;

kernel_tier kernel_tier_of(const kernel *k);
/* TENSOR_BITs: those with this role, and those of which the header names a stride. */
unsigned kernel_tensors(const kernel *k, tensor_role role);
unsigned kernel_strided_tensors(const kernel *k);
/* Whether it writes to this tensor's buffer, which `inplace` can make it do to an input. */
bool kernel_writes(const kernel *k, int tensor);
