/* A kernel that has been built for the simulator. */
#pragma once

#include "backends/sim/languages/front_end.h"
#include "backends/sim/program/program.h"

struct device_function {
    const front_end *front;
    function_info info;
    program *optimised, *literal; /* the latter is NULL until it is needed */
    kernel_source source;         /* kept for that, in `pool` */
    tl_error why_no_literal;
    bool has_borrowed_shapes;
    device_function *host; /* of a Python function, which has nothing else */
    arena pool;
};

device_function *function_build(const device_info *target, const kernel_source *source,
                                function_info *info, text *log, tl_error *err);
program *function_program(device_function *function, const device_info *target, bool literal,
                          tl_error *err);
/* For the words of a finding: gives the optimised build's shared arrays the shapes that only the
 * literal build tells of. True if that has changed any. */
bool function_borrow_shapes(device_function *function, const device_info *target);
void function_free(device_function *function);
