/* What the harness and a worker say to each other. Both are the same binary, so structures cross
 * as they are. Every request gets one reply; tensors cross in shared memory. */
#pragma once

#include "backends/backend.h"
#include "harness/model/poison.h"
#include "harness/model/result.h"

/* Names the folder in which a worker works, if that is not where it starts. */
#define WORKER_FOLDER_VARIABLE "TLBENCH_WORKER_FOLDER"
#define WORKER_COMMAND "__worker"

enum { WORKER_SOCKET = 3, MOST_LOADED_JOBS = 8, LARGEST_MESSAGE = 64 << 20 };

typedef enum {
    REQUEST_LIST,          /* list_request -> device_info[] */
    REQUEST_OPEN,          /* open_request -> device_info */
    REQUEST_MAP,           /* map_request, with a file descriptor */
    REQUEST_BUILD,         /* build_request and its strings -> build_reply and the log */
    REQUEST_SETUP,         /* setup_request */
    REQUEST_PROBES,        /* nothing: builds the probes, and measures floor and peaks */
    REQUEST_LAUNCH,        /* launch_request -> launch_report, and any counts */
    REQUEST_LAUNCH_SPARSE, /* launch_request and job_pages -> launch_report and job_pages */
    REQUEST_CEILING,       /* nothing -> device_peaks, measured afresh and generously */
    /* The harness holds the card for these four. */
    REQUEST_START_TIMING, /* timing_request -> timing_report */
    REQUEST_SAMPLE,       /* int job_index -> timing_report */
    REQUEST_END_TIMING,   /* int job_index -> timing_report */
    REQUEST_FIND_SPIKES,  /* int job_index -> timing_report; spoils the last timed output */
    REQUEST_TRY_REPEATS,  /* likewise */
    REQUEST_COLLECT,      /* int job_index -> launch_report, for the last timed launch */
    REQUEST_RELEASE,      /* nothing: frees all buffers and unmaps all tensors */
    REQUEST_POOL,         /* nothing -> pool_figures */
    REQUEST_ADVISE,       /* advice_request -> text */
    REPLY_DONE,
    REPLY_ERROR, /* tl_error, and for a build the log */
} message_type;

typedef struct {
    message_type type;
    text body;
    int fd; /* passed along with it, or -1 */
} message;

/* False if the other side has gone. */
bool message_send(int socket, message_type type, const void *body, size_t length, int fd);
/* Reuses the body's memory. False at the end of the stream or for anything malformed. */
bool message_receive(int socket, message *out);

typedef struct {
    char backend[16];
    open_options options;
} list_request;

typedef struct {
    int index;
    bool chooses_context;
} open_request;

typedef struct {
    char backend[16];
    bool has_problem;
    tl_error problem;
} advice_request;

typedef enum {
    SET_INPUTS,         /* the case's own */
    SET_FRESH_INPUTS,   /* of another seed */
    SET_CHANGED_INPUTS, /* the case's own but for a few stretches, which differ by the launch */
    SET_TIMED_INPUTS,   /* what timed launches mix with the case's own */
    SET_OUTPUTS,
    SET_COUNT
} tensor_set;

typedef struct {
    tensor_set role;
    size_t bytes;
} map_request;

/* Followed by the constants, the source's bytes and a NUL, and then these strings, each ended by
 * a NUL: path, entry, compiler, each macro's name and value, the include folders, the options. */
typedef struct {
    char backend[16], arch[32]; /* with an arch, compile for it and load nothing */
    language language;
    dtype dtype;
    size_t size, macro_count, include_count, option_count, constant_count;
    uint32_t local[3], subgroup_size, cacheable;
    uint64_t pointer_args;
    digest key;
} build_request;

typedef struct {
    int function;
    function_info info;
    double compile_ns;
} build_reply;

/* A loaded job holds one job and its buffers. Setting up loaded job 0 frees all loaded jobs. */
typedef struct {
    int job_index;
    job job;
} setup_request;

typedef struct {
    int job_index;
    tensor_set inputs;
    bool keep_scratch, keep_outputs;
    int64_t repeats; /* launches before the one whose output is read */
    double timeout_s;
    uint32_t loops_to_spare; /* see `device` */
    simulation_terms simulation;
    unsigned sparse_inputs; /* of a sparse launch: a bit for each buffer that `inputs` fills */
    poison_style poison[MAX_BUFFERS][ZONE_COUNT];
} launch_request;

/* PAGE_BYTES of one of a job's buffers. */
typedef struct {
    size_t index;
    int buffer;
    bool is_written;
} job_page;

/* Elements that a launch should have left alone. For a guard, `first` and `last` count away from
 * the buffer, from 1; inside an input they are indices, and in gaps offsets from its start. */
typedef struct {
    int64_t count, first, last;
    bool to_the_edge; /* of the guard, so other memory may be damaged too */
} damage;

typedef struct {
    damage damage[MAX_BUFFERS][ZONE_COUNT];
    bool cut_short;
    bool written_late; /* a buffer that is written in place changed after the clock had stopped */
    bool unguarded;    /* a buffer is so near the device's limit that no guard fits behind it */
    double upload_ns, launch_ns, download_ns;
    double repeats_ns; /* all of the repeats, on the host's clock */
    /* On a simulated device */
    hazard found;
    uint64_t steps, thread_steps, groups, groups_run;
    bool has_signalled;
    char subgroup_place[sizeof((hazard){0}.place)], loop_place[sizeof((hazard){0}.place)],
        contended_place[sizeof((hazard){0}.place)], signal_place[sizeof((hazard){0}.place)];
    uint32_t atomic_reads;
} launch_report;

typedef struct {
    int job_index;
    bool cold;
    bool varies;        /* each launch gets inputs that no launch has had, and poisoned outputs */
    bool unpins;        /* the cache, before each batch on new inputs */
    bool distrusts;     /* look for work that is skipped, or left undone on return */
    tensor_set checked; /* the inputs of the last launch, whose output is collected */
    size_t shift_steps[MAX_TENSORS]; /* as inputs_shift_step gives them */
    double timeout_s, estimate_ns;
} timing_request;

/* Single launches: on inputs like those of the samples, on SET_CHANGED_INPUTS, and on those again.
 */
typedef struct {
    double usual_ns, new_ns, repeat_ns;
    double second_repeat_ns; /* only where launches share their data */
} repeat_times;

typedef struct {
    timing so_far;
    double clock_ns[2];  /* the worker's, as it began and ended this request */
    bool left_unwritten; /* an output still held its poison when a launch had ended */
    bool shares_data;    /* a batch has several launches on the same inputs */
    repeat_times repeats;
    double spikes_ns; /* what rare slow launches add to the average one */
} timing_report;

typedef struct {
    int64_t requests, allocations;
    size_t peak_bytes;
} pool_figures;
