/* Keeping PoCL's compile time down. At a kernel's first launch with a group size it compiles code
 * for that size alone. It can compile code for every size instead, which takes three times as long
 * and runs slower; that pays only where nothing is timed and the sizes keep changing. */
#include "backends/opencl/opencl.h"
#include "base/cache.h"

#include <stdlib.h>
#include <string.h>

#define SPECIALISE "POCL_WORK_GROUP_SPECIALIZATION"

/* A part of the environment, which PoCL reads at each launch. */
static char setting[] = SPECIALISE "=1";
static bool adapting;

void pocl_configure(const open_options *options) {
    arena pool = {0};
    const char *folder = cache_folder(&pool, "pocl");
    if (folder)
        setenv("POCL_CACHE_DIR", folder, 0);
    if (!options->timed && !getenv(SPECIALISE))
        adapting = putenv(setting) == 0;
    arena_free(&pool);
}

bool pocl_builds_per_local(void) {
    return !adapting && !string_equal(getenv(SPECIALISE), "0");
}

/* True for the first few sizes that a function is launched with. */
static bool deserves_own_code(const launch *work) {
    opencl_function *function = (opencl_function *)work->function;
    for (size_t i = 0; work->local[0] && i < COUNT_OF(function->first_sizes); i++) {
        uint32_t *size = function->first_sizes[i];
        if (!size[0])
            memcpy(size, work->local, sizeof(work->local));
        if (memcmp(size, work->local, sizeof(work->local)) == 0)
            return true;
    }
    return false;
}

void pocl_prepare_batch(const batch *work) {
    bool specialise = true;
    for (size_t i = 0; i < work->count; i++)
        if (work->commands[i].kind == COMMAND_LAUNCH)
            specialise &= deserves_own_code(&work->commands[i].launch);
    if (adapting)
        setting[strlen(SPECIALISE "=")] = specialise ? '1' : '0';
}
