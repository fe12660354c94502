/* Ends the worker with SIGALRM when a launch takes too long: nothing else stops a kernel on every
 * driver. */
#pragma once

#include <stdbool.h>

/* 0 disarms it. A kernel `on_cpu` must also have had that much processor time, or ten times as
 * long, so that a busy machine does not make it look hung. */
void watchdog_arm(double seconds, bool on_cpu);
