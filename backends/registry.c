#include "backends/backend.h"

/* One line a backend, in the order in which `--backend auto` prefers them. */
// clang-format off
#define EACH_BACKEND(X) \
    X(cuda) \
    X(hip) \
    X(opencl) \
    X(vulkan) \
    X(opengl) \
    X(webgpu) \
    X(cpu) \
    X(sim)
// clang-format on

#define DECLARE(name) extern const backend name##_backend;
EACH_BACKEND(DECLARE)

#define ADDRESS(name) &name##_backend,
const backend *const BACKENDS[] = {EACH_BACKEND(ADDRESS) NULL};

const backend *backend_find(const char *name, tl_error *err) {
    const char *names[COUNT_OF(BACKENDS)];
    size_t count = 0;
    for (; BACKENDS[count]; count++) {
        names[count] = BACKENDS[count]->name;
        if (string_equal(name, names[count]))
            return BACKENDS[count];
    }
    error_unknown_name(err, "backend", name, names, count);
    return NULL;
}
