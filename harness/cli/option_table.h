/* The one table of commands and flags. Parsing, help, the man page and completion all read it. */
#pragma once

#include "harness/cli/options.h"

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
    size_t offset;     /* in `options` */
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

static inline bool flag_applies(const flag_entry *f, verb id) {
    return f->commands >> id & 1;
}
