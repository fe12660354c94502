#include "harness/commands/own_output.h"

#include "base/text.h"

#include <string.h>

enum { END_BYTES = 4096 };

#define GAP "[[:space:]]*"
#define REST "[^\n]*\n"
#define PLACE "[a-z]+(:[0-9]+)?"
#define OBJECT(key) "^\\{" GAP "\"" key "\":" GAP
/* A list that is empty, or whose first item begins with one key and has another. */
#define LIST(key, first, later) OBJECT(key) "\\[" GAP "(]|\\{" GAP "\"" first "\":.*\"" later "\":)"
/* A line, with what is wrapped onto further ones. */
#define LAST(line) "\n" line REST "( " REST ")*$"
#define TOTALS LAST("[A-Z]+: [0-9]+ passed, [0-9]+ failed, [0-9]+ skipped")

/* Regular expressions. A new kind of output needs a row. */
static const struct {
    const char *opening, *closing; /* NULL: any */
} OUTPUTS[] = {
    {OBJECT("(run|base)") "\\{.*\"uuid\":.*\"started_at\":", NULL},
    {OBJECT("kernel") ".*\"sampled\":" GAP "[a-z]+," GAP "\"findings\":", NULL},
    {LIST("builds", "kernel", "arch"), NULL},
    {LIST("checks", "name", "status"), NULL},
    {LIST("devices", "device", "backend"), NULL},
    {LIST("kernels", "name", "dtypes"), NULL},
    {LIST("ops", "name", "summary"), NULL},
    {LIST("plan", "op", "pattern"), NULL},
    {LIST("runs", "id", "uuid"), NULL},
    {LIST("suites", "name", "cases"), NULL},
    {LIST("support", "op", "dtypes"), NULL},
    {LIST("winners", "[a-z_]+", "tuned_from"), NULL},
    {"^(run_id,id,)?op,dtype,shape,pattern,(seed,kernel,tier|kernel,precision),", NULL},
    {"^## [^ ]+ tlbench [A-Z]+[: ]", NULL},
    {"^<!DOCTYPE html>.*<title>tlbench</title>", NULL},
    {"^<\\?xml [^>]*>" GAP "<testsuites name=\"tlbench", NULL},
    {"^(Run [0-9]+[: ]|Devices\n|[A-Z]{4,} )", TOTALS},
    /* Of `explain`: with any figures, and with none */
    {"^[^\n]+: .*\n(It executes nothing in this case|It moves [^\n]* global memory, |On the "
     "[^\n]*:\n[^\n]* under ncu)",
     "\n( +all +100%|--verbose shows [0-9]+ more line|bank conflicts  )" REST "$"},
    {"^[^\n]+: " REST "( " REST ")*\nFAIL  It fails on " PLACE ": ", LAST("FAIL  It fails on ")},
    {"^Base: run [0-9]+", LAST("[A-Z]+ +at a threshold of ")},
    {"^[^\n]*(, for [^ ]+ [a-z0-9]+ |: [^\n]* of tensors|Dry run: |.*\nDry run: )",
     "(^|\n)Dry run: [0-9]+ cases?; " REST "$"},
    {"^[^\n]* for ", LAST("[0-9]+ of [0-9]+ builds? compiled\\. ")},
    {"^" PLACE " +[a-z ]+: ", LAST("[0-9]+ working devices?, [0-9]+ problem")},
    {"^" PLACE " +" REST "( " REST ")* {10}driver {4}" REST "( " REST ")* {10}compiler  ", NULL},
    {"^[a-z]+ +unavailable: ", "`tlbench doctor` says what to do about those " REST "$"},
    {"^[[:alnum:]_]+ +[^\n]* -> ", LAST("`tlbench list ops --op NAME` adds ")},
    {"^[[:alnum:]_]+: " REST "( " REST ")*  inputs {5}.*\n  patterns   ", NULL},
    {"^kernel +dtypes +backends\n", NULL},
    {"^suite +cases  description\n", NULL},
    {"^ +run started \\(UTC\\) +label ", NULL},
    {"^\\| op \\| dtypes \\| cuda \\|", "( (yes|no) \\||-\\|)\n$"},
    /* All that `tune --defines` writes. */
    {"^(\n?// [^\n]* on [^\n]* \\([a-z]+\\), [^\n]*: [^\n]*s\n(#define " REST ")+)+$", NULL},
};

bool text_is_own_output(const char *start, bool is_whole) {
    size_t length = strlen(start);
    const char *end = start + (length - MIN(length, END_BYTES));
    for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++)
        if ((!OUTPUTS[i].closing || !is_whole || string_matches(end, OUTPUTS[i].closing, 0)) &&
            string_matches(start, OUTPUTS[i].opening, 0))
            return true;
    return false;
}
