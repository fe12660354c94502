/* The harness's end of a worker. One thread uses a client at a time. */
#pragma once

#include "base/tree_copy.h"
#include "harness/worker/protocol.h"

#include <sys/types.h>

typedef struct {
    pid_t pid; /* 0 when no worker is running */
    int socket, pipe;
    text output;             /* what it printed; the caller clears this */
    bool timed_out;          /* its last end was a launch's timeout */
    bool touched_bad_memory; /* its last end was a segmentation fault or a bus error */
    bool is_near_ulimit;     /* on memory, so that a driver may fail for that in any way */
    size_t memory_kills;     /* host_memory_kills, when it was last looked at */
    const tree_copy *tree;   /* in which it runs, for a kernel's version from git; or NULL */
    const char *read_log;    /* for today's version of such a kernel; or NULL */
    bool is_in_python;       /* it is an interpreter that loads the worker's library */
    message reply;
} worker_client;

/* TLBENCH_WORKER_LIBRARY, which the wheel sets, or NULL. Without it, a worker loads libpython. */
const char *worker_library(void);
/* `tool` may be NULL. */
bool worker_start(worker_client *w, const sanitizer_tool *tool, tl_error *err);
/* Lets it exit, so that `output` is complete, or kills it. Accepts a stopped worker. */
void worker_stop(worker_client *w, bool gently);
void worker_free(worker_client *w);

/* Sends a request, with `fd` unless that is -1, and copies the first `reply_bytes` of the answer
 * to `reply`. If the worker dies or is silent for `seconds`, it is stopped and the error is
 * ERROR_LOST. It is stopped after ERROR_NO_MEMORY too. */
bool worker_call(worker_client *w, message_type type, const void *body, size_t length, int fd,
                 double seconds, void *reply, size_t reply_bytes, tl_error *err);
/* The text that followed the last answer's `reply_bytes`, or its error. */
const char *worker_reply_text(const worker_client *w, size_t reply_bytes);

/* Memory that a worker can map. Starts as {0}. */
typedef struct {
    char *data;
    size_t bytes;
    int fd;
    uint64_t serial; /* changes when the memory is replaced */
} shared_memory;

/* Makes it hold at least `bytes`; its contents may be lost. Failure is ERROR_NO_MEMORY. */
bool shared_memory_reserve(shared_memory *r, size_t bytes, tl_error *err);
void shared_memory_free(shared_memory *r);
