/* What a backend provides. A backend knows no op, and only worker processes call one.
 *
 * Every call is synchronous and made from one thread. Destructors accept NULL. Error kinds
 * matter (base/error.h): UNAVAILABLE and UNSUPPORTED become skips, BUILD becomes build_error,
 * and LOST or FAILED during a launch becomes crash. */
#pragma once

#include "base/device_info.h"
#include "base/dtype.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "include/tlbench.h"

enum { MAX_DEVICES = 64, MAX_ARGS = 96 };

typedef struct backend backend;

/* The first member of each backend's own device structure. */
typedef struct {
    const backend *api;
    device_info info;
    /* Under a loop cap, a batch also counts as cut short if a thread leaves fewer passes unspent.
     */
    uint32_t loops_to_spare;
} device;

/* Each backend casts these to its own types. */
typedef struct device_buffer device_buffer;
typedef struct device_function device_function;

typedef struct {
    bool timed;    /* false: only results matter, so a driver may trade speed for compile time */
    bool sanitize; /* the process was started as the backend's `sanitizer` asked */
    bool avoids_cache; /* the driver's own, in which a damaged entry can end the process */
} open_options;

/* Building */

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
    uint32_t local[3]; /* the header's group size, or zeros. Only portable and GLSL sources and
                          SPIR-V get it, for they need it when they compile */
    bool cacheable;    /* false where the includes could not all be followed */
    digest key;        /* covers all of the above. device_build adds the device, driver and
                          compiler; a backend adds its flags, tools and the files that they read */
} kernel_source;

typedef enum {
    PARAM_BUFFER,
    PARAM_SHARED, /* an OpenCL __local pointer */
    PARAM_INTEGER,
    PARAM_REAL,
    PARAM_OPAQUE, /* only its size is known, if that: any argument of that size fits */
} param_kind;

typedef struct {
    param_kind kind;
    size_t size;      /* bytes of a scalar; 0 if unknown */
    bool has_element; /* a buffer whose element type is known; vectors count as their lanes */
    dtype element;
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
    bool has_own_queues; /* a host function that may start work where no clock sees it */
} function_info;

/* Launching */

typedef struct {
    device_buffer *buffer;
    size_t offset, bytes;
} buffer_range;

typedef enum {
    ARG_BUFFER, /* the offset obeys offset_align; the size is a multiple of 4 */
    ARG_NULL,   /* a null pointer; in GLSL a binding that the shader must not use */
    ARG_SHARED,
    ARG_I32,
    ARG_I64,
    ARG_F16,
    ARG_F32,
    ARG_F64,
} arg_kind;

typedef struct {
    arg_kind kind;
    union {
        buffer_range range;
        size_t shared_bytes;
        int32_t i32;
        int64_t i64;
        uint16_t f16;
        float f32;
        double f64;
    };
} launch_arg;

/* Already checked against the device's limits and the function's parameters. */
typedef struct {
    device_function *function;
    uint64_t groups[3];
    uint32_t local[3];   /* zeros (OpenCL only): `groups` counts threads and the driver chooses */
    size_t shared_bytes; /* dynamic shared memory (CUDA, HIP) */
    const launch_arg *args;
    size_t arg_count;
    const tlbench_shape *shapes; /* of the args, if `function` is a host_function; else NULL */
} launch;

typedef enum { COMMAND_LAUNCH, COMMAND_FILL, COMMAND_COPY } command_kind;

typedef struct {
    command_kind kind;
    union {
        launch launch;
        struct {
            buffer_range range; /* offset and size are multiples of 4 */
            uint32_t word;
        } fill;
        struct {
            buffer_range to, from; /* any alignment, equal sizes, no overlap */
        } copy;
    };
} command;

/* Commands run in order, each seeing all writes of those before it. */
typedef struct {
    const command *commands;
    size_t count;
    size_t first_timed; /* the device's clock is read before this command and after the last */
    bool hold;          /* let nothing start until all is queued, so that the host is not timed */
    /* Batches with the same serial, unless it is 0, are the same in all else too, and nothing that
     * they use is released in between. So a backend may keep what it made of the first. */
    uint64_t serial;
} batch;

typedef struct {
    double elapsed_ns;
    bool held;      /* the hold was asked for and kept */
    bool cut_short; /* the driver's loop cap ended a loop in this batch */
} batch_result;

/* Sanitizers */

/* How to start a worker under a tool that finds races and bad accesses. */
typedef struct {
    const char *name;        /* "oclgrind", "racecheck" */
    string_list wrapper;     /* words before the worker's own command; may be empty */
    string_list environment; /* NAME=VALUE */
} sanitizer_tool;

typedef struct {
    /* Fills in up to `most` tools, each for a pass of its own, with strings from `pool`. Returns
     * their number, or 0 with what to install. Loads no driver: the parent process calls it. */
    size_t (*find)(arena *pool, sanitizer_tool *tools, size_t most, tl_error *err);
    /* Looks through what such a worker printed. If it holds a finding, appends the first one to
     * `finding`: a one-line summary, then the tool's own lines on where it is. */
    bool (*read)(const char *output, text *finding);
} backend_sanitizer;

struct backend {
    const char *name;
    unsigned languages; /* LANGUAGE_BITs that its devices may build */

    /* Lists at most MAX_DEVICES, quickly: it creates no context and compiles nothing. With no
     * library or no device it fails with ERROR_UNAVAILABLE and the reason. It may set the
     * driver's environment variables, so `open` must be given the same options. */
    bool (*enumerate)(const open_options *options, device_info *devices, size_t *count,
                      tl_error *err);
    /* Follows `enumerate`. The device's `info` is complete, `compiler` and `loop_cap` too. */
    device *(*open)(int index, const open_options *options, tl_error *err);
    void (*close)(device *dev);

    /* Device-local, aligned to 256 bytes or more. Out of memory is ERROR_UNSUPPORTED. */
    device_buffer *(*allocate)(device *dev, size_t bytes, tl_error *err);
    void (*release)(device *dev, device_buffer *buffer);
    bool (*write)(device *dev, buffer_range to, const void *from, tl_error *err);
    bool (*read)(device *dev, buffer_range from, void *to, tl_error *err);

    /* Never sees LANGUAGE_PORTABLE: call device_build. The compiler's messages go to `log`, with
     * the source's own file name and lines. `info` arrives as function_info_unknown(). */
    device_function *(*build)(device *dev, const kernel_source *source, function_info *info,
                              text *log, tl_error *err);
    void (*unload)(device *dev, device_function *function);
    bool (*run)(device *dev, const batch *work, batch_result *result, tl_error *err);

    /* Optional: lets a sweep evict the lines that a kernel has asked the cache to keep. */
    void (*unpin_cache)(device *dev);

    /* Optional, for compiling without a device. `describe_arch` is false if `arch` is not one of
     * this backend's; `compile` gets the device_info that it made. */
    bool (*describe_arch)(const char *arch, device_info *info);
    bool (*compile)(const device_info *target, const kernel_source *source, function_info *info,
                    text *log, tl_error *err);

    /* Optional, for `tlbench doctor`: appends what to do about `problem`, an error of this
     * backend, from what it sees of the machine. With NULL it appends the traps that it sees
     * although all worked, or nothing. One line for each piece of advice. */
    void (*advise)(const tl_error *problem, text *advice);

    /* Optional, and loads no driver: removes damaged entries from a cache that the driver keeps
     * inside ours. Returns whether there were any. */
    bool (*mend_cache)(void);

    const backend_sanitizer *sanitizer; /* or NULL */
};

/* In the order in which `--backend auto` prefers them, ended by NULL. */
extern const backend *const BACKENDS[];

const backend *backend_find(const char *name, tl_error *err);

function_info function_info_unknown(void);
/* The ways into `build` and `compile`: they translate the portable dialect and finish the key. */
device_function *device_build(device *dev, const kernel_source *source, function_info *info,
                              text *log, tl_error *err);
bool backend_compile(const backend *api, const device_info *target, const kernel_source *source,
                     function_info *info, text *log, tl_error *err);
