/* explain: where a kernel's time goes. See docs/explain.md. */
#pragma once

#include "harness/commands/outcome.h"

typedef struct {
    common_request common;
    kernel_request kernels; /* one */
    case_request cases;     /* likewise */
    const char *card;       /* a name or an architecture; NULL: the first that the kernel is for */
    double timeout_s;
    bool profiles;      /* the launch runs under a card's profiler too */
    const char *device; /* for that, such as "cuda:1"; NULL: the first */
} explain_request;

/* Gives an explanation, and stores nothing. */
command_outcome command_explain(const explain_request *request);
