/* compute-sanitizer, wrapped round the worker. */
#include "backends/cuda/cuda.h"

#include <string.h>

static size_t find_tools(arena *pool, sanitizer_tool *tools, size_t most, tl_error *err) {
    static const char *const PASSES[] = {"memcheck", "racecheck"};
    static const char *const OPTIONS[] = {
        "--report-api-errors", "no",               /* the backend deals with those itself */
        "--target-processes",  "application-only", /* not nvcc */
        "--show-backtrace",    "device",
        "--print-limit",       "0", /* it would count over the whole process */
    };
    const char *program = cuda_find_program(pool, "compute-sanitizer");
    if (!program)
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "compute-sanitizer, a part of the CUDA toolkit, is not installed");
    size_t count = MIN(most, COUNT_OF(PASSES));
    for (size_t i = 0; i < count; i++) {
        tools[i] = (sanitizer_tool){.name = PASSES[i]};
        ARRAY_PUSH(&tools[i].wrapper, program);
        ARRAY_PUSH(&tools[i].wrapper, "--tool");
        ARRAY_PUSH(&tools[i].wrapper, PASSES[i]);
        for (size_t j = 0; j < COUNT_OF(OPTIONS); j++)
            ARRAY_PUSH(&tools[i].wrapper, OPTIONS[j]);
    }
    return count;
}

static bool read_finding(const char *output, text *finding) {
    static const char PREFIX[] = "=========";
    static const char *const HEADLINES[] = {
        "Race reported between", "hazard detected", "Invalid __",
        "Invalid atomic",        "Out-of-range ",   "Misaligned ",
        "Illegal instruction",   "Stack overflow",  NULL};
    arena pool = {0};
    bool found = false;
    for (const char *at = output; (at = strstr(at, PREFIX));) {
        at += strlen(PREFIX);
        bool indented = string_starts_with(at, "  ");
        const char *line = string_trim(&pool, at, strcspn(at, "\n"));
        if (found && (!indented || strstr(line, "Saved host backtrace")))
            break;
        if (found)
            text_printf(finding, "  %s\n", line);
        else if ((found = !indented && string_contains_any(line, HEADLINES)))
            text_printf(finding, "%s\n", strstr(line, "Race") ? strstr(line, "Race") : line);
    }
    arena_free(&pool);
    return found;
}

const backend_sanitizer cuda_sanitizer = {find_tools, read_finding};
