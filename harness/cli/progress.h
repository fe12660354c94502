/* One line of progress on standard error, if that is a terminal. */
#pragma once

#include "harness/engine/listener.h"

void progress_show(const run_progress *now);
void progress_clear(void);
