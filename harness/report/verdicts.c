#include "harness/report/page.h"

#include "harness/report/coverage.h"

static void print_verdict(page *p, const json_t *rows) {
    json_t *verdict = coverage_summarise(p->run, rows);
    page_verdict_line(p, json_get_text(verdict, "word"), json_get_text(verdict, "title"));
    page_failures(p, rows, false);
    page_warnings(p, rows, false);
    page_lines(p, 2, "", json_incref(json_object_get(verdict, "lines")));
    text_append(p->out, "\n");
    json_decref(verdict);
}

void page_verdicts(page *p) {
    json_t *groups = results_by_kernel_and_place(p->results);
    for (int failing = 1; failing >= 0; failing--)
        for (size_t i = 0; i < json_array_size(groups); i++)
            if ((results_count(json_array_get(groups, i), json_result_failed) > 0) == failing)
                print_verdict(p, json_array_get(groups, i));
    json_decref(groups);
}
