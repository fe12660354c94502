#include "harness/cli/manual.h"

#include "base/version.h"
#include "harness/report/layout.h"

#include <string.h>

void manual_overview(text *out) {
    text_append(out, "tlbench: is a GPU kernel right, and how fast is it\n\n");
    for (verb id = 0; id < VERB_COUNT; id++)
        text_printf(out, "  %-8s %s\n", COMMANDS[id].name, COMMANDS[id].summary);
    text_append(out, "\n`tlbench COMMAND --help` gives a command's flags and examples; "
                     "`tlbench --version` the version.\n\nExit codes\n");
    for (const term_entry *code = EXIT_CODES; code->name; code++)
        text_printf(out, "  %s  %s\n", code->name, code->meaning);
}

void manual_help(verb id, text *out) {
    text_printf(out, "tlbench %s %s\n  %s\n\n", COMMANDS[id].name, COMMANDS[id].operands,
                COMMANDS[id].summary);
    for (const flag_entry *f = FLAGS; f->name; f++)
        if (flag_applies(f, id))
            text_printf(out, "  %s %-*s %s\n", f->name, 19 - (int)strlen(f->name), f->value,
                        f->help);
    text_append(out, "\nExamples\n");
    layout_verbatim(out, 2, COMMANDS[id].examples, 10);
}

/* Appends `markup`, then `plain` with nothing in it that troff would act on or prettify. */
static void roff(text *out, const char *markup, const char *plain) {
    text_append(out, markup);
    for (const char *c = plain; *c; c++) {
        const char *escape = *c == '-'    ? "\\-"
                             : *c == '\\' ? "\\e"
                             : *c == '\'' ? "\\(aq"
                             : *c == '^'  ? "\\(ha"
                                          : NULL;
        if (*c == '.' && (c == plain || c[-1] == '\n'))
            text_append(out, "\\&");
        text_append_bytes(out, escape ? escape : c, escape ? strlen(escape) : 1);
    }
}

static void roff_term(text *out, const char *name, const char *value, const char *meaning) {
    roff(out, "\n.TP\n\\fB", name);
    roff(out, *value ? "\\fR \\fI" : "", value);
    roff(out, "\\fR\n", meaning);
}

static void roff_terms(text *out, const char *heading, const term_entry *terms) {
    roff(out, "\n.SH ", heading);
    for (; terms->name; terms++)
        roff_term(out, terms->name, "", terms->meaning);
}

static void roff_command(text *out, verb id) {
    const command_entry *entry = &COMMANDS[id];
    roff(out, "\n.SS tlbench ", entry->name);
    roff(out, *entry->operands ? " " : "", entry->operands);
    roff(out, "\n", entry->summary);
    roff(out, "\n.PP\n.RS 4\n.EX\n", entry->examples);
    text_append(out, "\n.EE\n.RE");
    for (const flag_entry *f = FLAGS; f->name; f++)
        if (flag_applies(f, id) && !string_equal(f->name, "--help"))
            roff_term(out, f->name, f->value, f->help);
}

void manual_page(text *out) {
    text_append(
        out, ".TH TLBENCH 1 \"\" \"tlbench " TLBENCH_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
             ".SH NAME\ntlbench \\- tell whether a GPU kernel is right, and how fast it is\n"
             ".SH SYNOPSIS\n\\fBtlbench\\fR \\fICOMMAND\\fR [\\fIFLAG\\fR...] [\\fIFILE\\fR...]\n"
             ".br\n\\fBtlbench\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n"
             ".br\n\\fBtlbench \\-\\-version\\fR\n"
             ".SH DESCRIPTION\n"
             "tlbench runs deterministic inputs through a kernel on CUDA, HIP, OpenCL, Vulkan,\n"
             "OpenGL, WebGPU or the CPU,\n"
             "compares every output element with a scalar reference, times what\n"
             "passes, and keeps the results in SQLite.\n"
             "A YAML header in the kernel's first comment says what it computes and how to launch\n"
             "it; \\fBtlbench new\\fR writes one.\n"
             ".PP\nResults go to standard output, progress and warnings to standard error.\n"
             "Kernel files and suites are code, and run with your rights.\n"
             ".SH COMMANDS");
    for (verb id = 0; id < VERB_COUNT; id++)
        roff_command(out, id);
    roff_terms(out, "EXIT STATUS", EXIT_CODES);
    roff_terms(out, "ENVIRONMENT", VARIABLES);
    text_append(out, "\n.SH SEE ALSO\nThe manual, in \\fIshare/doc/tlbench\\fR under the prefix "
                     "of the installation.\n");
}
