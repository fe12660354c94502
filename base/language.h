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
    LANGUAGE_C, /* from here on they hold a host function */
    LANGUAGE_CPP,
    LANGUAGE_LIBRARY,
    LANGUAGE_PYTHON,
    LANGUAGE_CUDA_HOST,
    LANGUAGE_HIP_HOST,
    LANGUAGE_COUNT
} language;

#define LANGUAGE_BIT(which) (1U << (which))

/* Host functions that any backend with native pointers can call. */
#define PLAIN_HOST_LANGUAGES                                                                       \
    (LANGUAGE_BIT(LANGUAGE_C) | LANGUAGE_BIT(LANGUAGE_CPP) | LANGUAGE_BIT(LANGUAGE_LIBRARY))

extern const char *const LANGUAGE_NAMES[LANGUAGE_COUNT];

/* By the file's extension. */
bool language_of_path(const char *path, language *out);
bool language_is_binary(language which);
bool language_is_host(language which);
