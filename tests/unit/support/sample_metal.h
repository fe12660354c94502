#pragma once

/* Preprocessed Metal sources whose entry is `k`. Ended by NULL. */
extern const char *const SAMPLE_METAL[];
