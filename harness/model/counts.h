/* What the simulator has counted in one run of a kernel, as it is stored. These are records like
 * those of run.h, and docs/explain.md says what the fields mean. */
#pragma once

#include "base/counts.h"
#include "harness/model/record.h"

/* The arrays and strides are those of the line's most wasteful accesses. */
#define EACH_COUNTED_LINE_FIELD(X)                                                                 \
    X(const char *, file, SPARSE)                                                                  \
    X(int64_t, line, SPARSE)                                                                       \
    EACH_COUNT(X)                                                                                  \
    X(const char *, global_array, SPARSE)                                                          \
    X(int64_t, global_stride, SPARSE)                                                              \
    X(const char *, shared_array, SPARSE)                                                          \
    X(int64_t, shared_stride, SPARSE)

typedef struct {
    RECORD_MEMBERS(EACH_COUNTED_LINE_FIELD)
} counted_line;

typedef ARRAY(counted_line) counted_line_list;

#define EACH_COUNTED_LAUNCH_FIELD(X)                                                               \
    X(const char *, entry, REQUIRED)                                                               \
    X(int64_t, groups, REQUIRED)                                                                   \
    X(int64_t, groups_run, REQUIRED)                                                               \
    X(int64_t, threads, REQUIRED)      /* of a group */                                            \
    X(int64_t, shared_bytes, REQUIRED) /* likewise */                                              \
    X(natural, registers, OPTIONAL)                                                                \
    X(natural, spill_bytes, OPTIONAL)                                                              \
    X(int64_t, instructions, REQUIRED)                                                             \
    X(int64_t, code_instructions, REQUIRED) /* each counted once */

typedef struct {
    RECORD_MEMBERS(EACH_COUNTED_LAUNCH_FIELD)
} counted_launch;

typedef ARRAY(counted_launch) counted_launch_list;

/* Atomics are left out. The place is that of the instruction that uses the buffer most. */
#define EACH_COUNTED_BUFFER_FIELD(X)                                                               \
    X(const char *, name, REQUIRED)                                                                \
    X(int64_t, bytes, REQUIRED)                                                                    \
    X(int64_t, read_bytes, REQUIRED)                                                               \
    X(int64_t, written_bytes, REQUIRED)                                                            \
    X(int64_t, ideal_sectors, REQUIRED)                                                            \
    X(const char *, file, REQUIRED)                                                                \
    X(int64_t, line, REQUIRED)

typedef struct {
    RECORD_MEMBERS(EACH_COUNTED_BUFFER_FIELD)
} counted_buffer;

typedef ARRAY(counted_buffer) counted_buffer_list;

#define EACH_COUNTS_FIELD(X)                                                                       \
    X(counted_line, total, REQUIRED)                                                               \
    X(counted_launch_list, launches, REQUIRED)                                                     \
    X(counted_buffer_list, buffers, REQUIRED)                                                      \
    X(counted_line_list, lines, REQUIRED) /* by file, and then by line */

typedef struct {
    RECORD_MEMBERS(EACH_COUNTS_FIELD)
} stored_counts;

extern const value_type COUNTS_TYPE, COUNTED_LINE_TYPE, COUNTED_LAUNCH_TYPE, COUNTED_BUFFER_TYPE;
