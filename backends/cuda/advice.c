/* What to do when CUDA does not work. */
#include "backends/cuda/cuda.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void advise_on_driver(const char *message, text *advice) {
    static const struct {
        const char *symptom, *cure;
    } CURES[] = {
        {"CUDA error 34", /* the stub cannot even name its errors */
         "the toolkit's stub of libcuda was loaded: take its stubs folder out of LD_LIBRARY_PATH"},
        {"DRIVER_MISMATCH",
         "libcuda and the kernel module differ in version: reboot after a driver update"},
        {"NOT_SUPPORTED_ON_DEVICE", "a forward-compatibility libcuda is in use on a card that does "
                                    "not allow it: remove cuda-compat"},
        {"SYSTEM_NOT_READY", "this machine needs nvidia-fabricmanager to be running"},
        {"too old", "update the NVIDIA driver to one for CUDA 11 or later"},
        {"no host compiler",
         "install a g++ that this nvcc supports, or name one with `options: -ccbin PATH`"},
        {"cannot compile for",
         "install a toolkit that supports this card, and set CUDA_HOME to it"},
    };
    for (size_t i = 0; i < COUNT_OF(CURES); i++)
        if (strstr(message, CURES[i].symptom))
            text_printf(advice, "%s\n", CURES[i].cure);
    bool has_card = access("/dev/nvidiactl", F_OK) == 0;
    if (strstr(message, "libcuda"))
        text_append(
            advice,
            has_card ? "an NVIDIA device is there but its driver's libraries are not: install them "
                       "(libcuda1 or libnvidia-compute), or start the container with --gpus all\n"
                     : "CUDA needs an NVIDIA card and its driver; without them `check` "
                       "runs CUDA kernels on the simulator\n");
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (strstr(message, "no device") && visible)
        text_printf(advice, "CUDA_VISIBLE_DEVICES may hide the card: it is set to '%s'\n", visible);
    else if (strstr(message, "no device"))
        text_append(advice, "see whether nvidia-smi lists a card and /dev/nvidia* may be opened\n");
}

static void advise_on_toolkit(int driver, text *advice) {
    const cuda_toolkit *kit = cuda_toolkit_find();
    if (!kit->version)
        text_printf(advice, "%s: install the CUDA %d toolkit, or set CUDA_HOME to it\n",
                    kit->problem.message, driver / 1000);
    else if (kit->version / 1000 > driver / 1000)
        text_printf(
            advice,
            "the toolkit (CUDA %d) is newer than the driver (CUDA %d): update the driver, or "
            "set CUDA_HOME to an older toolkit\n",
            kit->version / 1000, driver / 1000);
    if (kit->version)
        cuda_list_missing_headers(kit, advice);
    if (kit->version && !kit->nvcc)
        text_append(advice, "nvcc was not found, so sources with host code cannot be compiled\n");
}

void cuda_advise(const tl_error *problem, text *advice) {
    if (problem)
        advise_on_driver(problem->message, advice);
    if (cuda_driver_version())
        advise_on_toolkit(cuda_driver_version(), advice);
    if (string_equal(getenv("CUDA_LAUNCH_BLOCKING"), "1"))
        text_append(advice, "CUDA_LAUNCH_BLOCKING=1 puts the host's time into every measurement\n");
}
