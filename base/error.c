#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_record(tl_error *err, error_kind kind, const char *format, ...) {
    char message[sizeof(err->message)]; /* the arguments may point into err */
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    err->kind = kind;
    err->is_installed = err->by_watchdog = false;
    memcpy(err->message, message, strlen(message) + 1);
}

void error_record_context(tl_error *err, const char *format, ...) {
    char context[sizeof(err->message)];
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof(context), format, args);
    va_end(args);
    bool is_installed = err->is_installed, by_watchdog = err->by_watchdog;
    error_record(err, err->kind, "%s: %s", context, err->message);
    err->is_installed = is_installed;
    err->by_watchdog = by_watchdog;
}
