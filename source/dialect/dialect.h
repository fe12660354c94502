/* The portable dialect: one source for every GPU backend. See docs/dialect.md. */
#pragma once

#include "base/device_info.h"
#include "base/text.h"
#include "source/kernel_source.h"

/* Appends `source` to `out` in the device's dialect_target language, with its line numbers kept
 * and source->macros already defined in it. `signature` gets the entry's name and parameters, in
 * the order in which they are written. A malformed source is ERROR_BUILD with file and line; a
 * type that the device lacks is ERROR_UNSUPPORTED. */
bool dialect_translate(const kernel_source *source, const device_info *target, text *out,
                       function_info *signature, tl_error *err);
