/* What a run has to say that is not about one result. */
#pragma once

#include "harness/model/record.h"

typedef enum { NOTE_INFORMS, NOTE_MAKES_INCOMPLETE, NOTE_MAKES_SLOWER } note_effect;

/* The enum's name, the word under which it is stored, and what it does to the run's verdict. */
#define EACH_NOTE_KIND(X)                                                                          \
    X(UNKNOWN, "", INFORMS)                                                                        \
    X(PROBLEM, "problem", MAKES_INCOMPLETE)                                                        \
    X(IDLE, "idle", INFORMS) /* this shard had no case for its subject; merge judges that */       \
    X(UNAVAILABLE, "unavailable", INFORMS) /* a backend that nobody asked for */                   \
    X(UNCOVERED, "uncovered", INFORMS)                                                             \
    X(UNTRIED, "untried", INFORMS) /* what any check of this kind leaves out */                    \
    X(SAMPLE, "sample", INFORMS)   /* the simulator took only some of the cases of a device */     \
    X(VALUES_ONLY, "values only", INFORMS) /* why the simulator did not see all of a kernel */     \
    X(GUARDS, "guards", INFORMS)                                                                   \
    X(SHARDS, "shards", INFORMS)                                                                   \
    X(TUNING, "tuning", INFORMS)                                                                   \
    X(DIFFERS, "differs", INFORMS) /* from the replayed run */                                     \
    /* Of `run --against` */                                                                       \
    X(AGAINST, "against", INFORMS)                                                                 \
    X(SLOWER, "slower", MAKES_SLOWER)                                                              \
    X(UNDECIDED, "undecided", MAKES_INCOMPLETE)

typedef enum {
#define X(name, word, effect) NOTE_##name,
    EACH_NOTE_KIND(X)
#undef X
        NOTE_KIND_COUNT
} note_kind;

extern const char *const NOTE_KIND_NAMES[NOTE_KIND_COUNT];

/* What never ran, where that is the problem. Another shard can make it good. */
typedef enum { MISSED_NOTHING, MISSED_SUBJECT, MISSED_EVERYTHING, MISSED_COUNT } note_missed;

extern const char *const NOTE_MISSED_NAMES[MISSED_COUNT];

/* The subject is a kernel, a device, both or neither. What never ran and is no kernel's file stands
 * in `device`: a backend, a device, a dtype, a pattern or a built-in kernel. */
#define EACH_NOTE_FIELD(X)                                                                         \
    X(note_kind, kind, REQUIRED)                                                                   \
    X(const char *, kernel, OPTIONAL)                                                              \
    X(const char *, device, OPTIONAL)                                                              \
    X(const char *, text, REQUIRED)                                                                \
    X(note_missed, missed, OPTIONAL)

typedef struct {
    RECORD_MEMBERS(EACH_NOTE_FIELD)
} run_note;

typedef enum {
#define X(type, name, use) NOTE_FIELD_##name,
    EACH_NOTE_FIELD(X)
#undef X
} note_field;

typedef ARRAY(run_note *) note_list;

/* `kernel_name` and `device_name` may be NULL. The note keeps the pointers. */
run_note *note_new(arena *pool, note_kind kind, const char *kernel_name, const char *device_name,
                   const char *words);
note_effect note_effect_of(note_kind kind);
/* The problem of a run in which no case ran. */
run_note note_nothing_ran(void);
