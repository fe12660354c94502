/* The two ways to compile a kernel of a PyTorch extension. NVRTC takes its device code with
 * stand-ins for PyTorch's headers, in a moment. nvcc takes the whole file, with the real ones. */
#include "backends/cuda/cuda.h"
#include "base/embedded.h"
#include "base/process.h"
#include "source/compiler/shared_object.h"
#include "source/torch_extension.h"

#include <stdlib.h>
#include <string.h>

enum { ASK_SECONDS = 120 };

/* Without importing PyTorch, which takes seconds. conda keeps them among all other headers. */
static const char FIND_HEADERS[] =
    "import importlib.metadata, importlib.util, os, sys, sysconfig\n"
    "roots = [os.path.dirname(importlib.util.find_spec('torch').origin), sys.prefix]\n"
    "api = [root + '/include/torch/csrc/api/include' for root in roots]\n"
    "is_old = importlib.metadata.version('torch').startswith('1.')\n"
    "print('\\ntlbench:--std=c++%d' % (17 if is_old else 20), '-I%s/include' % roots[0],\n"
    "      '-I' + next(filter(os.path.isdir, api)), '-I' + sysconfig.get_path('include'),\n"
    "      '-Xcompiler=-idirafter,%s/include' % sys.prefix, sep='\\n')\n";

static void add_option(arena *pool, kernel_source *source, const char *option) {
    const char **options = arena_alloc(pool, source->option_count + 1, sizeof(*options));
    for (size_t i = 0; i < source->option_count; i++)
        options[i] = source->options[i];
    options[source->option_count++] = option;
    source->options = options;
}

const char *extension_prelude(void) {
    return embedded_find("backends/cuda/torch_device.inc")->data;
}

kernel_source extension_for_nvrtc(arena *pool, kernel_source source) {
    source.text = torch_extension_device_code(pool, source.text);
    add_option(pool, &source, "-default-device"); /* for plain helpers that have stayed */
    return source;
}

bool extension_for_nvcc(arena *pool, kernel_source *source) {
    const char *python = shared_object_compiler("TLBENCH_PYTHON", "python3");
    text output = {0};
    tl_error means_none;
    int code = 0;
    bool ran = process_run((const char *[]){python, "-c", FIND_HEADERS, NULL}, ASK_SECONDS, &output,
                           &code, &means_none);
    const char *answer = strstr(text_finish(&output, pool), "\ntlbench:");
    if (!ran || code || !answer)
        return false;
    string_list flags = {0};
    string_split(pool, answer + strlen("\ntlbench:"), '\n', &flags);
    bool names_standard = source_has_option(source, "-std") || source_has_option(source, "--std");
    for (size_t i = names_standard; i < flags.count; i++)
        if (*flags.items[i])
            add_option(pool, source, flags.items[i]);
    free(flags.items);
    add_option(pool, source, "-DTORCH_EXTENSION_NAME=extension");
    add_option(pool, source, "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"); /* a CPU build lacks it */
    return true;
}
