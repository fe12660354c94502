/* Host code that is compiled on demand and loaded into this process. */
#pragma once

#include "base/hash.h"
#include "base/text.h"

typedef struct {
    const char *compiler;  /* a program's name or path */
    const char *extension; /* that tells the compiler the language: ".c" */
    const char *source;    /* the whole text. A #line in it names the file in diagnostics */
    string_list flags;     /* they must ask for position-independent code */
    string_list libraries; /* words that follow the source on the command line */
    digest key;            /* of the machine that it is compiled for */
} shared_object_request;

/* The variable's value, such as that of CC, or else `usual`. */
const char *shared_object_compiler(const char *variable, const char *usual);

/* Compiles, or finds the object in the cache, and always links afresh. The source may include
 * <tlbench.h>, <tlbench/op.h> and "reference/op.h". A missing compiler is ERROR_UNAVAILABLE; a
 * failed compile is ERROR_BUILD, with the compiler's messages in `log`. */
bool shared_object_compile(const shared_object_request *request, text *binary, text *log,
                           tl_error *err);
/* Gives a handle for dlsym that lasts as long as the process. An error is ERROR_BUILD. */
void *shared_object_load(const text *binary, tl_error *err);
