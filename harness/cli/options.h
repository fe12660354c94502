/* The command line, parsed by the table in option_table.c. */
#pragma once

#include "base/text.h"

typedef enum {
    VERB_RUN,
    VERB_CHECK,
    VERB_REPORT,
    VERB_COMPARE,
    VERB_REPLAY,
    VERB_TUNE,
    VERB_MERGE,
    VERB_NEW,
    VERB_LIST,
    VERB_DEVICES,
    VERB_DOCTOR,
    VERB_PRINT,
    VERB_COUNT
} verb;

/* What was typed. A text is NULL and a list empty where its flag is absent. */
typedef struct {
    arena pool;
    verb id;
    const char *typed; /* the whole line, quoted for a shell */
    char **words;      /* the same as argv */
    string_list operands;
    string_list suites, kernels, sets, dtypes, patterns, backends, devices, defines, archs;
    string_list inputs, statuses;
    const char *op, *db, *seed, *label, *timeout, *cache, *format, *output, *dump, *duration;
    const char *lang, *from, *entry, *repeat, *threshold, *model, *baseline, *shard, *budget;
    const char *against;
    bool no_time, verbose, strict, large, fail_fast, dry_run, help;
    bool allow_missing, allow_different, baselines, history, untuned, print_defines, resume;
    bool quick, thorough, unaligned, sanitize, compile_only;
} options;

/* `argv[1]` is the command. */
bool options_parse(int argc, char **argv, options *out, tl_error *err);
void options_free(options *o);
