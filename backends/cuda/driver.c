/* Opening the driver's library. */
#include "backends/cuda/cuda.h"
#include "base/library.h"

cuda_api cuda;

bool cuda_load_driver(tl_error *err) {
    static const char *const NAMES[] = {"libcuda.so.1", NULL};
    static const library_symbol SYMBOLS[] = {
#define X(field, symbol, hip, params) {#symbol, offsetof(cuda_api, common.field), false},
        EACH_STREAM_SYMBOL(X)
#undef X
#define X(field, symbol, optional, ...) {#symbol, offsetof(cuda_api, field), optional},
            EACH_CUDA_SYMBOL(X)
#undef X
    };
    void *library = library_open(NAMES, err);
    return library && library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &cuda, err);
}

int cuda_driver_version(void) {
    int version = 0;
    return cuda.common.driver_version && !cuda.common.driver_version(&version) ? version : 0;
}
