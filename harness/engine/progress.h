/* One line of progress on standard error, if that is a terminal. */
#pragma once

#include "harness/model/case.h"

void progress_show(size_t done, size_t total, size_t failed, const test_case *c);
void progress_clear(void);
