#pragma once

/* Modules in LLVM's text whose entry is `k`, with opaque and with typed pointers. Ended by NULL. */
extern const char *const SAMPLE_LLVM[];
