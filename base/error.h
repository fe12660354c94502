/* Errors as values. A function that can fail returns false or NULL and fills in its last
 * argument; callers add context on the way up. */
#pragma once

#include <stdbool.h>

typedef enum {
    ERROR_FAILED,      /* anything that has no kind of its own */
    ERROR_UNAVAILABLE, /* a library, driver, tool or device is not there */
    ERROR_UNSUPPORTED, /* beyond a device's limits or features: a skip, not the kernel's fault */
    ERROR_BUILD,       /* the kernel does not compile, link or fit its header */
    ERROR_LOST,        /* a launch faulted; the device is unusable until its process restarts */
    ERROR_NO_MEMORY,   /* the host has run out of memory, which says nothing about the kernel */
    ERROR_OVERFLOW,    /* a number in a file is out of range */
    ERROR_RAISED,      /* a kernel in Python raised an exception, and its interpreter is sound */
    ERROR_MISMATCH,    /* likewise, but it returned tensors that do not fit the outputs */
    ERROR_MISCONDUCT,  /* likewise, but it answers a problem in a way that is not allowed */
    ERROR_UNFIT,       /* an op's reference cannot judge these inputs, which nobody asked for */
    ERROR_UNSTEADY,    /* an op's reference gives different answers for the same inputs */
} error_kind;

typedef struct {
    error_kind kind;
    bool is_installed;  /* what is unavailable is there, but broken */
    bool by_watchdog;   /* the device was lost because its driver ended a long launch */
    char message[1024]; /* one line, lower case, without a full stop */
} tl_error;

void error_record(tl_error *err, error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void error_record_context(tl_error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Whether the machine is at fault, and not the kernel. */
static inline bool error_is_skip(const tl_error *err) {
    return err->kind == ERROR_UNAVAILABLE || err->kind == ERROR_UNSUPPORTED ||
           err->kind == ERROR_NO_MEMORY;
}

static inline bool error_outcome(void) {
    return false;
}

/* All three give false, for `return error_set(err, ...)`. */
#define error_set(err, ...) (error_record(err, ERROR_FAILED, __VA_ARGS__), error_outcome())
#define error_set_kind(err, kind, ...) (error_record(err, kind, __VA_ARGS__), error_outcome())
/* Puts "context: " before the message and keeps the kind. */
#define error_prefix(err, ...) (error_record_context(err, __VA_ARGS__), error_outcome())
