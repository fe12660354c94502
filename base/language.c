#include "base/language.h"

#include "base/file.h"

#include <strings.h>

const language_info LANGUAGES[LANGUAGE_COUNT] = {
    [LANGUAGE_PORTABLE] = {.name = "portable",
                           .extensions = {".tl"},
                           .family = FAMILY_PORTABLE,
                           .needs_local = true,
                           .has_starter = true,
                           .compiles_local_in = true,
                           .is_precompiled = true},
    [LANGUAGE_CUDA] = {.name = "cuda",
                       .extensions = {".cu", ".cuh"},
                       .family = FAMILY_CUDA,
                       .with_host = LANGUAGE_CUDA_HOST,
                       .needs_local = true,
                       .has_dynamic_shared = true,
                       .has_starter = true,
                       .is_precompiled = true},
    [LANGUAGE_HIP] = {.name = "hip",
                      .extensions = {".hip"},
                      .family = FAMILY_HIP,
                      .with_host = LANGUAGE_HIP_HOST,
                      .needs_local = true,
                      .has_dynamic_shared = true,
                      .has_starter = true,
                      .is_precompiled = true,
                      .searches_environment = true},
    [LANGUAGE_OPENCL] = {.name = "opencl",
                         .extensions = {".cl"},
                         .family = FAMILY_OPENCL,
                         .has_shared_args = true,
                         .has_starter = true,
                         .is_precompiled = true},
    [LANGUAGE_GLSL] = {.name = "glsl",
                       .extensions = {".comp"},
                       .rare_extension = ".glsl",
                       .family = FAMILY_GLSL,
                       .has_starter = true,
                       .compiles_local_in = true,
                       .is_precompiled = true,
                       .ignores_options = true},
    [LANGUAGE_PTX] = {.name = "ptx",
                      .extensions = {".ptx"},
                      .family = FAMILY_CUDA,
                      .needs_local = true,
                      .has_dynamic_shared = true},
    [LANGUAGE_CUBIN] = {.name = "cubin",
                        .extensions = {".cubin"},
                        .form = FORM_BINARY,
                        .family = FAMILY_CUDA,
                        .needs_local = true,
                        .has_dynamic_shared = true},
    [LANGUAGE_SPIRV] = {.name = "spirv",
                        .extensions = {".spv"},
                        .form = FORM_BINARY,
                        .family = FAMILY_GLSL,
                        .compiles_local_in = true},
    [LANGUAGE_WGSL] = {.name = "wgsl",
                       .extensions = {".wgsl"},
                       .family = FAMILY_WGSL,
                       .has_starter = true,
                       .ignores_options = true},
    [LANGUAGE_C] = {.name = "c",
                    .extensions = {".c"},
                    .family = FAMILY_C,
                    .is_host = true,
                    .searches_environment = true,
                    .compiler = {".c", "CC", "cc", "-fPIC"}},
    [LANGUAGE_CPP] = {.name = "c++",
                      .extensions = {".cpp"},
                      .rare_extension = ".cc",
                      .family = FAMILY_C,
                      .is_host = true,
                      .searches_environment = true,
                      .compiler = {".cpp", "CXX", "c++", "-fPIC"}},
    [LANGUAGE_LIBRARY] = {.name = "library",
                          .extensions = {".so"},
                          .form = FORM_BINARY,
                          .family = FAMILY_C,
                          .is_host = true,
                          .loads_unhashed_code = true},
    [LANGUAGE_PYTHON] = {.name = "python",
                         .extensions = {".py"},
                         .form = FORM_PYTHON_TEXT,
                         .family = FAMILY_TORCH,
                         .has_starter = true,
                         .is_host = true,
                         .returns_outputs = true,
                         .loads_unhashed_code = true},
    [LANGUAGE_CUDA_HOST] = {.name = "cuda host",
                            .family = FAMILY_CUDA,
                            .is_host = true,
                            .searches_environment = true,
                            .compiler = {".cu", .position_independent = "-Xcompiler=-fPIC"}},
    [LANGUAGE_HIP_HOST] = {.name = "hip host",
                           .family = FAMILY_HIP,
                           .is_host = true,
                           .searches_environment = true,
                           .compiler = {".hip", .position_independent = "-fPIC"}},
    [LANGUAGE_METAL] = {.name = "metal",
                        .extensions = {".metal"},
                        .family = FAMILY_METAL,
                        .needs_local = true,
                        .has_shared_args = true,
                        .most_shared = 32 << 10,
                        .has_starter = true,
                        .is_precompiled = true},
    [LANGUAGE_SYCL] = {.name = "sycl",
                       .family = FAMILY_C,
                       .is_host = true,
                       .searches_environment = true,
                       .builds_clash = true,
                       .compiler = {".cpp", .position_independent = "-fPIC"}},
    [LANGUAGE_FUTHARK] = {.name = "futhark",
                          .extensions = {".fut"},
                          .form = FORM_FUTHARK_TEXT,
                          .family = FAMILY_FUTHARK,
                          .is_host = true,
                          .returns_outputs = true},
};

static bool has_extension(const char *path, const char *extension) {
    return extension && strcasecmp(path_extension(path), extension) == 0;
}

bool language_of_path(const char *path, language *out) {
    for (language which = 0; which < LANGUAGE_COUNT; which++) {
        bool found = has_extension(path, LANGUAGES[which].rare_extension);
        for (size_t i = 0; i < MOST_EXTENSIONS; i++)
            found |= has_extension(path, LANGUAGES[which].extensions[i]);
        if (found) {
            *out = which;
            return true;
        }
    }
    return false;
}

size_t languages_with_starters(language out[LANGUAGE_COUNT]) {
    size_t count = 0;
    for (language which = 0; which < LANGUAGE_COUNT; which++)
        if (LANGUAGES[which].has_starter && which != LANGUAGE_PORTABLE)
            out[count++] = which;
    out[count++] = LANGUAGE_PORTABLE;
    return count;
}
