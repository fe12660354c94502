/* Why a result is no plain pass. Results that went wrong in the same way have the same cause. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The enum's name, and the words under which it is stored. See docs/checking.md. */
#define EACH_CAUSE(X)                                                                              \
    X(NONE, "")                                                                                    \
    /* Failures */                                                                                 \
    X(WRONG, "wrong")                                                                              \
    X(NAN, "nan")                                                                                  \
    X(UNWRITTEN, "unwritten")                                                                      \
    X(BIASED, "biased")                                                                            \
    X(STATE, "state")                                                                              \
    X(TIMED, "timed")                                                                              \
    X(SANITIZER, "sanitizer")                                                                      \
    X(CRASH, "crash")                                                                              \
    X(EXCEPTION, "exception")                                                                      \
    X(MISMATCH, "mismatch")     /* of what a Python kernel returns, and the outputs */             \
    X(MISCONDUCT, "misconduct") /* of an answer to a problem */                                    \
    X(TIMEOUT, "timeout")                                                                          \
    X(BUILD, "build")                                                                              \
    X(DEFAULTS, "defaults") /* the file as written is wrong, though a tuned variant is not */      \
    /* Failures that the simulator finds, each at a place in the source */                         \
    X(RACE, "race")                                                                                \
    X(BARRIER, "barrier")                                                                          \
    X(SUBGROUP, "subgroup")                                                                        \
    X(UNSET, "unset")                                                                              \
    X(BOUNDS, "bounds")                                                                            \
    X(MISALIGNED, "misaligned")                                                                    \
    X(ASYNC, "async")                                                                              \
    /* Failures whose subject is a buffer */                                                       \
    X(OVERRUN, "overrun")                                                                          \
    X(UNDERRUN, "underrun")                                                                        \
    X(MODIFIED, "modified")                                                                        \
    X(OVERREAD, "overread")                                                                        \
    X(UNDERREAD, "underread")                                                                      \
    X(GAP_READ, "gap read")                                                                        \
    X(GAP_WRITE, "gap write")                                                                      \
    X(OVERWRITES, "overwrites") /* what it should add to */                                        \
    X(STALE, "stale")                                                                              \
    /* Skips */                                                                                    \
    X(REQUIRE, "require")                                                                          \
    X(LIMIT, "limit")                                                                              \
    X(FICKLE, "fickle") /* a host function took the case, and declined a later launch of it */     \
    X(LARGE, "large")                                                                              \
    X(MEMORY, "memory") /* tlbench's own ran out, so the run cannot pass */                        \
    X(LOOP_CAP, "loop cap")                                                                        \
    X(WATCHDOG, "watchdog")         /* the driver would reset the card before the launch ends */   \
    X(BUDGET, "budget")             /* the simulator's */                                          \
    X(UNSIMULATED, "not simulated") /* the simulator lacks something that the kernel uses */       \
    X(TOO_WEAK, "too weak")                                                                        \
    X(ADVISORY, "advisory")                                                                        \
    X(UNFIT, "unfit") /* the reference of a user's op cannot judge the pattern */                  \
    X(DROPPED, "dropped")                                                                          \
    X(UNAVAILABLE, "unavailable")                                                                  \
    X(REFERENCE, "reference")                                                                      \
    X(WAS_WRONG, "was wrong") /* of a kernel's version in git, like the next */                    \
    X(WAS_UNBUILT, "did not build")                                                                \
    /* Candidates of tune */                                                                       \
    X(CHECK, "check") /* the fastest, but it did not get through a full check */                   \
    X(SLOW, "slow")   /* it passed, and was dropped after one sample */

typedef enum {
#define X(name, words) CAUSE_##name,
    EACH_CAUSE(X)
#undef X
        CAUSE_UNKNOWN /* stored words that this version lacks; they are the subject */
} cause_kind;

enum { CAUSE_BYTES = 64 };

typedef struct {
    cause_kind kind;
    char subject[CAUSE_BYTES]; /* or "" */
    uint64_t place; /* stands for the line that the simulator names, or is 0; not stored */
} result_cause;

typedef struct {
    char text[CAUSE_BYTES];
} cause_words;

result_cause cause_about(cause_kind kind, const char *subject);
result_cause cause_at(cause_kind kind, const char *place);
bool cause_equal(const result_cause *a, const result_cause *b);
/* "overrun y", and back. Any text survives the round trip. */
cause_words cause_format(const result_cause *cause);
result_cause cause_parse(const char *words);
/* Whether elements were written, and are beyond their limit. */
bool cause_is_wrong_value(cause_kind kind);
