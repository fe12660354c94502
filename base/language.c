#include "base/language.h"

#include "base/file.h"

#include <strings.h>

const char *const LANGUAGE_NAMES[LANGUAGE_COUNT] = {
    "portable", "cuda", "hip", "opencl",  "glsl",   "ptx",       "cubin",
    "spirv",    "c",    "c++", "library", "python", "cuda host", "hip host",
};

bool language_of_path(const char *path, language *out) {
    static const struct {
        const char *extension;
        language which;
    } EXTENSIONS[] = {
        {".tl", LANGUAGE_PORTABLE}, {".cu", LANGUAGE_CUDA},    {".cuh", LANGUAGE_CUDA},
        {".hip", LANGUAGE_HIP},     {".cl", LANGUAGE_OPENCL},  {".comp", LANGUAGE_GLSL},
        {".glsl", LANGUAGE_GLSL},   {".ptx", LANGUAGE_PTX},    {".cubin", LANGUAGE_CUBIN},
        {".spv", LANGUAGE_SPIRV},   {".c", LANGUAGE_C},        {".cpp", LANGUAGE_CPP},
        {".cc", LANGUAGE_CPP},      {".so", LANGUAGE_LIBRARY}, {".py", LANGUAGE_PYTHON},
    };
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++) {
        if (strcasecmp(path_extension(path), EXTENSIONS[i].extension) == 0) {
            *out = EXTENSIONS[i].which;
            return true;
        }
    }
    return false;
}

bool language_is_binary(language which) {
    return which == LANGUAGE_CUBIN || which == LANGUAGE_SPIRV || which == LANGUAGE_LIBRARY;
}

bool language_is_host(language which) {
    return which >= LANGUAGE_C;
}
