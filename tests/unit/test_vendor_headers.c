/* Holds what the CUDA and HIP backends declare for themselves against the vendors' headers, by
 * compiling static assertions. */
#include "backends/cuda/cuda.h"
#include "base/file.h"
#include "base/process.h"
#include "tests/unit/support/building.h"

#include <stdlib.h>
#include <string.h>

/* Two prototypes agree if their results and parameters are passed alike: as integers or pointers of
 * the same size, and for pointers to numbers and handles with the same size behind them. */
static const char PRELUDE[] =
    "#include <stddef.h>\n"
    "#include <stdint.h>\n"
    "#include <type_traits>\n"
    "typedef void *gpu_handle; typedef uint64_t gpu_address; struct rtc_program;\n"
    "template <class T> constexpr int behind() {\n"
    "    using U = std::remove_pointer_t<T>;\n"
    "    if constexpr (std::is_pointer_v<T> && std::is_scalar_v<U>)\n"
    "        return sizeof(U) + 100 * std::is_floating_point_v<U>;\n"
    "    return 0;\n"
    "}\n"
    "template <class A, class B> constexpr bool alike = sizeof(A) == sizeof(B) &&\n"
    "    std::is_scalar_v<A> && std::is_scalar_v<B> && behind<A>() == behind<B>() &&\n"
    "    std::is_floating_point_v<A> == std::is_floating_point_v<B>;\n"
    "template <class R, class... A, class S, class... B>\n"
    "constexpr bool agree(R (*)(A...), S (*)(B...)) { return alike<R, S> && (alike<A, B> && ...); "
    "}\n"
    "#define PROTOTYPE(symbol, ...) static_assert(agree((__VA_ARGS__)0, &symbol), #symbol);\n";

#define PROTOTYPE(symbol, result, params) "PROTOTYPE(" #symbol ", " #result "(*)" #params ")\n"
#define CONSTANT(name, value) "static_assert(" #name " == " #value ");\n"
#define OWN_SYMBOL(field, symbol, optional, result, params) PROTOTYPE(symbol, result, params)
#define OWN_CONSTANT(name, value, real) CONSTANT(real, value)

#define CUDA_SYMBOL(field, cuda, hip, params) PROTOTYPE(cuda, int, params)
#define CUDA_CONSTANT(name, value, cuda, hip) CONSTANT(cuda, value)
#define CUDA_ATTRIBUTE(name, value, cuda, hip_value, hip) CONSTANT(cuda, value)
#define NVRTC_SYMBOL(field, name, hip, params) PROTOTYPE(nvrtc##name, int, params)

#define HIP_SYMBOL(field, cuda, hip, params) PROTOTYPE(hip, int, params)
#define HIP_CONSTANT(name, value, cuda, hip) CONSTANT(hip, value)
#define HIP_ATTRIBUTE(name, cuda_value, cuda, value, hip) CONSTANT(hip, value)
#define HIPRTC_SYMBOL(field, cuda, name, params) PROTOTYPE(hiprtc##name, int, params)

// clang-format off
/* The macro makes cuda.h declare each version of a function under its own symbol. */
static const char CUDA_CHECKS[] =
    "#define __CUDA_API_VERSION_INTERNAL\n#include <cuda.h>\n#include <nvrtc.h>\n"
    EACH_STREAM_SYMBOL(CUDA_SYMBOL) EACH_CUDA_SYMBOL(OWN_SYMBOL)
    EACH_RTC_SYMBOL(NVRTC_SYMBOL) EACH_NVRTC_SYMBOL(OWN_SYMBOL)
    EACH_STREAM_CONSTANT(CUDA_CONSTANT) EACH_CUDA_CONSTANT(OWN_CONSTANT)
    EACH_DEVICE_ATTRIBUTE(CUDA_ATTRIBUTE);

/* The macro hides the C++ overloads of hipMalloc and the like. */
static const char HIP_CHECKS[] =
    "#define __HIP_PLATFORM_AMD__\n#define __HIP_DISABLE_CPP_FUNCTIONS__\n"
    "#include <hip/hip_runtime_api.h>\n#include <hip/hiprtc.h>\n"
    EACH_STREAM_SYMBOL(HIP_SYMBOL) EACH_HIP_SYMBOL(OWN_SYMBOL) EACH_RTC_SYMBOL(HIPRTC_SYMBOL)
    EACH_STREAM_CONSTANT(HIP_CONSTANT) EACH_HIP_CONSTANT(OWN_CONSTANT)
    EACH_DEVICE_ATTRIBUTE(HIP_ATTRIBUTE)
    "#if HIP_VERSION >= 50500000\n" EACH_LATER_HIP_SYMBOL(OWN_SYMBOL) "#endif\n"
    "static_assert(sizeof(hipDeviceProp_t) < 8192 && offsetof(hipDeviceProp_t, gcnArchName) >= 256);\n";
// clang-format on

static text output;

static bool compiles(const char *name, const char *folder, const char *checks, const char *extra) {
    text code = {0};
    text_printf(&code, "%s%s%s", PRELUDE, checks, extra);
    const char *path = test_file("checks.cpp", code.data);
    text_free(&code);
    const char *argv[] = {"c++", "-std=c++17", "-fsyntax-only", "-w", "-I", folder, path, NULL};
    tl_error err;
    int status = 0;
    text_clear(&output);
    if (!process_run(argv, 300, &output, &status, &err))
        test_skip_missing(name, err.message);
    return status == 0;
}

static void assert_agreement(const char *name, const char *folder, const char *checks,
                             const char *wrong) {
    if (!compiles(name, folder, checks, ""))
        fail_msg("%s", text_string(&output));
    assert_false(compiles(name, folder, checks, wrong));
    assert_contains(text_string(&output), "static assertion failed");
}

static void cuda_declarations_match(void **state) {
    (void)state;
    const cuda_toolkit *kit = cuda_toolkit_find();
    if (!kit->includes.count)
        test_skip_missing("nvrtc", "the toolkit's headers are not installed");
    else /* the first version of this function had a 32-bit size */
        assert_agreement("nvrtc", kit->includes.items[0], CUDA_CHECKS,
                         PROTOTYPE(cuMemAlloc, int, (gpu_address *, size_t)));
}

static void hip_declarations_match(void **state) {
    (void)state;
    bool packaged = file_exists("/usr/include/hip/hiprtc.h");
    if (!packaged && !file_exists("/opt/rocm/include/hip/hiprtc.h"))
        test_skip_missing("hiprtc", "the HIP headers are not installed");
    assert_agreement("hiprtc", packaged ? "/usr/include" : "/opt/rocm/include", HIP_CHECKS,
                     PROTOTYPE(hipDeviceTotalMem, int, (int *, int)));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cuda_declarations_match),
                                       cmocka_unit_test(hip_declarations_match)};
    return cmocka_run_group_tests(tests, test_folder_create, test_folder_remove);
}
