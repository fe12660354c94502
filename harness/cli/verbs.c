#include "harness/cli/verbs.h"

#include "base/shareable.h"
#include "harness/cli/flag_values.h"
#include "harness/cli/manual.h"
#include "harness/cli/printing.h"
#include "harness/commands/check.h"
#include "harness/commands/compare.h"
#include "harness/commands/compile.h"
#include "harness/commands/devices.h"
#include "harness/commands/doctor.h"
#include "harness/commands/explain.h"
#include "harness/commands/list.h"
#include "harness/commands/merge.h"
#include "harness/commands/new.h"
#include "harness/commands/replay.h"
#include "harness/commands/report.h"
#include "harness/commands/resume.h"
#include "harness/commands/selection.h"
#include "harness/commands/tune.h"
#include "harness/commands/winners.h"
#include "harness/report/listing.h"

#include <stdlib.h>
#include <string.h>

/* One use of a verb. `how` starts as the line's flags say. */
typedef struct {
    command_line *line;
    print_options how;
    command_outcome out;
    command_line recalled; /* the line of a run that is resumed */
} invocation;

/* False, for bad usage, if no command was called. */
typedef bool verb_handler(invocation *call, tl_error *err);

static bool read_run(command_line *line, run_request *out, tl_error *err) {
    *out = (run_request){.common = read_common(line),
                         .builtins = line->values[FLAG_KERNEL],
                         .baselines = line_has(line, FLAG_BASELINES),
                         .untuned = line_has(line, FLAG_UNTUNED),
                         .against = line_text(line, FLAG_AGAINST),
                         .resume = line_has(line, FLAG_RESUME),
                         .dry_run = line_has(line, FLAG_DRY_RUN)};
    return read_timing(line, &out->times, err) && read_execution(line, &out->how, err) &&
           read_selection(line, &out->what, err) && read_shard(line, &out->shard, err) &&
           read_gate(line, &out->gate, err);
}

/* Any other flag would be ignored, or make it another run. */
static bool check_resuming_flags(const command_line *line, tl_error *err) {
    for (flag id = 0; id < FLAG_COUNT; id++)
        if (line_has(line, id) && id != FLAG_RESUME && id != FLAG_DB && id != FLAG_FORMAT &&
            id != FLAG_OUTPUT && id != FLAG_VERBOSE)
            return error_set(err,
                             "--resume alone takes the run's own flags; with %s, give its "
                             "whole command too",
                             flag_name(id));
    return true;
}

static bool call_resume(invocation *call, tl_error *err) {
    command_line *line = call->line, *then = &call->recalled;
    resume_request r = {.common = read_common(line),
                        .redirects = line_has(line, FLAG_FORMAT) || line_has(line, FLAG_OUTPUT)};
    if (!check_resuming_flags(line, err) ||
        !resume_find_latest(&line->pool, &r.common, &r.run, err) ||
        !command_line_parse(r.run.words, then, err))
        return false;
    if (then->id != VERB_RUN)
        return error_set(err, "the run's stored command is damaged");
    if (!read_run(then, &r.recalled, err) ||
        (!r.redirects && !print_options_read(then, &call->how, err)))
        return false;
    call->how.verbose = r.common.verbose || r.recalled.common.verbose;
    shareable_set_command(then->words);
    call->out = command_resume(&r);
    return true;
}

static bool call_run(invocation *call, tl_error *err) {
    run_request r;
    if (!read_run(call->line, &r, err))
        return false;
    if (r.resume && !selection_is_given(&r.what))
        return call_resume(call, err);
    call->out = command_run(&r);
    return true;
}

static bool call_compile(invocation *call, const check_request *like, tl_error *err) {
    static const flag RUNNING[] = {FLAG_SANITIZE, FLAG_FOR,       FLAG_BACKEND,  FLAG_DEVICE,
                                   FLAG_PROBLEM,  FLAG_WORKLOADS, FLAG_PRECISION};
    for (size_t i = 0; i < COUNT_OF(RUNNING); i++)
        if (line_has(call->line, RUNNING[i]))
            return error_set(err, "%s does not go with --arch, which runs nothing",
                             flag_name(RUNNING[i]));
    call->out = command_compile(&(compile_request){.common = like->common,
                                                   .kernels = like->kernels,
                                                   .cases = like->cases,
                                                   .depth = like->depth,
                                                   .dry_run = like->dry_run,
                                                   .targets = call->line->values[FLAG_ARCH]});
    return true;
}

static bool call_check(invocation *call, tl_error *err) {
    command_line *line = call->line;
    bool quick = line_has(line, FLAG_QUICK), thorough = line_has(line, FLAG_THOROUGH);
    check_request r = {.common = read_common(line),
                       .kernels = read_kernels(line),
                       .depth = thorough ? DEPTH_THOROUGH
                                : quick  ? DEPTH_QUICK
                                         : DEPTH_NORMAL,
                       .unaligned = line_has(line, FLAG_UNALIGNED),
                       .sanitize = line_has(line, FLAG_SANITIZE),
                       .dry_run = line_has(line, FLAG_DRY_RUN)};
    if (!read_execution(line, &r.how, err) || !read_cases(line, &r.cases, err) ||
        !read_seconds(line, FLAG_FOR, &r.duration_s, err))
        return false;
    if (quick && thorough)
        return error_set(err, "give --quick or --thorough, not both");
    if (line_has(line, FLAG_ARCH) && r.dry_run)
        return call_compile(call, &r, err);
    bool names_card = line->values[FLAG_ARCH].count == 1 && !line_has(line, FLAG_BACKEND) &&
                      !line_has(line, FLAG_DEVICE);
    r.arch =
        names_card && !line_has(line, FLAG_COMPILE_ONLY) ? line->values[FLAG_ARCH].items[0] : NULL;
    if (!r.arch && line_has(line, FLAG_COMPILE_ONLY) != line_has(line, FLAG_ARCH))
        return error_set(
            err, "--compile-only and --arch go together, as in --compile-only --arch sm_90a; "
                 "--dry-run takes --arch too");
    if (line_has(line, FLAG_COMPILE_ONLY))
        return call_compile(call, &r, err);
    call->out = command_check(&r);
    return true;
}

static bool call_report(invocation *call, tl_error *err) {
    const command_line *line = call->line;
    const char *op = line_text(line, FLAG_OP);
    report_request r = {.common = read_common(line),
                        .run = line_operand(line, 0),
                        .filter = {.ops = {.items = &op, .count = op != NULL},
                                   .dtypes = line->values[FLAG_DTYPE],
                                   .kernels = line->values[FLAG_KERNEL],
                                   .statuses = line->values[FLAG_STATUS],
                                   .backends = line->values[FLAG_BACKEND],
                                   .devices = line->values[FLAG_DEVICE],
                                   .sets = line->values[FLAG_SET]},
                        .baseline = line_text(line, FLAG_BASELINE),
                        .history = line_has(line, FLAG_HISTORY)};
    if (!line_most_operands(line, 1, err))
        return false;
    call->out = command_report(&r);
    return true;
}

static bool call_compare(invocation *call, tl_error *err) {
    const command_line *line = call->line;
    compare_request r = {.common = read_common(line),
                         .base = line_operand(line, 0),
                         .newer = line_operand(line, 1),
                         .allow_different = line_has(line, FLAG_ALLOW_DIFFERENT)};
    if (!line_most_operands(line, 2, err) || !read_gate(line, &r.gate, err))
        return false;
    call->out = command_compare(&r);
    return true;
}

static bool call_replay(invocation *call, tl_error *err) {
    command_line *line = call->line;
    const char *name = line_operand(line, 0);
    if (!name)
        return error_set(err, "say what to replay: a result's id or a run's JSON");
    bool is_id = *name && !name[strspn(name, "0123456789")];
    replay_request r = {.common = read_common(line),
                        .run = is_id ? NULL : name,
                        .result_id = is_id ? strtoll(name, NULL, 10) : 0};
    if (!line_most_operands(line, 1, err) || !read_timing(line, &r.times, err) ||
        !read_execution(line, &r.how, err))
        return false;
    call->out = command_replay(&r);
    return true;
}

static bool call_tune(invocation *call, tl_error *err) {
    command_line *line = call->line;
    tune_request r = {.common = read_common(line)};
    times_request times;
    if (!read_seconds(line, FLAG_BUDGET, &r.budget_s, err) || !read_timing(line, &times, err) ||
        !read_execution(line, &r.how, err) || !read_selection(line, &r.what, err))
        return false;
    r.cache = times.cache;
    call->out = line_has(line, FLAG_DEFINES)
                    ? command_winners(&(winners_request){r.common, r.what, r.how.where})
                    : command_tune(&r);
    return true;
}

static bool call_explain(invocation *call, tl_error *err) {
    command_line *line = call->line;
    explain_request r = {.common = read_common(line),
                         .kernels = read_kernels(line),
                         .card = line_text(line, FLAG_ARCH),
                         .profiles = line_has(line, FLAG_NCU),
                         .device = line_text(line, FLAG_DEVICE)};
    if (!read_cases(line, &r.cases, err) || !read_seconds(line, FLAG_TIMEOUT, &r.timeout_s, err))
        return false;
    call->out = command_explain(&r);
    return true;
}

static bool call_merge(invocation *call, tl_error *err) {
    (void)err;
    const command_line *line = call->line;
    call->out = command_merge(&(merge_request){.common = read_common(line),
                                               .files = line->operands,
                                               .label = line_text(line, FLAG_LABEL)});
    return true;
}

static bool call_new(invocation *call, tl_error *err) {
    command_line *line = call->line;
    const char *op = line_text(line, FLAG_OP), *language_name = line_text(line, FLAG_LANG);
    new_request r = {.common = read_common(line),
                     .op = op ? op : line_operand(line, 0),
                     .has_language = language_name != NULL,
                     .from = line_text(line, FLAG_FROM),
                     .entry = line_text(line, FLAG_ENTRY),
                     .model = line_text(line, FLAG_MODEL),
                     .overrides = line->values[FLAG_OVERRIDE],
                     .dry_run = line_has(line, FLAG_DRY_RUN)};
    case_request cases;
    if (!line_most_operands(line, op ? 0 : 1, err) || !read_cases(line, &cases, err) ||
        (language_name && !new_language_parse(language_name, &r, err)))
        return false;
    r.dtypes = cases.dtypes;
    r.params = cases.params;
    call->out = command_new(&r);
    return true;
}

static bool call_list(invocation *call, tl_error *err) {
    const command_line *line = call->line;
    const char *subject = line_operand(line, 0);
    listing_request r = {.common = read_common(line),
                         .op = line_text(line, FLAG_OP),
                         .baselines = line_has(line, FLAG_BASELINES)};
    if (!subject)
        return error_set(err, "say what to list: ops, kernels, suites, runs or support");
    if (!line_most_operands(line, 1, err))
        return false;
    while (!string_equal(LIST_SUBJECT_NAMES[r.subject], subject))
        if (++r.subject == LIST_SUBJECT_COUNT)
            return error_unknown_name(err, "list", subject, LIST_SUBJECT_NAMES, LIST_SUBJECT_COUNT);
    call->out = command_list(&r);
    return true;
}

static bool call_devices(invocation *call, tl_error *err) {
    if (!line_most_operands(call->line, 0, err))
        return false;
    call->out =
        command_devices(&(devices_request){read_common(call->line), read_devices(call->line)});
    return true;
}

static bool call_doctor(invocation *call, tl_error *err) {
    if (!line_most_operands(call->line, 0, err))
        return false;
    call->out =
        command_doctor(&(doctor_request){read_common(call->line), read_devices(call->line)});
    return true;
}

static bool call_print(invocation *call, tl_error *err) {
    static const char *const NAMES[] = {"man", "bash", "zsh"};
    static void (*const WRITERS[])(text *) = {manual_page, completion_bash, completion_zsh};
    const char *name = line_operand(call->line, 0);
    if (!name)
        return error_set(err, "say what to print: man, bash or zsh");
    if (!line_most_operands(call->line, 1, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (string_equal(name, NAMES[i])) {
            text page = {0};
            WRITERS[i](&page);
            call->out.kind = OUTCOME_TEXT;
            call->out.contents = text_finish(&page, &call->out.pool);
            return true;
        }
    }
    return error_unknown_name(err, "text", name, NAMES, COUNT_OF(NAMES));
}

static verb_handler *const HANDLERS[VERB_COUNT] = {
    [VERB_RUN] = call_run,         [VERB_CHECK] = call_check,     [VERB_REPORT] = call_report,
    [VERB_COMPARE] = call_compare, [VERB_REPLAY] = call_replay,   [VERB_NEW] = call_new,
    [VERB_LIST] = call_list,       [VERB_DEVICES] = call_devices, [VERB_DOCTOR] = call_doctor,
    [VERB_TUNE] = call_tune,       [VERB_MERGE] = call_merge,     [VERB_PRINT] = call_print,
    [VERB_EXPLAIN] = call_explain,
};

int verb_perform(command_line *line) {
    invocation call = {.line = line};
    tl_error err;
    shareable_set_command(line->words);
    if (!print_options_read(line, &call.how, &err) || !HANDLERS[line->id](&call, &err))
        outcome_fail(&call.out, EXIT_USAGE, &err);
    int code = print_outcome(&call.out, &call.how);
    shareable_set_command(NULL);
    outcome_free(&call.out);
    command_line_free(&call.recalled);
    return code;
}
