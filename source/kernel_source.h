/* What a compiler is given, and what it tells about the function that it built. */
#pragma once

#include "base/dtype.h"
#include "base/hash.h"
#include "base/language.h"

enum { MAX_ARGS = 96 };

typedef struct {
    const char *name, *value;
} source_macro;

typedef struct {
    uint32_t id;
    double value; /* converted to the type that the shader declares */
} spec_constant;

typedef struct {
    language language;
    const char *path; /* as diagnostics must name it; quoted includes start from its folder */
    const char *text; /* UTF-8 with LF line ends and a final NUL, or a binary */
    size_t size;
    const char *entry; /* may be `gemm<64, 32>`, mangled, or NULL where there is only one */
    dtype dtype;       /* of the case: the portable dialect's T */
    const source_macro *macros;
    size_t macro_count;
    const char *const *include_folders;
    size_t include_count;
    const char *const *options; /* the user's compiler flags, one word each */
    size_t option_count;
    const char *compiler; /* of a host function; NULL for the usual one */
    const spec_constant *constants;
    size_t constant_count;
    uint32_t local[3];      /* the header's group size, or zeros. Only portable and GLSL sources and
                               SPIR-V get it, for they need it when they compile */
    uint32_t subgroup_size; /* one of the device's `subgroup_sizes`, or 0 for its usual one */
    uint64_t pointer_args;  /* Metal: a bit for each argument that is a pointer and not a value */
    bool was_portable;      /* before it was translated into `language` */
    bool cacheable;         /* false where the includes could not all be followed */
    digest key;             /* covers all of the above. device_build adds the device, driver and
                               compiler; a backend adds its flags, tools and the files that they read */
} kernel_source;

typedef enum {
    PARAM_BUFFER,
    PARAM_SHARED, /* an OpenCL __local pointer, or Metal's threadgroup one */
    PARAM_INTEGER,
    PARAM_REAL,
    PARAM_OPAQUE, /* only its size is known, if that: any argument of that size fits */
} param_kind;

typedef struct {
    param_kind kind;
    size_t size;      /* bytes of what is passed by value; 0 if unknown */
    bool has_element; /* a buffer whose element type is known; vectors count as their lanes */
    dtype element;
    int lanes;     /* of a vector of `element` that is passed by value, which is opaque; else 0 */
    char name[48]; /* "" if unknown */
} function_param;

/* What the compiler tells about a function. */
typedef struct {
    char entry[256];   /* the name that was chosen */
    char compiler[16]; /* "" for the one that the device names */
    int param_count;   /* -1 if the API cannot tell */
    function_param params[MAX_ARGS];
    /* GLSL: the n-th buffer argument is binding n, and the n-th scalar argument is the n-th
     * scalar of the push constants or uniforms. `params` lists bindings 0 up to the highest
     * that is used (gaps as PARAM_OPAQUE), and then the scalars. */
    bool binds_by_kind;
    int binding_count;
    uint32_t local[3]; /* the group size that the source fixes, or zeros */
    int64_t max_local; /* threads a group for this function; 0 if only the device's limit holds */
    int64_t registers, shared_bytes, spill_bytes; /* -1 if unknown */
    bool watches_loops; /* on a device with a loop cap: batch_result.cut_short can be trusted */
    bool from_cache;
    bool has_hardware_tiles; /* a portable kernel whose products run on matrix units */
    bool may_pin_cache;      /* its source asks the cache to keep lines */
    bool has_own_queues;     /* a host function that may start work where no clock sees it */
} function_info;
