/* The one table of commands and flags. Parsing, help, the man page and completion all read it. */
#pragma once

#include <stdbool.h>

typedef enum {
    VERB_RUN,
    VERB_CHECK,
    VERB_REPORT,
    VERB_COMPARE,
    VERB_REPLAY,
    VERB_TUNE,
    VERB_EXPLAIN,
    VERB_MERGE,
    VERB_NEW,
    VERB_LIST,
    VERB_DEVICES,
    VERB_DOCTOR,
    VERB_PRINT,
    VERB_COUNT
} verb;

typedef enum {
    FLAG_SUITE,
    FLAG_OP,
    FLAG_MODEL,
    FLAG_PROBLEM,
    FLAG_WORKLOADS,
    FLAG_PRECISION,
    FLAG_INPUT,
    FLAG_SET,
    FLAG_DTYPE,
    FLAG_PATTERN,
    FLAG_KERNEL,
    FLAG_STATUS,
    FLAG_BASELINE,
    FLAG_HISTORY,
    FLAG_BASELINES,
    FLAG_OVERRIDE,
    FLAG_BACKEND,
    FLAG_DEVICE,
    FLAG_QUICK,
    FLAG_THOROUGH,
    FLAG_FOR,
    FLAG_UNALIGNED,
    FLAG_SANITIZE,
    FLAG_NO_SIM,
    FLAG_COMPILE_ONLY,
    FLAG_ARCH,
    FLAG_STRICT,
    FLAG_LARGE,
    FLAG_SHARD,
    FLAG_BUDGET,
    FLAG_DEFINES,
    FLAG_RESUME,
    FLAG_UNTUNED,
    FLAG_FAIL_FAST,
    FLAG_DRY_RUN,
    FLAG_NO_TIME,
    FLAG_CACHE,
    FLAG_REPEAT,
    FLAG_AGAINST,
    FLAG_ALLOW_MISSING,
    FLAG_THRESHOLD,
    FLAG_COUNTS,
    FLAG_NCU,
    FLAG_ALLOW_DIFFERENT,
    FLAG_TIMEOUT,
    FLAG_SEED,
    FLAG_DUMP,
    FLAG_LANG,
    FLAG_FROM,
    FLAG_ENTRY,
    FLAG_LABEL,
    FLAG_DB,
    FLAG_FORMAT,
    FLAG_OUTPUT,
    FLAG_VERBOSE,
    FLAG_HELP,
    FLAG_COUNT
} flag;

typedef enum {
    TAKES_NOTHING,
    TAKES_TEXT,
    TAKES_WORDS /* split at commas */,
    TAKES_MANY /* repeats */
} flag_kind;

/* What a shell offers for a value or an operand. */
typedef enum {
    OFFER_NOTHING,
    OFFER_FILES,
    OFFER_FOLDERS,
    OFFER_WORDS, /* those that its placeholder spells out: "cold|hot" */
    OFFER_SUITES,
    OFFER_OPS,
    OFFER_DTYPES,
    OFFER_PATTERNS,
    OFFER_STATUSES,
    OFFER_BACKENDS,
    OFFER_BACKENDS_OR_AUTO,
    OFFER_DEVICES,
    OFFER_LANGUAGES,
    OFFER_FORMATS,
} offer;

typedef struct {
    const char *name, *value;
    flag_kind kind;
    flag id;
    unsigned commands; /* a bit for each verb */
    offer offers;
    const char *help;
} flag_entry;

typedef struct {
    const char *name, *operands;
    offer offers;
    const char *summary;
    const char *examples; /* a line each */
} command_entry;

typedef struct {
    const char *name, *meaning;
} term_entry;

/* All but COMMANDS end with an entry whose name is NULL. */
extern const flag_entry FLAGS[];
extern const command_entry COMMANDS[VERB_COUNT];
extern const term_entry EXIT_CODES[], VARIABLES[];

const char *flag_name(flag id);
/* Whether it gives a run or a comparison, and so has every format. */
bool verb_has_results(verb id);

static inline bool flag_applies(const flag_entry *f, verb id) {
    return f->commands >> id & 1;
}
