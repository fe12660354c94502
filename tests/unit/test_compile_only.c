/* Compiling CUDA and HIP without a device: entries, parameters, figures and errors. */
#include "backends/cuda/cuda.h"
#include "backends/hip/hip.h"
#include "base/file.h"
#include "base/process.h"
#include "tests/unit/support/building.h"

#include <stdlib.h>
#include <string.h>

static const char *arch; /* of the running test */
static function_info info;
static text build_log, summary;
static tl_error err;

static bool on_cuda(void) {
    return string_starts_with(arch, "sm_");
}

static bool compile_source(kernel_source source) {
    static const source_macro MACROS[] = {{"TILE", "64"}, {"T", "float"}};
    const backend *api = on_cuda() ? &cuda_backend : &hip_backend;
    device_info target;
    assert_true(api->describe_arch(arch, &target));
    if (!strstr(target.compiler, on_cuda() ? "NVRTC" : "hiprtc"))
        test_skip_missing(on_cuda() ? "nvrtc" : "hiprtc", "it is not installed");
    source.macros = MACROS;
    source.macro_count = source.language == LANGUAGE_PORTABLE ? 0 : COUNT_OF(MACROS);
    text_clear(&build_log);
    return backend_compile(api, &target, &source, &info, &build_log, &err);
}

static bool compile(const char *code, const char *entry) {
    return compile_source(test_source(on_cuda() ? "my file.cu" : "my file.hip", code, entry));
}

/* As in "scale(f32* int4 real8 opaque12)". */
static void assert_built(bool ok, const char *expected) {
    static const char *const KINDS[] = {"*", "shared", "int", "real", "opaque"};
    if (!ok)
        fail_msg("%s\n%s", err.message, text_string(&build_log));
    text_clear(&summary);
    text_printf(&summary, "%s(", info.entry);
    for (int i = 0; i < info.param_count; i++) {
        const function_param *param = &info.params[i];
        text_printf(&summary, "%s%s%s%.0zu", i ? " " : "",
                    param->has_element ? DTYPES[param->element].name : "", KINDS[param->kind],
                    param->size);
    }
    text_append(&summary, ")");
    assert_string_equal(summary.data, expected);
}

static void assert_rejected(bool ok, error_kind kind, const char *part) {
    assert_false(ok);
    assert_contains(err.message, part);
    assert_int_equal(err.kind, kind);
}

static const char MANY[] =
    "struct triple { int a, b, c; };\n"
    "extern \"C\" __global__ void plain(const float *__restrict__ x, size_t n, float e, int m,\n"
    "                                   double d, triple t, bool b, void *raw) {}\n"
    "namespace ops { template <int N, class U> __global__ void gemm(const U *a, float4 *c) {}\n"
    "                __global__ void inner(int *x) {} }\n"
    "static __global__ void hidden(unsigned char *x) {}\n"
    "__global__ void twice(float *x) {}\n"
    "__global__ void twice(double *x, long n) {}\n";

static void finds_every_kind_of_entry(void **state) {
    arch = *state;
    assert_built(compile(MANY, "plain"), "plain(f32* int8 real4 int4 real8 opaque12 int *)");
    assert_built(compile(MANY, "ops::gemm<TILE * 2, T>"), "ops::gemm<128, float>(f32* f32*)");
    assert_built(compile(MANY, "_Z5twicePdl"), "twice(f64* int8)");
    assert_built(compile(MANY, "inner"), "ops::inner(i32*)");
    assert_built(compile(MANY, "hidden"), "hidden(u8*)");
    assert_built(compile(MANY, "twice"), "twice(f32*)"); /* the case is f32 */
    assert_built(compile(MANY, "twice(double *, long)"), "twice(f64* int8)");
    assert_built(compile("// __global__ void old(int)\nextern \"C\" __global__ void "
                         "__launch_bounds__(TILE) only(float *x, int n) {}",
                         NULL),
                 "only(f32* int4)");
    assert_int_equal(info.max_local, 64);
}

static void explains_bad_entries(void **state) {
    arch = *state;
    assert_rejected(compile(MANY, "plian"), ERROR_BUILD, "did you mean 'plain'");
    assert_rejected(compile(MANY, NULL), ERROR_BUILD, "ops::inner");
    assert_rejected(compile(MANY, "ops::gemm<64>"), ERROR_BUILD, "all its arguments");
    assert_rejected(
        compile("__global__ void f(float *) {}\n__global__ void f(float *, int) {}", "f"),
        ERROR_BUILD, "ambiguous");
    assert_rejected(compile("__device__ void f() {}", NULL), ERROR_BUILD, "no kernel");
}

static void errors_name_file_and_line(void **state) {
    arch = *state;
    assert_rejected(compile("\n__global__ void f(float *x) {\n  x[0] = 1 }\n", "f"), ERROR_BUILD,
                    on_cuda() ? "my file.cu:3" : "my file.hip:3");
    test_file("a b/local.h", "#include <far.h>\n");
    test_file("c d/far.h", "\n__device__ int g() { return no_such_name; }\n");
    arena pool = {0};
    const char *folder = path_folder(&pool, test_file("c d/other.h", ""));
    kernel_source source = test_source(test_file("a b/k.hip", ""), "#include \"local.h\"\n", NULL);
    source.include_folders = &folder;
    source.include_count = 1;
    assert_rejected(compile_source(source), ERROR_BUILD, "c d/far.h:2");
    arena_free(&pool);
}

static void reports_figures_and_caches_them(void **state) {
    arch = *state;
    static const char CODE[] = "__global__ void f(float *x, int n) {\n"
                               "    __shared__ float tile[100];\n"
                               "    tile[threadIdx.x] = x[n]; __syncthreads(); x[0] = tile[n];\n"
                               "}\n";
    for (int round = 0; round < 2; round++) {
        assert_built(compile(CODE, NULL), "f(f32* int4)");
        assert_int_equal(info.from_cache, round);
        assert_in_range(info.registers, 1, 32);
        assert_int_equal(info.shared_bytes, 400);
        assert_int_equal(info.spill_bytes, 0);
        assert_string_equal(text_string(&build_log), "");
    }
    assert_rejected(compile("__global__ void f(float *x, int n) { __shared__ float big[99999];\n"
                            "big[n] = x[1]; __syncthreads(); x[0] = big[threadIdx.x]; }",
                            NULL),
                    ERROR_UNSUPPORTED, on_cuda() ? "shared data" : "local memory");
}

static void compiles_ordinary_hip(void **state) {
    arch = *state;
    static const char CODE[] =
        "#include <hip/hip_runtime.h>\n#include <hip/hip_fp16.h>\n#include <hip/hip_bfloat16.h>\n"
        "#include <cstdint>\n#include <cmath>\n#include <cfloat>\n#include <cassert>\n"
        "__global__ void f(__half *x, const hip_bfloat16 *b, uint64_t n, __half h) {\n"
        "    constexpr float low = -FLT_MAX;\n"
        "    assert(n < INT32_MAX);\n"
        "    float v = __shfl_down(float(b[hipThreadIdx_x]), 1) + __ballot(n > 1) + low;\n"
        "    x[n] = __float2half(fmaxf(std::exp(v), -INFINITY));\n"
        "}\n";
    assert_built(compile_source(test_source("f.hip", CODE, NULL)), "f(f16* bf16* int8 real2)");
}

/* Only a ROCm that lacks a header may refuse it. */
static void compiles_the_headers_of_rocm(void **state) {
    arch = *state;
    assert_built(compile("#include <hip/hip_runtime_api.h>\n__global__ void f(T *x) {}", NULL),
                 "f(f32*)");
    bool ok = compile("#include <hip/hip_fp8.h>\n#include <hip/hip_bf16.h>\n"
                      "__global__ void f(__hip_bfloat16 *x, T y) {\n"
                      "    x[0] = __float2bfloat16(float(__hip_fp8_e4m3_fnuz(y)));\n"
                      "}\n",
                      NULL);
    if (!ok && err.kind == ERROR_UNAVAILABLE)
        assert_contains(err.message, "file not found");
    else
        assert_built(ok, "f(bf16* real4)");
    assert_string_equal(info.compiler, "");
}

static void host_code_goes_to_hipcc(void **state) {
    arch = *state;
    static const char *const HOSTED[] = {
        "int main() { f<<<1, 1>>>((T *)0); }",
        "void wait(hipStream_t s) { (void)hipStreamSynchronize(s); }",
        "#include <vector>\nstd::vector<int> sizes;"};
    arena pool = {0};
    for (size_t i = 0; i < COUNT_OF(HOSTED); i++) {
        bool ok = compile(
            arena_format(&pool, "__global__ void f(T *x) { x[0] = 1; }\n%s\n", HOSTED[i]), "f");
        if (hip_find_hipcc(&pool))
            assert_built(ok, "f(f32*)");
        else
            assert_rejected(ok, ERROR_UNAVAILABLE, "needs hipcc");
    }
    arena_free(&pool);
}

static void compiles_the_portable_dialect(void **state) {
    arch = *state;
    kernel_source source = test_source(
        "f.tl", "kernel void f(inout T x[]) { store(x, 0, group_sum(load(x, local_id(0)))); }",
        NULL);
    memcpy(source.local, (uint32_t[]){64, 1, 1}, sizeof(source.local));
    source.dtype = DTYPE_F16;
    assert_built(compile_source(source), "f(f16*)");
    assert_true(info.shared_bytes > 0);
}

/* The macro T must not reach the templates in mma.h. */
static void compiles_toolkit_headers(void **state) {
    arch = *state;
    assert_built(compile("#include <cuda_runtime.h>\n#include <cuda_bf16.h>\n#include <mma.h>\n"
                         "#include <stdint.h>\n#include <cuda/std/limits>\n"
                         "#ifndef __CUDACC_RTC__\n#error left to nvcc\n#endif\n"
                         "__global__ void f(T *x, __nv_bfloat16 *y) { x[0] = "
                         "cuda::std::numeric_limits<T>::max(); }",
                         NULL),
                 "f(f32* bf16*)");
}

static void reports_spills(void **state) {
    arch = *state;
    assert_built(compile("__global__ void __launch_bounds__(1024, 2) f(volatile float *x) {\n"
                         "    float v[100];\n"
                         "    _Pragma(\"unroll\") for (int i = 0; i < 100; i++) v[i] = x[i];\n"
                         "    _Pragma(\"unroll\") for (int i = 0; i < 100; i++) x[i] = v[99 - i];\n"
                         "}\n",
                         NULL),
                 "f(f32*)");
    assert_true(info.spill_bytes > 0);
}

static void need_nvcc(void) {
    if (!cuda_toolkit_find()->nvcc)
        test_skip_missing("nvcc", "it is not installed");
}

static void host_code_goes_to_nvcc(void **state) {
    arch = *state;
    need_nvcc();
    assert_built(
        compile("#include <stdio.h>\n#include <vector>\n"
                "template <int N, class U> static __global__ void f(U *x, size_t n) { x[n] = N; }\n"
                "void report(std::vector<int> v) { fprintf(stderr, \"%zu\", v.size()); }\n",
                "f<TILE, double>"),
        "f<64, double>(f64* int8)");
    assert_true(info.registers > 0);
    assert_rejected(
        compile("__global__ void f() {}\n\nint main() { f<<<1, 1>>>(no_such_name); }", "f"),
        ERROR_BUILD, "my file.cu:3");
}

static kernel_source binary_source(const char *name, const char *kind, const char *entry,
                                   text *out) {
    const char *path = test_file(name, "");
    const char *argv[] = {cuda_toolkit_find()->nvcc,  kind, "-arch=sm_90", "-w", "-o", path,
                          test_file("many.cu", MANY), NULL};
    int code = 0;
    assert_true(process_run(argv, 300, &build_log, &code, &err) && code == 0);
    assert_true(file_read(path, 1 << 24, out, &err));
    kernel_source source = test_source(path, out->data, entry);
    source.size = out->length;
    source.cacheable = false;
    return source;
}

static void reads_ptx_and_cubins(void **state) {
    arch = *state;
    need_nvcc();
    text ptx = {0}, cubin = {0};
    assert_built(compile_source(binary_source("many.ptx", "-ptx", "plain", &ptx)),
                 "plain(opaque8 opaque8 real4 int4 real8 opaque12 int opaque8)");
    assert_rejected(
        compile_source(test_source("bad.ptx", ".version 7.0\n.target sm_80\nnonsense\n", NULL)),
        ERROR_BUILD, "bad.ptx");
    kernel_source source = binary_source("many.cubin", "-cubin", "inner", &cubin);
    assert_built(compile_source(source), "ops::inner(i32*)");
    assert_true(info.registers > 0);
    for (source.size = 0; source.size < cubin.length / 2; source.size += 97)
        assert_rejected(compile_source(source), ERROR_BUILD, "cubin");
    text_free(&ptx);
    text_free(&cubin);
}

static void unknown_targets_are_errors(void **state) {
    arch = *state;
    assert_rejected(compile("__global__ void f() {}", NULL), ERROR_UNAVAILABLE, arch);
}

static void describes_architectures(void **state) {
    (void)state;
    device_info target;
    assert_true(hip_backend.describe_arch("gfx90a", &target) && target.subgroup_size == 64);
    assert_true(hip_backend.describe_arch("gfx1030", &target) && target.subgroup_size == 32);
    assert_true(cuda_backend.describe_arch("sm_90a", &target) && target.max_shared == 227 << 10);
    const char *const others[] = {"", "sm_", "sm_90x", "sm_-90", "gfx", "gfx90a -O0", "avx2"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(cuda_backend.describe_arch(others[i], &target) ||
                     hip_backend.describe_arch(others[i], &target));
}

static void reads_compute_sanitizer(void **state) {
    (void)state;
    text finding = {0};
    assert_false(cuda_sanitizer.read("========= COMPUTE-SANITIZER\n========= RACECHECK SUMMARY: 0 "
                                     "hazards displayed (0 errors, 0 warnings)\n",
                                     &finding));
    assert_true(
        cuda_sanitizer.read("========= COMPUTE-SANITIZER\n"
                            "========= Error: Race reported between Write access at f in k.cu:3\n"
                            "=========     and Read access at f in k.cu:4 [8 hazards]\n"
                            "========= \n"
                            "========= Invalid __global__ read of size 4 bytes\n",
                            &finding));
    assert_string_equal(finding.data, "Race reported between Write access at f in k.cu:3\n"
                                      "  and Read access at f in k.cu:4 [8 hazards]\n");
    text_free(&finding);
}

int main(void) {
#define ON(target, test)                                                                           \
    { #test " " target, test, NULL, NULL, target }
#define ON_BOTH(test) ON("sm_90a", test), ON("gfx90a", test)
    const struct CMUnitTest tests[] = {
        ON_BOTH(finds_every_kind_of_entry),
        ON_BOTH(explains_bad_entries),
        ON_BOTH(errors_name_file_and_line),
        ON_BOTH(reports_figures_and_caches_them),
        ON_BOTH(compiles_ordinary_hip),
        ON("gfx1030", compiles_ordinary_hip),
        ON("gfx90a", compiles_the_headers_of_rocm),
        ON("gfx90a", host_code_goes_to_hipcc),
        ON_BOTH(compiles_the_portable_dialect),
        ON("gfx1030", compiles_the_portable_dialect),
        ON("sm_80", compiles_toolkit_headers),
        ON("sm_80", reports_spills),
        ON("sm_80", host_code_goes_to_nvcc),
        ON("sm_90", reads_ptx_and_cubins),
        ON("sm_11", unknown_targets_are_errors),
        ON("gfx9ff", unknown_targets_are_errors),
        cmocka_unit_test(describes_architectures),
        cmocka_unit_test(reads_compute_sanitizer),
    };
    return cmocka_run_group_tests(tests, test_folder_create, test_folder_remove);
}
