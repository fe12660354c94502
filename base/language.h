/* The languages of kernel files. */
#pragma once

#include <stdbool.h>

typedef enum {
    LANGUAGE_PORTABLE,
    LANGUAGE_CUDA,
    LANGUAGE_HIP,
    LANGUAGE_OPENCL,
    LANGUAGE_GLSL,
    LANGUAGE_PTX,
    LANGUAGE_CUBIN,
    LANGUAGE_SPIRV,
    LANGUAGE_C,
    LANGUAGE_COUNT
} language;

#define LANGUAGE_BIT(which) (1U << (which))

extern const char *const LANGUAGE_NAMES[LANGUAGE_COUNT];

/* By the file's extension. */
bool language_of_path(const char *path, language *out);
bool language_is_binary(language which);
