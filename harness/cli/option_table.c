#include "harness/cli/option_table.h"

#define IN(name) (1U << VERB_##name)
#define RUNNING (IN(RUN) | IN(CHECK) | IN(REPLAY))
#define REPORTING (RUNNING | IN(REPORT) | IN(COMPARE) | IN(MERGE))
#define ANY (~0U)
#define WORKING (ANY & ~IN(PRINT))

const flag_entry FLAGS[] = {
    {"--suite", "NAME|FILE", TAKES_MANY, FLAG_SUITE, IN(RUN) | IN(TUNE), OFFER_SUITES,
     "the cases of a built-in suite or a YAML file"},
    {"--op", "OP|FILE", TAKES_TEXT, FLAG_OP, IN(RUN) | IN(NEW) | IN(LIST) | IN(REPORT), OFFER_OPS,
     "only this op; a .c or .py file is your own"},
    {"--model", "FILE", TAKES_TEXT, FLAG_MODEL, IN(RUN) | IN(NEW) | IN(TUNE), OFFER_FILES,
     "the prefill and decode cases of a Hugging Face config.json, or its folder"},
    {"--problem", "FILE", TAKES_TEXT, FLAG_PROBLEM, IN(RUN) | IN(CHECK) | IN(EXPLAIN), OFFER_FILES,
     "the files answer this problem of KernelBench, FlashInfer-Bench or SOL-ExecBench"},
    {"--workloads", "FILE", TAKES_TEXT, FLAG_WORKLOADS, IN(RUN) | IN(CHECK) | IN(EXPLAIN),
     OFFER_FILES, "the problem's shapes, as JSON Lines"},
    {"--precision", "NAME", TAKES_TEXT, FLAG_PRECISION, IN(RUN) | IN(CHECK) | IN(EXPLAIN),
     OFFER_NOTHING, "grant the problem's answers a lower precision, such as tf32"},
    {"--input", "NAME=FILE", TAKES_MANY, FLAG_INPUT, IN(RUN) | IN(CHECK) | IN(EXPLAIN) | IN(TUNE),
     OFFER_NOTHING, "take an input from FILE[:TENSOR]: .npy, .npz, .safetensors, .pt or .gguf"},
    {"--set", "A=1,B=2", TAKES_WORDS, FLAG_SET,
     IN(RUN) | IN(CHECK) | IN(EXPLAIN) | IN(NEW) | IN(REPORT) | IN(TUNE), OFFER_NOTHING,
     "the op's parameters, or a model's; 'n=[256,1000]' and n=256..4096 sweep"},
    {"--dtype", "A,B", TAKES_WORDS, FLAG_DTYPE,
     IN(RUN) | IN(CHECK) | IN(EXPLAIN) | IN(NEW) | IN(REPORT) | IN(TUNE), OFFER_DTYPES,
     "only these element types"},
    {"--pattern", "A,B", TAKES_WORDS, FLAG_PATTERN, IN(RUN) | IN(CHECK) | IN(EXPLAIN),
     OFFER_PATTERNS, "the input patterns to use"},
    {"--kernel", "A,B", TAKES_WORDS, FLAG_KERNEL, IN(RUN), OFFER_NOTHING,
     "only these built-in kernels, such as tiled or matmul/naive; or none"},
    {"--kernel", "A,B", TAKES_WORDS, FLAG_KERNEL, IN(REPORT), OFFER_NOTHING, "only these kernels"},
    {"--status", "A,B", TAKES_WORDS, FLAG_STATUS, IN(REPORT), OFFER_STATUSES,
     "only these statuses; failing is any but pass and skip"},
    {"--baseline", "BACKEND", TAKES_TEXT, FLAG_BASELINE, IN(REPORT), OFFER_BACKENDS,
     "give speed-ups over this backend or device instead of cpu"},
    {"--history", "", TAKES_NOTHING, FLAG_HISTORY, IN(REPORT), OFFER_NOTHING,
     "each case's time and error over the stored runs"},
    {"--baselines", "", TAKES_NOTHING, FLAG_BASELINES, IN(RUN) | IN(LIST), OFFER_NOTHING,
     "add the libraries at hand: cuBLAS, cuDNN, CLBlast, OpenBLAS, PyTorch"},
    {"-D", "NAME=VALUE", TAKES_MANY, FLAG_OVERRIDE,
     IN(RUN) | IN(CHECK) | IN(EXPLAIN) | IN(NEW) | IN(TUNE), OFFER_NOTHING,
     "override a name of the header"},
    {"--backend", "A,B|auto", TAKES_WORDS, FLAG_BACKEND,
     RUNNING | IN(DEVICES) | IN(DOCTOR) | IN(REPORT) | IN(TUNE), OFFER_BACKENDS_OR_AUTO,
     "only these backends, or the one best device"},
    {"--device", "ID", TAKES_WORDS, FLAG_DEVICE,
     RUNNING | IN(DEVICES) | IN(DOCTOR) | IN(REPORT) | IN(TUNE), OFFER_DEVICES,
     "only these devices, such as opencl:1"},
    {"--quick", "", TAKES_NOTHING, FLAG_QUICK, IN(CHECK), OFFER_NOTHING,
     "a sample of the small cases"},
    {"--thorough", "", TAKES_NOTHING, FLAG_THOROUGH, IN(CHECK), OFFER_NOTHING,
     "add dense sweeps, unaligned buffers and tensors past 2^31 elements"},
    {"--for", "TIME", TAKES_TEXT, FLAG_FOR, IN(CHECK), OFFER_NOTHING,
     "then draw random cases until this long has passed: 60s, 5m"},
    {"--unaligned", "", TAKES_NOTHING, FLAG_UNALIGNED, IN(CHECK), OFFER_NOTHING,
     "give buffers only the alignment that the header declares"},
    {"--sanitize", "", TAKES_NOTHING, FLAG_SANITIZE, IN(CHECK), OFFER_NOTHING,
     "also run small cases under a race and memory checker"},
    {"--no-sim", "", TAKES_NOTHING, FLAG_NO_SIM, IN(CHECK) | IN(TUNE), OFFER_NOTHING,
     "leave out the simulator, which finds races and stray accesses"},
    {"--compile-only", "", TAKES_NOTHING, FLAG_COMPILE_ONLY, IN(CHECK), OFFER_NOTHING,
     "compile for --arch and run nothing; needs no GPU"},
    {"--arch", "A,B", TAKES_WORDS, FLAG_ARCH, IN(CHECK), OFFER_NOTHING,
     "targets such as sm_90a, gfx90a or pvc, for that or --dry-run; alone, simulate Triton for "
     "one"},
    {"--arch", "CARD", TAKES_TEXT, FLAG_ARCH, IN(EXPLAIN), OFFER_NOTHING,
     "the card, by a name such as a100 or mi300x, or as sm_89; h100 by default"},
    {"--ncu", "", TAKES_NOTHING, FLAG_NCU, IN(EXPLAIN), OFFER_NOTHING,
     "also run the launch on a card, under Nsight Compute"},
    {"--device", "ID", TAKES_TEXT, FLAG_DEVICE, IN(EXPLAIN), OFFER_DEVICES,
     "with --ncu: that card, such as cuda:1"},
    {"--strict", "", TAKES_NOTHING, FLAG_STRICT, RUNNING | IN(TUNE), OFFER_NOTHING,
     "fail on patterns that are otherwise warnings, such as NaN inputs"},
    {"--large", "", TAKES_NOTHING, FLAG_LARGE, IN(RUN) | IN(TUNE), OFFER_NOTHING,
     "run a suite's large cases on CPU devices too"},
    {"--shard", "I/N", TAKES_TEXT, FLAG_SHARD, IN(RUN), OFFER_NOTHING,
     "the I-th of N equal parts of the cases; from Slurm in a job array"},
    {"--budget", "TIME", TAKES_TEXT, FLAG_BUDGET, IN(TUNE), OFFER_NOTHING,
     "how long to search, such as 5m; 60s by default, and the winners' checks come on top"},
    {"--defines", "", TAKES_NOTHING, FLAG_DEFINES, IN(TUNE), OFFER_NOTHING,
     "print the stored winners as defines, and search nothing"},
    {"--resume", "", TAKES_NOTHING, FLAG_RESUME, IN(RUN), OFFER_NOTHING,
     "finish the interrupted run of this command; alone, the latest one"},
    {"--untuned", "", TAKES_NOTHING, FLAG_UNTUNED, IN(RUN), OFFER_NOTHING,
     "ignore the winners that tune has stored"},
    {"--fail-fast", "", TAKES_NOTHING, FLAG_FAIL_FAST, RUNNING, OFFER_NOTHING,
     "stop at the first failure"},
    {"--dry-run", "", TAKES_NOTHING, FLAG_DRY_RUN, IN(RUN) | IN(CHECK) | IN(NEW), OFFER_NOTHING,
     "show the plan and each argument's value, and run nothing"},
    {"--no-time", "", TAKES_NOTHING, FLAG_NO_TIME, RUNNING, OFFER_NOTHING, "check only"},
    {"--cache", "cold|hot", TAKES_TEXT, FLAG_CACHE, IN(RUN) | IN(REPLAY) | IN(TUNE), OFFER_WORDS,
     "the device's cache while timing; cold by default"},
    {"--repeat", "N", TAKES_TEXT, FLAG_REPEAT, IN(RUN) | IN(REPLAY), OFFER_NOTHING,
     "time every result in N fresh workers, so that compare knows the noise"},
    {"--against", "REVISION", TAKES_TEXT, FLAG_AGAINST, IN(RUN), OFFER_NOTHING,
     "time each file beside its version in git, and end with 4 if it is slower"},
    {"--allow-missing", "", TAKES_NOTHING, FLAG_ALLOW_MISSING, IN(RUN), OFFER_NOTHING,
     "with --against: what cannot be compared may pass"},
    {"--threshold", "N%", TAKES_TEXT, FLAG_THRESHOLD, IN(COMPARE) | IN(RUN), OFFER_NOTHING,
     "the slowdown that is a regression; 5% by default"},
    {"--allow-missing", "", TAKES_NOTHING, FLAG_ALLOW_MISSING, IN(COMPARE), OFFER_NOTHING,
     "results that passed in BASE may be skipped, absent or untimed in NEW"},
    {"--counts", "", TAKES_NOTHING, FLAG_COUNTS, IN(RUN), OFFER_NOTHING,
     "store the simulator's counts, which --against then gates on; needs no GPU"},
    {"--counts", "", TAKES_NOTHING, FLAG_COUNTS, IN(COMPARE), OFFER_NOTHING,
     "also gate on the counts that run --counts has stored"},
    {"--allow-different", "", TAKES_NOTHING, FLAG_ALLOW_DIFFERENT, IN(COMPARE), OFFER_NOTHING,
     "compare although the devices or the cache modes differ"},
    {"--timeout", "SECONDS", TAKES_TEXT, FLAG_TIMEOUT, RUNNING | IN(TUNE), OFFER_NOTHING,
     "for one launch; 10 by default, more for large cases"},
    {"--timeout", "SECONDS", TAKES_TEXT, FLAG_TIMEOUT, IN(EXPLAIN), OFFER_NOTHING,
     "about how long the simulator may take before it counts only a sample; 1 by default"},
    {"--seed", "N|random", TAKES_TEXT, FLAG_SEED, IN(RUN) | IN(CHECK) | IN(EXPLAIN) | IN(TUNE),
     OFFER_NOTHING, "of the inputs and of generated shapes; 1 by default"},
    {"--dump", "DIR", TAKES_TEXT, FLAG_DUMP, RUNNING, OFFER_FOLDERS,
     "write inputs, expected and actual outputs as .npy"},
    {"--lang", "LANGUAGE", TAKES_TEXT, FLAG_LANG, IN(NEW), OFFER_LANGUAGES,
     "cuda, hip, opencl, glsl, wgsl, metal, portable, python or triton"},
    {"--from", "FILE", TAKES_TEXT, FLAG_FROM, IN(NEW), OFFER_FILES,
     "draft a header for a kernel in this file"},
    {"--entry", "NAME", TAKES_TEXT, FLAG_ENTRY, IN(NEW), OFFER_NOTHING,
     "the function, where the file has several"},
    {"--label", "TEXT", TAKES_TEXT, FLAG_LABEL, RUNNING | IN(TUNE), OFFER_NOTHING,
     "a name to find the run by"},
    {"--label", "TEXT", TAKES_TEXT, FLAG_LABEL, IN(MERGE), OFFER_NOTHING,
     "a name for the run that the shards make up"},
    {"--db", "FILE", TAKES_TEXT, FLAG_DB, WORKING, OFFER_FILES,
     "the database; else TLBENCH_DB, else tlbench.db"},
    {"--format", "FORMAT", TAKES_TEXT, FLAG_FORMAT, REPORTING, OFFER_FORMATS,
     "table, json, csv, markdown, junit or html"},
    {"--format", "table|json", TAKES_TEXT, FLAG_FORMAT,
     WORKING & ~REPORTING & ~IN(NEW) & ~IN(EXPLAIN), OFFER_WORDS, "table or json"},
    {"--format", "table|json|html", TAKES_TEXT, FLAG_FORMAT, IN(EXPLAIN), OFFER_WORDS,
     "html is the source with its counts beside it"},
    {"--output", "FILE", TAKES_TEXT, FLAG_OUTPUT, WORKING, OFFER_FILES,
     "write there instead of to standard output"},
    {"--verbose", "", TAKES_NOTHING, FLAG_VERBOSE, WORKING, OFFER_NOTHING,
     "each result as it comes, what kernels print, and the buffer pool's figures"},
    {"--help", "", TAKES_NOTHING, FLAG_HELP, ANY, OFFER_NOTHING, "this text"},
    {0},
};

const char *flag_name(flag id) {
    const flag_entry *f = FLAGS;
    while (f->name && f->id != id)
        f++;
    return f->name;
}

bool verb_has_results(verb id) {
    return (REPORTING | IN(TUNE)) >> id & 1;
}

const command_entry COMMANDS[VERB_COUNT] = {
    [VERB_RUN] = {"run", "[FILE...]", OFFER_FILES, "check, then time, kernels on every device",
                  "tlbench run --suite attention\n"
                  "tlbench run my.cu --set m=4096,n=4096,k=4096\n"
                  "tlbench run my.cu --against main\n"
                  "tlbench run --op softmax --set rows=64,cols=1000 --dtype f16\n"
                  "tlbench run --suite matmul --shard 1/2 --db 1.db"},
    [VERB_CHECK] = {"check", "FILE...", OFFER_FILES,
                    "check kernels over generated shapes and input patterns",
                    "tlbench check my.cl\n"
                    "tlbench check my.cu --sanitize\n"
                    "tlbench check answer.py --problem problem.py\n"
                    "tlbench check my.cu --compile-only --arch sm_90a"},
    [VERB_REPORT] = {"report", "[RUN]", OFFER_FILES,
                     "show a run, by id, label, database or JSON file; the latest by default",
                     "tlbench report\n"
                     "tlbench report nightly --format json\n"
                     "tlbench report --format html --output report.html\n"
                     "tlbench report --op matmul --history"},
    [VERB_COMPARE] = {"compare", "BASE NEW", OFFER_FILES,
                      "the regression gate; each is a run's id or label, a database or a JSON file",
                      "tlbench compare main branch --threshold 3%\n"
                      "tlbench compare baseline.json tlbench.db"},
    [VERB_REPLAY] = {"replay", "ID|FILE", OFFER_FILES,
                     "run a stored result, or a run's JSON, again, and say what differs",
                     "tlbench replay 42 --dump tensors\n"
                     "tlbench replay baseline.json --device cuda:1"},
    [VERB_TUNE] = {"tune", "FILE...", OFFER_FILES,
                   "search a kernel's tune space for its fastest settings",
                   "tlbench tune my.cu --set m=4096,n=4096,k=4096 --budget 2m\n"
                   "tlbench tune my.cu --defines"},
    [VERB_EXPLAIN] = {"explain", "FILE", OFFER_FILES,
                      "say where a kernel's time goes, line by line; needs no GPU",
                      "tlbench explain my.cu --set rows=64,cols=4096\n"
                      "tlbench explain my.cu --arch a100 --format html --output my.html\n"
                      "tlbench explain my.cu --ncu"},
    [VERB_MERGE] = {"merge", "FILE...", OFFER_FILES,
                    "join databases and JSON files, and the shards in them, into one database",
                    "tlbench merge 1.db 2.db --db all.db\n"
                    "tlbench merge shard-*.json --label nightly"},
    [VERB_NEW] = {"new", "[OP]", OFFER_OPS, "write a starter kernel, or draft a header for yours",
                  "tlbench new softmax --lang cuda --output my.cu\n"
                  "tlbench new softmax --from theirs.cu --entry softmax_rows --output theirs.yaml"},
    [VERB_LIST] = {"list", "ops|kernels|suites|runs|support", OFFER_WORDS,
                   "list what is built in, or stored",
                   "tlbench list ops\n"
                   "tlbench list kernels --op matmul"},
    [VERB_DEVICES] = {"devices", "", OFFER_NOTHING, "list the devices, and why a backend has none",
                      "tlbench devices"},
    [VERB_DOCTOR] = {"doctor", "", OFFER_NOTHING,
                     "test each backend, and say what to do about problems",
                     "tlbench doctor --backend opencl"},
    [VERB_PRINT] = {"print", "man|bash|zsh", OFFER_WORDS,
                    "print the man page, or completion for a shell",
                    "tlbench print man | man -l -\n"
                    "source <(tlbench print bash)"},
};

const term_entry EXIT_CODES[] = {
    {"0", "something passed and nothing failed"},
    {"1", "a kernel was wrong, crashed, hung or did not compile"},
    {"2", "bad usage or a bad input file; nothing ran"},
    {"3", "nothing ran, something named never ran, a shard is missing, results were not stored, or "
          "a slowdown could not be decided"},
    {"4", "compare or run --against found a regression"},
    {0},
};

const term_entry VARIABLES[] = {
    {"TLBENCH_DB", "the database, where --db is not given; else tlbench.db in the current folder"},
    {"TLBENCH_CACHE", "the folder of compiled kernels; else tlbench in the user's cache folder"},
    {"TLBENCH_PYTHON", "the Python for kernels and ops in Python; else python3"},
    {"TLBENCH_OPENGL_PAGES",
     "with `own`, NVIDIA's OpenGL allocates its buffers itself, in small pages"},
    {"TLBENCH_THREADS", "the threads of references, of the simulator and of the cpu backend"},
    {"TLBENCH_CLANG",
     "the simulator's clang, for OpenCL C, HIP and Metal; else the newest on the path"},
    {"TLBENCH_WGPU", "the file of wgpu-native; else the one that tlbench-install installs"},
    {"TLBENCH_WATCHDOG", "the seconds after which a card's driver ends a launch; 0 for never"},
    {"TLBENCH_PATIENCE", "the most seconds that a run spends on timing again on a disturbed CPU"},
    {"NO_COLOR", "turns colour off"},
    {"SLURM_ARRAY_TASK_ID", "with its companions, the default of --shard for a suite or a model"},
    {0},
};
