#include "source/compiler/compiler_options.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum {
    VALUE_JOINED, /* whatever follows in the same word, if anything */
    VALUE_EITHER, /* that, or else the next word */
    VALUE_FREE,   /* likewise, and it is a name or a path that may hold any word */
} value_form;

/* The first that fits counts. Each is a list of how an option may start. */
static const struct {
    const char *starts;
    option_kind kind;
    value_form form;
} KNOWN[] = {
    {"-Wa, -Wp, -include-pch -include-path -ccbin", OPTION_UNKNOWN, VALUE_JOINED},
    {"-lineinfo", OPTION_PLAIN, VALUE_JOINED},
    {"-D -U", OPTION_PLAIN, VALUE_FREE},
    {"-I -iquote -isystem -idirafter --include-path", OPTION_FOLDER, VALUE_FREE},
    {"-include -imacros --pre-include", OPTION_HEADER, VALUE_FREE},
    {"-l -L -Wl, -Xlinker -fuse-ld", OPTION_LINKED, VALUE_FREE},
    {"-static -rdynamic", OPTION_LINKED, VALUE_JOINED},
    {"-arch -gencode -std --std --gpu-architecture --offload-arch -maxrregcount --maxrregcount "
     "-Xptxas --ptxas-options -Xcompiler",
     OPTION_PLAIN, VALUE_EITHER},
    {"-O -g -m -W -w -f -cl- -pthread -pedantic -use_fast_math --use_fast_math --expt- --fmad "
     "--ftz --prec- -prec- --extended-lambda --extra-device-vectorization --restrict "
     "--generate-line-info -default-device --device-as-default-execution-space "
     "--cuda-device-only --no-gpu-bundle-output",
     OPTION_PLAIN, VALUE_JOINED},
};

/* Among the families above, such as -f, these are the ones that name files. */
static bool may_name_file(const char *word) {
    static const char *const SIGNS[] = {"file", "plugin", "module", "pch", "list", "specs",
                                        "-Wa,", "-B",     "@",      "/",   ".bc",  "-mllvm"};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (strstr(word, SIGNS[i]))
            return true;
    return false;
}

/* The length of the item of `starts` that `word` starts with, or 0. */
static size_t matching_start(const char *starts, const char *word) {
    for (size_t length; *starts; starts += length + (starts[length] == ' ')) {
        length = strcspn(starts, " ");
        if (strncmp(word, starts, length) == 0)
            return length;
    }
    return 0;
}

compiler_option compiler_option_read(const char *const *words, size_t count) {
    const char *word = words[0];
    if (*word != '-' && *word != '@' && file_exists(word))
        return (compiler_option){OPTION_LINKED, 1, word};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        size_t length = matching_start(KNOWN[i].starts, word);
        if (!length)
            continue;
        bool apart = !word[length] && KNOWN[i].form != VALUE_JOINED && count > 1;
        const char *value = apart ? words[1] : word + length + (word[length] == '=');
        bool doubtful = KNOWN[i].form != VALUE_FREE && may_name_file(apart ? value : word);
        return (compiler_option){doubtful ? OPTION_UNKNOWN : KNOWN[i].kind, 1 + apart, value};
    }
    return (compiler_option){OPTION_UNKNOWN, 1, ""};
}

unsigned compiler_option_kinds(const char *const *words, size_t count) {
    unsigned kinds = 0;
    for (size_t i = 0; i < count;) {
        compiler_option option = compiler_option_read(words + i, count - i);
        kinds |= 1U << option.kind;
        i += option.words;
    }
    return kinds;
}

void compiler_environment_add(digest *key) {
    static const char STARTS[] =
        "CC= CXX= CFLAGS= CXXFLAGS= CPPFLAGS= GCC_ COMPILER_PATH= CCC_ CLANG_ NIX_CFLAGS OMPI_C "
        "MPICH_C ICXCFG= ICPXCFG= NVCC_ NVRTC_ PTXAS_FLAGS= CUDAFE_FLAGS= HIPCC_ HIP_CLANG "
        "HIP_PLATFORM= HIPRTC_ AMD_COMGR_ AMD_OCL_ POCL_EXTRA_ CLOVER_ RUSTICL_ IGC_";
    digest all = {0};
    for (char **variable = environ; *variable; variable++) {
        if (!matching_start(STARTS, *variable))
            continue;
        digest one = {0};
        digest_add_string(&one, *variable);
        all = (digest){all.low + one.low, all.high + one.high}; /* in any order */
    }
    digest_add(key, &all, sizeof(all));
}

void compiler_environment_folders(arena *pool, string_list *folders) {
    static const char *const NAMES[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *value = getenv(NAMES[i]);
        for (char *rest = value && *value ? arena_string(pool, value) : NULL; rest;) {
            const char *folder = strsep(&rest, ":");
            ARRAY_PUSH(folders, *folder ? folder : ".");
        }
    }
}
