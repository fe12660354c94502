/* What a built library tells about the type of the function that a header names. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* For an entry that is not exported: fails with ERROR_BUILD, and says what C++ function of that
 * name `binary` has instead, if any. */
bool entry_type_explain_missing(const char *path, const text *binary, const char *entry,
                                tl_error *err);
/* For one that is: fails if the library's debugging information gives it another type than
 * tlbench_function. */
bool entry_type_check(const char *path, const text *binary, const char *entry, tl_error *err);
