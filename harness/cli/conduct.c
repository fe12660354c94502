/* The start and the end that run, check and replay share. */
#include "harness/cli/cli.h"

#include "base/file.h"
#include "base/replace.h"
#include "harness/engine/dump.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void cli_open_device_set(const device_choice *choice, device_set *out) {
    device_set_open(choice, out);
    if (out->fell_back)
        cli_warn(
            "warning: no GPU backend is available, so this runs on cpu; `tlbench doctor` says why");
}

static void on_interruption(int which) {
    static const char ADVICE[] = "\ntlbench: interrupted; the results so far are stored, and "
                                 "`tlbench run --resume` goes on\n";
    signal(which, SIG_DFL);
    ssize_t written = write(STDERR_FILENO, ADVICE, sizeof(ADVICE) - 1);
    (void)written;
    raise(which);
}

/* Nothing needs tidying: each result is committed, and workers end with this process. */
static void advise_on_interruption(void) {
    static const int NUMBERS[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        if (signal(NUMBERS[i], on_interruption) == SIG_IGN)
            signal(NUMBERS[i], SIG_IGN);
}

/* If this run is cut short, an earlier one's report must not be taken for its own. */
static bool prepare_destinations(const options *o, tl_error *err) {
    return (!o->dump || folder_create(o->dump, 0777, err)) &&
           (!o->output || replace_begin(o->output) ||
            error_set(err, "cannot write %s: %s", o->output, strerror(errno)));
}

bool cli_begin(const options *o, session *s, const run_settings *settings, device_set *devices) {
    tl_error err;
    if (session_open(s, settings, devices, &err) && prepare_destinations(o, &err))
        return true;
    session_close(s);
    cli_fail(EXIT_NOT_RUN, &err);
    return false;
}

static void warn_of_notes(const json_t *document, const char *kind) {
    const json_t *notes = json_object_get(json_object_get(document, "run"), "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (string_equal(json_get_text(json_array_get(notes, i), "kind"), kind))
            cli_warn("%s", json_get_text(json_array_get(notes, i), "text"));
}

/* Where the report does not reach the terminal, an exit code of 3 still needs its reason, and a
 * replay its findings. */
int cli_write_outcome(const options *o, json_t *document, int code) {
    warn_of_notes(document, "problem");
    if (o->output || (o->format && !string_equal(o->format, "table"))) {
        warn_of_notes(document, "differs");
        warn_of_notes(document, "undecided");
        warn_of_notes(document, "slower");
    }
    return cli_write_run(o, document, code);
}

int cli_finish(const options *o, session *s, const device_choice *choice,
               const kernel_list *named) {
    tl_error err;
    int code = session_finish(s, choice, named);
    if (s->lost)
        cli_warn("cannot store results: %s", s->why_lost.message);
    json_t *document = store_load_run(s->db, s->run_id, &err);
    session_close(s);
    return document ? cli_write_outcome(o, document, code) : cli_fail(EXIT_NOT_RUN, &err);
}

int cli_conclude(const options *o, session *s, const device_choice *choice,
                 const kernel_list *named) {
    session_explain(s);
    return cli_finish(o, s, choice, named);
}

static void tell_resumption(const session *s) {
    char renamed[48] = "";
    if (s->run_id != s->resumed_id)
        snprintf(renamed, sizeof(renamed), ", as run %lld", (long long)s->run_id);
    if (s->resumed_id)
        cli_warn("resuming run %lld, which has %zu results%s", (long long)s->resumed_id,
                 s->passed + s->failed, renamed);
    else
        cli_warn("note: no interrupted run has these cases, kernels, devices and flags, so this "
                 "one starts from the beginning");
}

int cli_execute(const options *o, const plan *p, device_set *devices, const device_choice *choice,
                const kernel_list *named, const revision_gate *gate) {
    session s;
    tl_error err;
    if (!dump_check(p, &err))
        return cli_fail(EXIT_USAGE, &err);
    if (o->dry_run)
        return cli_show_plan(o, p, devices, named);
    if (!cli_begin(o, &s, p->settings, devices))
        return EXIT_NOT_RUN;
    if (s.resumed_id)
        session_restore(&s, p);
    if (p->settings->resumes)
        tell_resumption(&s);
    if (p->settings->plan_hash)
        advise_on_interruption();
    session_execute(&s, p, 0, 0);
    session_repeat(&s);
    if (p->settings->against)
        against_decide(gate, &s);
    return cli_conclude(o, &s, choice, named);
}
