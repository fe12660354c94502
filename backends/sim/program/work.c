#include "backends/sim/program/work.h"

#include "base/text.h"

#include <string.h>

static bool starts_with_any(const char *opcode, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (**prefixes == *opcode && string_starts_with(opcode, *prefixes))
            return true;
    return false;
}

/* An assembler makes a few multiplications of a division by a constant. */
static bool divides_integers(const ptx_statement *statement) {
    static const char *const DIVISIONS[] = {"div.s", "div.u", "rem.", NULL};
    return starts_with_any(statement->opcode, DIVISIONS) && statement->operand_count == 3 &&
           statement->operands[2].form != WRITTEN_INTEGER;
}

work_kind work_of_statement(const ptx_statement *statement) {
    static const char *const FREE[] = {"mov.",      "cvta.",     "ld.param",   "st.param",
                                       "ret",       "sim.unset", "sim.forget", "sim.index",
                                       "sim.round", "sim.size",  NULL};
    static const char *const MOVING[] = {"ld", "st", "atom", "red", "selp", "shfl", "wmma.", NULL};
    static const char *const MATRIX[] = {"mma.", "wmma.mma", "wgmma.mma", "sim.matrix8", NULL};
    static const char *const SPECIAL[] = {"ex2.",  "lg2.",  "sin.",   "cos.",      "tanh.",
                                          "rcp.",  "sqrt.", "rsqrt.", "sim.math.", "div.r",
                                          "div.a", "div.f", NULL};
    const char *opcode = statement->opcode;
    if (starts_with_any(opcode, FREE) || (string_starts_with(opcode, "bra") && !statement->guard))
        return WORK_NONE;
    if (starts_with_any(opcode, MATRIX))
        return WORK_MATRIX;
    if (strstr(opcode, ".f64") && !starts_with_any(opcode, MOVING))
        return WORK_F64;
    if (divides_integers(statement))
        return WORK_DIVISION;
    return starts_with_any(opcode, SPECIAL) ? WORK_SPECIAL : WORK_PLAIN;
}
