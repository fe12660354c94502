/* What a program must do before it calls a command. */
#pragma once

#include <stdbool.h>

/* Call it first in main. Commands start this same program again as their workers; in one of those
 * it serves, and never returns. False if a standard stream is closed and cannot be replaced. */
bool commands_set_up(int argc, char **argv);
