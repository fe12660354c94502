/* What a backend provides. A backend knows no op, and only worker processes call one.
 *
 * Every call is synchronous and made from one thread. Destructors accept NULL. Error kinds
 * matter (base/error.h): UNAVAILABLE and UNSUPPORTED become skips, BUILD becomes build_error,
 * and LOST or FAILED during a launch becomes crash. */
#pragma once

#include "base/counts.h"
#include "base/device_info.h"
#include "base/dtype.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/hazard.h"
#include "base/tensor_map.h"
#include "base/text.h"
#include "include/tlbench.h"
#include "source/kernel_source.h"

enum { MAX_DEVICES = 64, MAX_BLOCK_BYTES = 4096 };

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
    bool hosts_python; /* and nothing else, so libraries that could clash with its own stay out */
    bool hosts_sycl;   /* so its buffers must have addresses */
    bool avoids_cache; /* the driver's own, in which a damaged entry can end the process */
} open_options;

/* Launching */

typedef struct {
    device_buffer *buffer;
    size_t offset, bytes;
} buffer_range;

/* A place in an arg_block that the backend fills in, with the address that lies `displacement`
 * bytes after the start of `range`, or with a descriptor of the tensor at that address. */
typedef struct {
    size_t offset; /* in the block */
    buffer_range range;
    int64_t displacement;
    const tensor_map *map; /* NULL: the address itself, in 8 bytes; else TENSOR_MAP_BYTES */
} arg_patch;

/* An argument as bytes: a struct, a vector, a tensor map, or a scalar that has no kind of its own.
 * Only devices with `has_pointers` get patches, and only those with `has_tensor_maps` get maps. */
typedef struct {
    const void *bytes; /* zeros where the patches go */
    size_t size;       /* all blocks of a launch together have at most MAX_BLOCK_BYTES */
    const arg_patch *patches;
    size_t patch_count;
} arg_block;

typedef enum {
    ARG_BUFFER, /* the offset obeys offset_align; the size is a multiple of 4 */
    ARG_NULL,   /* a null pointer; in GLSL a binding that the shader must not use */
    ARG_SHARED,
    ARG_I32,
    ARG_I64,
    ARG_F16,
    ARG_F32,
    ARG_F64,
    ARG_BLOCK, /* by value. Never for GLSL or SPIR-V, which get its members one by one */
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
        const arg_block *block;
    };
    /* The kernel gets a pointer this many bytes after the start of `range`, and may reach all of
     * the range from it. Always 0 on a device without `has_pointers`. */
    int64_t displacement;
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
    tlbench_strides *strides;    /* beside `shapes` */
    uint64_t threads[3]; /* of Metal's grid, whose last groups may be smaller; zeros if whole */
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

/* Who waits for whom in a kernel that uses atomics. */
typedef enum {
    TURNS_USUAL,
    TURNS_FIRST_LAGS,      /* the first of several groups runs last */
    TURNS_PARKED,          /* the first subgroup to make each atomic access waits behind it */
    TURNS_PARKED_REVERSED, /* the same, with groups and subgroups in the reverse order */
    TURNS_HELD,            /* atomics whose results are not used take effect as late as they may */
    TURNS_ONE_PAUSES, /* groups run one by one, but the first to make one atomic read ends last */
} turn_order;

/* How a device that `is_simulated` runs a batch's launches. Zeros ask for the usual. */
typedef struct {
    /* Runs the build that keeps every access of the source, with subgroups in the reverse order. */
    bool literal;
    /* Plain accesses to large buffers are checked but not made: reads give 0, and no page counts.
     */
    bool only_addresses;
    turn_order turns;
    uint32_t pausing_read; /* with TURNS_ONE_PAUSES: which of the `atomic_reads`, from 0 */
    /* The batch is cut short after this many instructions of a subgroup; 0: never. */
    uint64_t most_steps;
    /* Unless both are 0, only this many groups at each end of a grid are run. */
    uint64_t first_groups, last_groups;
    uint64_t omitted_groups; /* the last groups then end so many before the grid's end */
    /* Unless 0, the batch lists the pages that it touches, and is cut short once there are more. */
    size_t most_pages;
    bool counts;             /* what each line of the source does */
    uint64_t sampled_groups; /* unless 0, about so many groups of a launch run, evenly spread */
} simulation_terms;

/* Commands run in order, each seeing all writes of those before it. */
typedef struct {
    const command *commands;
    size_t count;
    size_t first_timed; /* the device's clock is read before this command and after the last */
    bool hold;          /* let nothing start until all is queued, so that the host is not timed */
    /* Batches with the same serial, unless it is 0, are the same in all else too, and nothing that
     * they use is released in between. So a backend may keep what it made of the first. */
    uint64_t serial;
    simulation_terms simulation;
} batch;

enum { PAGE_BYTES = 4096 };

/* Of described data, from whose start the pages are counted. */
typedef struct {
    device_buffer *buffer;
    size_t index;
    bool is_written;
} touched_page;

typedef struct {
    double elapsed_ns;
    bool held;      /* the hold was asked for and kept */
    bool cut_short; /* the driver's loop cap, or `most_steps`, ended a loop in this batch */
    /* On a simulated device */
    const hazard *found;   /* the first, which ended the batch; or NULL. Good until the next run */
    uint64_t steps;        /* instructions of subgroups */
    uint64_t thread_steps; /* the same, for each thread that took part */
    uint64_t groups, groups_run; /* of all its launches */
    bool has_signalled;          /* through global memory: by an atomic, or a volatile access */
    const char *subgroup_place;  /* FILE:LINE where lanes first exchanged values, or NULL */
    const char *loop_place;      /* FILE:LINE of the loop that went round last, or NULL */
    const char *contended_place; /* FILE:LINE of an atomic that let others go first, or NULL */
    const char *signal_place;    /* with TURNS_HELD, of a later one that overtook it, or NULL */
    uint32_t atomic_reads; /* instructions that a subgroup could pause after, if any was parked */
    const touched_page *pages; /* each once. Good until the next run */
    size_t page_count;
    const char *counts; /* as JSON, if they were asked for. Good until the next run */
} batch_result;

typedef struct {
    int64_t step, count;
} buffer_axis;

/* What a simulated device must know of a buffer to judge its use and to speak of it. */
typedef struct {
    const char *name;
    dtype type;
    int rank; /* of a dense tensor, whose elements are then named by their indices; else 0 */
    const int64_t *dims;
    /* Of a tensor with gaps, which no kernel may write to: the dimensions along which it moves, the
     * widest step first. Steps are in bytes, and the last one is that of an element's own bytes. */
    size_t axis_count;
    const buffer_axis *axes;
    size_t spare_bytes; /* behind the data, which the kernel may read as well */
    bool is_result;     /* what it holds after the batch matters */
} buffer_facts;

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

/* How to start a worker under a tool that reads a card's counters. */
typedef struct {
    /* Like a sanitizer's `find`. */
    bool (*find)(arena *pool, sanitizer_tool *tool, tl_error *err);
    /* Appends the launches that such a worker has printed figures of. Without any, it fails with
     * the tool's own reason. */
    bool (*read)(arena *pool, const char *output, profiled_launches *out, tl_error *err);
} backend_profiler;

struct backend {
    const char *name;
    unsigned languages; /* LANGUAGE_BITs that its devices may build */
    /* Its devices are another backend's, behind a library. Unless it is named, it is opened only
     * for kernels that no other backend's real devices run. */
    bool is_layer;

    /* Lists at most MAX_DEVICES, quickly: it creates no context and compiles nothing. With no
     * library or no device it fails with ERROR_UNAVAILABLE and the reason. It may set the
     * driver's environment variables, so `open` must be given the same options. */
    bool (*enumerate)(const open_options *options, device_info *devices, size_t *count,
                      tl_error *err);
    /* Follows `enumerate`. The device's `info` is complete, `compiler` and `loop_cap` too. */
    device *(*open)(int index, const open_options *options, tl_error *err);
    void (*close)(device *dev);

    /* Device-local, aligned to 256 bytes or more. Out of memory is ERROR_UNSUPPORTED, or
     * ERROR_NO_MEMORY where the device's memory is the host's. A simulated device's buffer holds
     * zeros, and takes memory only where it is written. */
    device_buffer *(*allocate)(device *dev, size_t bytes, tl_error *err);
    void (*release)(device *dev, device_buffer *buffer);
    bool (*write)(device *dev, buffer_range to, const void *from, tl_error *err);
    bool (*read)(device *dev, buffer_range from, void *to, tl_error *err);
    /* As `write`, with the patches made: for a kernel that takes a pointer to a struct or to a
     * tensor map. Only devices with `has_pointers` need it. */
    bool (*write_block)(device *dev, buffer_range to, const arg_block *block, tl_error *err);

    /* Never sees LANGUAGE_PORTABLE: call device_build. The compiler's messages go to `log`, with
     * the source's own file name and lines. `info` arrives as function_info_unknown(). */
    device_function *(*build)(device *dev, const kernel_source *source, function_info *info,
                              text *log, tl_error *err);
    void (*unload)(device *dev, device_function *function);
    bool (*run)(device *dev, const batch *work, batch_result *result, tl_error *err);

    /* Of a simulated device: `data` is exactly what a kernel may reach through any argument whose
     * range starts there. It holds until the buffer is released or that place is described again.
     * Without it a kernel may read and write an argument's whole range. */
    void (*describe)(device *dev, buffer_range data, const buffer_facts *facts);

    /* Optional: lets a sweep evict the lines that a kernel has asked the cache to keep. On CUDA
     * that makes each launch of a graph 0.35 us slower, so it is only for kernels that may pin. */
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
    const backend_profiler *profiler;   /* or NULL */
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
