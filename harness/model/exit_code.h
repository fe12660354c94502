/* How a command ends; a stored run keeps its code. */
#pragma once

enum {
    EXIT_PASSED = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NOT_RUN = 3,
    EXIT_REGRESSION = 4,
};
