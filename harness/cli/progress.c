#include "harness/cli/progress.h"

#include "base/clock.h"
#include "base/printable.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double QUIET_NS = 50e6, SLOW_COST = 1e8;
static double shown_at;

void progress_show(const run_progress *now) {
    const test_case *c = now->next;
    if ((clock_ns() - shown_at < QUIET_NS && case_cost(c) < SLOW_COST) || !isatty(STDERR_FILENO))
        return;
    struct winsize window = {0};
    int width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    text line = {0};
    text_printf(&line, "[%zu/%zu", now->done + 1, now->total);
    if (now->failed)
        text_printf(&line, ", %zu failed", now->failed);
    text_printf(&line, "] %s %s ", c->op->name, DTYPES[c->dtype].name);
    case_format_params(c, ",", &line);
    text shown = {0};
    printable_append(&shown, line.data, MIN(line.length, (size_t)width - 1), false);
    fprintf(stderr, "\r%s\033[K", text_string(&shown));
    text_free(&shown);
    text_free(&line);
    shown_at = clock_ns();
}

void progress_clear(void) {
    if (shown_at > 0)
        fputs("\r\033[K", stderr);
    shown_at = 0;
}
