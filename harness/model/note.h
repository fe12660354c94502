/* What a run has to say that is not about one result. */
#pragma once

#include "harness/model/record.h"

typedef enum { NOTE_INFORMS, NOTE_MAKES_INCOMPLETE, NOTE_MAKES_SLOWER } note_effect;

/* The enum's name, the word under which it is stored, and what it does to the run's verdict. */
#define EACH_NOTE_KIND(X)                                                                          \
    X(UNKNOWN, "", INFORMS)                                                                        \
    X(PROBLEM, "problem", MAKES_INCOMPLETE)                                                        \
    X(NEVER_RAN, "problem", MAKES_INCOMPLETE) /* its subject, which another shard may run */       \
    X(NOTHING_RAN, "problem", MAKES_INCOMPLETE)                                                    \
    X(IDLE, "idle", INFORMS) /* this shard had no case for its subject; merge judges that */       \
    X(UNAVAILABLE, "unavailable", INFORMS) /* a backend that nobody asked for */                   \
    X(UNCOVERED, "uncovered", INFORMS)                                                             \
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

/* The words of the two kinds that are stored as problems. The store knows them again by these. */
#define NEVER_RAN_WORDS " never ran a case: "
#define NOTHING_RAN_WORDS "nothing ran"

/* The subject is a kernel, a device, both or neither. What never ran and is no kernel's file stands
 * in `device`: a backend, a device, a dtype, a pattern or a built-in kernel. */
#define EACH_NOTE_FIELD(X)                                                                         \
    X(note_kind, kind, REQUIRED)                                                                   \
    X(const char *, kernel, OPTIONAL)                                                              \
    X(const char *, device, OPTIONAL)                                                              \
    X(const char *, text, REQUIRED)

typedef struct {
    RECORD_MEMBERS(EACH_NOTE_FIELD)
} run_note;

typedef ARRAY(run_note *) note_list;

/* `kernel_name` and `device_name` may be NULL. The note keeps the pointers. */
run_note *note_new(arena *pool, note_kind kind, const char *kernel_name, const char *device_name,
                   const char *words);
note_effect note_effect_of(note_kind kind);
/* NOTE_PROBLEM for each sort of problem; any other kind as it is. */
note_kind note_general_kind(note_kind kind);
