/* The parsers written here, as targets for arbitrary bytes. Each aborts if a promise is broken. */
#pragma once

#include "base/text.h"

typedef void sample_taker(void *context, const void *bytes, size_t length);

typedef struct {
    const char *name;
    bool (*parse)(const void *bytes, size_t length);         /* whether the input was accepted */
    void (*give_samples)(sample_taker *take, void *context); /* inputs that it accepts */
} parser_target;

extern const parser_target PARSER_TARGETS[]; /* ends with a NULL name */
