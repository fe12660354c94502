#pragma once

/* Modules whose entry is `k`, and that use most of PTX's syntax between them. Ended by NULL. */
extern const char *const SAMPLE_PTX[];
