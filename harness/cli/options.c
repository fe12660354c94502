#include "harness/cli/options.h"

#include "harness/report/layout.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    TAKES_NOTHING,
    TAKES_TEXT,
    TAKES_WORDS /* split at commas */,
    TAKES_MANY /* repeats */
} flag_kind;

#define IN(name) (1U << VERB_##name)
#define RUNNING (IN(RUN) | IN(CHECK) | IN(REPLAY))
#define REPORTING (RUNNING | IN(REPORT) | IN(COMPARE))
#define ANY (~0U)
#define AT(field) offsetof(options, field)

static const struct flag {
    const char *name, *value;
    flag_kind kind;
    size_t offset;
    unsigned commands;
    const char *help;
} FLAGS[] = {
    {"--suite", "NAME|FILE", TAKES_MANY, AT(suites), IN(RUN),
     "the cases of a built-in suite or a YAML file"},
    {"--op", "OP", TAKES_TEXT, AT(op), IN(RUN) | IN(NEW) | IN(LIST) | IN(REPORT), "only this op"},
    {"--model", "FILE", TAKES_TEXT, AT(model), IN(RUN) | IN(NEW),
     "the prefill and decode cases of a Hugging Face config.json"},
    {"--input", "NAME=FILE", TAKES_MANY, AT(inputs), IN(RUN) | IN(CHECK),
     "take an input from a .npy file, or from FILE.safetensors:TENSOR"},
    {"--set", "A=1,B=2", TAKES_WORDS, AT(sets), IN(RUN) | IN(CHECK) | IN(NEW) | IN(REPORT),
     "values for the op's parameters"},
    {"--dtype", "A,B", TAKES_WORDS, AT(dtypes), IN(RUN) | IN(CHECK) | IN(NEW) | IN(REPORT),
     "only these element types"},
    {"--pattern", "A,B", TAKES_WORDS, AT(patterns), IN(RUN) | IN(CHECK),
     "the input patterns to use"},
    {"--kernel", "A,B", TAKES_WORDS, AT(kernels), IN(RUN),
     "only these built-in kernels, such as tiled or matmul/naive; or none"},
    {"--kernel", "A,B", TAKES_WORDS, AT(kernels), IN(REPORT), "only these kernels"},
    {"--status", "A,B", TAKES_WORDS, AT(statuses), IN(REPORT), "only results with these statuses"},
    {"--baseline", "BACKEND", TAKES_TEXT, AT(baseline), IN(REPORT),
     "give speed-ups over this backend or device instead of cpu"},
    {"--history", "", TAKES_NOTHING, AT(history), IN(REPORT),
     "each case's time and error over the stored runs"},
    {"--baselines", "", TAKES_NOTHING, AT(baselines), IN(RUN) | IN(LIST),
     "add the libraries at hand: cuBLAS, cuDNN, CLBlast, OpenBLAS, PyTorch"},
    {"-D", "NAME=VALUE", TAKES_MANY, AT(defines), IN(RUN) | IN(CHECK) | IN(NEW),
     "override a name of the header"},
    {"--backend", "A,B|auto", TAKES_WORDS, AT(backends),
     RUNNING | IN(DEVICES) | IN(DOCTOR) | IN(REPORT),
     "only these backends, or the one best device"},
    {"--device", "ID", TAKES_WORDS, AT(devices), RUNNING | IN(DEVICES) | IN(DOCTOR) | IN(REPORT),
     "only these devices, such as opencl:1"},
    {"--quick", "", TAKES_NOTHING, AT(quick), IN(CHECK), "a sample of the small cases"},
    {"--thorough", "", TAKES_NOTHING, AT(thorough), IN(CHECK),
     "add dense sweeps, unaligned buffers and tensors past 2^31 elements"},
    {"--for", "TIME", TAKES_TEXT, AT(duration), IN(CHECK),
     "then draw random cases until this long has passed: 60s, 5m"},
    {"--unaligned", "", TAKES_NOTHING, AT(unaligned), IN(CHECK),
     "give buffers only the alignment that the header declares"},
    {"--sanitize", "", TAKES_NOTHING, AT(sanitize), IN(CHECK),
     "also run small cases under a race and memory checker"},
    {"--compile-only", "", TAKES_NOTHING, AT(compile_only), IN(CHECK),
     "compile for --arch and run nothing; needs no GPU"},
    {"--arch", "A,B", TAKES_WORDS, AT(archs), IN(CHECK), "targets such as sm_90a or gfx90a"},
    {"--strict", "", TAKES_NOTHING, AT(strict), RUNNING,
     "fail on patterns that are otherwise warnings, such as NaN inputs"},
    {"--large", "", TAKES_NOTHING, AT(large), IN(RUN),
     "run a suite's large cases on CPU devices too"},
    {"--fail-fast", "", TAKES_NOTHING, AT(fail_fast), RUNNING, "stop at the first failure"},
    {"--dry-run", "", TAKES_NOTHING, AT(dry_run), IN(RUN) | IN(CHECK) | IN(NEW),
     "show the plan and each argument's value, and run nothing"},
    {"--no-time", "", TAKES_NOTHING, AT(no_time), RUNNING, "check only"},
    {"--cache", "cold|hot", TAKES_TEXT, AT(cache), IN(RUN) | IN(REPLAY),
     "the device's cache while timing; cold by default"},
    {"--repeat", "N", TAKES_TEXT, AT(repeat), IN(RUN) | IN(REPLAY),
     "time every result in N fresh workers, so that compare knows the noise"},
    {"--threshold", "N%", TAKES_TEXT, AT(threshold), IN(COMPARE),
     "the slowdown that is a regression; 5% by default"},
    {"--allow-missing", "", TAKES_NOTHING, AT(allow_missing), IN(COMPARE),
     "results that passed in BASE may be skipped or absent in NEW"},
    {"--allow-different", "", TAKES_NOTHING, AT(allow_different), IN(COMPARE),
     "compare although the devices or the cache modes differ"},
    {"--timeout", "SECONDS", TAKES_TEXT, AT(timeout), RUNNING,
     "for one launch; 10 by default, more for large cases"},
    {"--seed", "N|random", TAKES_TEXT, AT(seed), IN(RUN) | IN(CHECK),
     "of the inputs and of generated shapes; 1 by default"},
    {"--dump", "DIR", TAKES_TEXT, AT(dump), RUNNING,
     "write inputs, expected and actual outputs as .npy"},
    {"--lang", "LANGUAGE", TAKES_TEXT, AT(lang), IN(NEW), "cuda, hip, opencl, glsl or portable"},
    {"--from", "FILE", TAKES_TEXT, AT(from), IN(NEW), "draft a header for a kernel in this file"},
    {"--entry", "NAME", TAKES_TEXT, AT(entry), IN(NEW), "the function, where the file has several"},
    {"--label", "TEXT", TAKES_TEXT, AT(label), RUNNING, "a name to find the run by"},
    {"--db", "FILE", TAKES_TEXT, AT(db), ANY, "the database; else TLBENCH_DB, else tlbench.db"},
    {"--format", "FORMAT", TAKES_TEXT, AT(format), REPORTING,
     "table, json, csv, markdown, junit or html"},
    {"--format", "FORMAT", TAKES_TEXT, AT(format), ANY & ~REPORTING & ~IN(NEW), "table or json"},
    {"--output", "FILE", TAKES_TEXT, AT(output), ANY, "write there instead of to standard output"},
    {"--verbose", "", TAKES_NOTHING, AT(verbose), ANY,
     "each result as it comes, what kernels print, and the buffer pool's figures"},
    {"--help", "", TAKES_NOTHING, AT(help), ANY, "this text"},
};

static const struct {
    const char *name, *operands, *summary, *example;
} COMMANDS[VERB_COUNT] = {
    {"run", "[FILE...]", "check, then time, kernels on every device",
     "tlbench run --suite attention\ntlbench run my.cu --set m=4096,n=4096,k=4096\ntlbench run "
     "--op softmax --set rows=64,cols=1000 --dtype f16"},
    {"check", "FILE...", "check kernels over generated shapes and input patterns",
     "tlbench check my.cl\ntlbench check my.cu --sanitize\ntlbench check my.cu --compile-only "
     "--arch sm_90a"},
    {"report", "[RUN]", "show a stored run, by id or label; the latest by default",
     "tlbench report\ntlbench report nightly --format json"},
    {"compare", "BASE NEW",
     "the regression gate; each is a run's id or label, a database or a JSON file",
     "tlbench compare main branch --threshold 3%\ntlbench compare baseline.json tlbench.db"},
    {"replay", "ID|FILE.json", "run a stored result, or a run's JSON, again",
     "tlbench replay 42 --dump tensors"},
    {"new", "[OP]", "write a starter kernel, or draft a header for yours",
     "tlbench new softmax --lang cuda --output my.cu\ntlbench new softmax --from theirs.cu --entry "
     "softmax_rows --output theirs.yaml"},
    {"list", "ops|kernels|suites|runs|support", "list what is built in, or stored",
     "tlbench list ops\ntlbench list kernels --op matmul"},
    {"devices", "", "list the devices, and why a backend has none", "tlbench devices"},
    {"doctor", "", "test each backend, and say what to do about problems",
     "tlbench doctor --backend opencl"},
};

static const struct flag *find_flag(verb id, const char *name, tl_error *err) {
    const char *valid[COUNT_OF(FLAGS)];
    size_t count = 0;
    bool known = false;
    name = string_equal(name, "-h") ? "--help" : string_equal(name, "-o") ? "--output" : name;
    for (const struct flag *f = FLAGS; f < FLAGS + COUNT_OF(FLAGS); f++) {
        bool applies = f->commands >> id & 1;
        if (applies && string_equal(f->name, name))
            return f;
        known |= string_equal(f->name, name);
        if (applies)
            valid[count++] = f->name;
    }
    if (known)
        error_set(err, "'%s' is not a flag of %s; see `tlbench %s --help`", name, COMMANDS[id].name,
                  COMMANDS[id].name);
    else
        error_unknown_name(err, "flag", name, valid, count);
    return NULL;
}

static bool store_value(options *o, const struct flag *f, const char *value, tl_error *err) {
    void *field = (char *)o + f->offset;
    string_list *list = field;
    if (f->kind == TAKES_NOTHING) {
        *(bool *)field = true;
        return !value || error_set(err, "%s takes no value", f->name);
    }
    if (!value || !*value)
        return error_set(err, "%s needs a value: %s %s", f->name, f->name, f->value);
    if (f->kind == TAKES_TEXT)
        *(const char **)field = value;
    else if (f->kind == TAKES_MANY)
        ARRAY_PUSH(list, value);
    else
        string_split(&o->pool, value, ',', list);
    return true;
}

static bool parse_flag(options *o, char **argv, int *index, tl_error *err) {
    const char *word = argv[*index];
    bool is_define = string_starts_with(word, "-D");
    size_t length = is_define ? 2 : strcspn(word, "=");
    const char *value = word[length] ? word + length + !is_define : NULL;
    const struct flag *f = find_flag(o->id, arena_copy(&o->pool, word, length), err);
    if (f && !value && f->kind != TAKES_NOTHING && argv[*index + 1] &&
        !string_starts_with(argv[*index + 1], "--"))
        value = argv[++*index];
    return f && store_value(o, f, value, err);
}

bool options_parse(int argc, char **argv, options *out, tl_error *err) {
    const char *names[VERB_COUNT];
    text typed = {0};
    *out = (options){.id = VERB_COUNT};
    for (verb id = 0; id < VERB_COUNT; id++)
        if (string_equal(names[id] = COMMANDS[id].name, argv[1]))
            out->id = id;
    if (out->id == VERB_COUNT)
        return error_unknown_name(err, "command", argv[1], names, VERB_COUNT);
    text_append(&typed, "tlbench");
    for (int i = 1; i < argc; i++) {
        text_append(&typed, " ");
        text_append_shell_word(&typed, argv[i]);
    }
    out->typed = text_finish(&typed, &out->pool);
    bool flags_ended = false;
    for (int i = 2; i < argc; i++) {
        if (flags_ended || argv[i][0] != '-')
            ARRAY_PUSH(&out->operands, argv[i]);
        else if (string_equal(argv[i], "--"))
            flags_ended = true;
        else if (!parse_flag(out, argv, &i, err))
            return false;
    }
    return true;
}

void options_free(options *o) {
    for (const struct flag *f = FLAGS; f < FLAGS + COUNT_OF(FLAGS); f++)
        if (f->commands >> o->id & 1 && (f->kind == TAKES_WORDS || f->kind == TAKES_MANY))
            free(((string_list *)((char *)o + f->offset))->items);
    free(o->operands.items);
    arena_free(&o->pool);
}

void options_help(verb id, text *out) {
    text_printf(out, "tlbench %s %s\n  %s\n\n", COMMANDS[id].name, COMMANDS[id].operands,
                COMMANDS[id].summary);
    for (const struct flag *f = FLAGS; f < FLAGS + COUNT_OF(FLAGS); f++)
        if (f->commands >> id & 1)
            text_printf(out, "  %s %-*s %s\n", f->name, 19 - (int)strlen(f->name), f->value,
                        f->help);
    text_append(out, "\nExamples\n");
    layout_verbatim(out, 2, COMMANDS[id].example, 10);
}

void options_overview(text *out) {
    text_append(out, "tlbench: is a GPU kernel right, and how fast is it\n\n");
    for (verb id = 0; id < VERB_COUNT; id++)
        text_printf(out, "  %-8s %s\n", COMMANDS[id].name, COMMANDS[id].summary);
    text_append(
        out, "\n`tlbench COMMAND --help` gives a command's flags and examples; `tlbench --version` "
             "the version.\n\n"
             "Exit codes\n"
             "  0  something passed and nothing failed\n"
             "  1  a kernel was wrong, crashed, hung or did not compile\n"
             "  2  bad usage or a bad input file; nothing ran\n"
             "  3  nothing ran, something named never ran, or the results could not be stored\n"
             "  4  compare found a regression\n");
}
