/* A real tensor that a case takes from a file. */
#pragma once

#include "base/hash.h"
#include "harness/model/tensor_layout.h"

typedef struct {
    const char *source;       /* as it was named: FILE or FILE:NAME, perhaps with @TYPE */
    const char *path;         /* of the file that holds it */
    const char *name;         /* within that file, or NULL */
    const dtype_info *stated; /* the type that its bits are said to be, or NULL */
    const void *extracted;    /* the file that was copied out of an archive, or NULL */
    size_t extracted_length;
    tensor_layout layout;
    digest hash;        /* of its shape and values, however they are stored */
    double least, most; /* of its finite values */
} tensor_file;
