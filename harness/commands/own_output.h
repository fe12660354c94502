/* Recognising what this or an earlier version of tlbench wrote. */
#pragma once

#include <stdbool.h>

/* `start` is a file's text, or its beginning unless `is_whole`. */
bool text_is_own_output(const char *start, bool is_whole);
