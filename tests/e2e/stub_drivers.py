"""Stand-ins for the drivers and compilers of CUDA and HIP."""

import re

import pytest
from conftest import REQUIRED, ROOT
from wrappers import cc

# Every launch adds two vectors, and takes $NS_EACH ns for each element on the device's clock. It is
# logged as "KIND N". A wait that follows one takes $WAIT_MS, and gives the status $FAULT.
DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define BOTH(cuda, hip, params, body) \
    int cuda params { body; return 0; } int hip params { body; return 0; }
#define SET(name) atoi(getenv(name) ? getenv(name) : "0")
static double now_ns;
static int launched;
static int launch(const char *kind, void **args) {
    float *a = *(float **)args[0], *b = *(float **)args[1], *y = *(float **)args[2];
    int n = *(int *)args[3];
    FILE *log = fopen("launches", "a");
    fprintf(log, "%s %d\n", kind, n);
    fclose(log);
    for (int i = 0; i < n; i++) y[i] = a[i] + b[i];
    now_ns += (double)n * SET("NS_EACH");
    launched = 1;
    return 0;
}
#define GRID void *f, int gx, int gy, int gz, int x, int y, int z, int shared, void *stream
BOTH(cuLaunchKernel, hipModuleLaunchKernel, (GRID, void **args), launch("plain", args))
int hipModuleLaunchCooperativeKernel(GRID, void **args) {
    return SET("COOPERATIVE") ? launch("cooperative", args) : 719;
}
BOTH(cuStreamSynchronize, hipStreamSynchronize, (void *s),
     if (launched && SET("FAULT")) return (usleep(1000 * SET("WAIT_MS")), SET("FAULT")))
BOTH(cuDeviceGetCount, hipGetDeviceCount, (int *n), *n = 1)
BOTH(cuDriverGetVersion, hipRuntimeGetVersion, (int *v), *v = 13000)
BOTH(cuDeviceTotalMem_v2, hipDeviceTotalMem, (size_t *n), *n = 16UL << 30)
BOTH(cuMemAlloc_v2, hipMalloc, (void **p, size_t n), posix_memalign(p, 256, n))
BOTH(cuMemHostAlloc, hipHostMalloc, (void **p, size_t n), *p = malloc(n))
#define COPY(cuda, hip) BOTH(cuda, hip, (void *to, void *from, size_t n), memcpy(to, from, n))
COPY(cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync)
COPY(cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync)
COPY(cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync)
BOTH(cuMemsetD32Async, hipMemsetD32Async, (int *to, int word, size_t n), while (n) to[--n] = word)
BOTH(cuEventCreate, hipEventCreateWithFlags, (void **e), *e = malloc(8))
BOTH(cuEventRecord, hipEventRecord, (double *e), *e = now_ns)
BOTH(cuEventElapsedTime, hipEventElapsedTime, (float *ms, double *a, double *b),
     *ms = (*b - *a) / 1e6)
int cuDeviceGetAttribute(int *value, int what) {
    *value = what == 75 ? SET("ARCH") / 10 : what == 76 ? SET("ARCH") % 10
           : what == 17 ? SET("DISPLAY_ATTACHED") : what == 10 ? 32 : 65536;
    return 0;
}
int hipDeviceGetAttribute(int *value, int what) {
    *value = what == 10 ? SET("COOPERATIVE") : what == 87 ? 64 : what == 19 ? 4 << 20 : 65536;
    return 0;
}
int hipGetDeviceProperties(char *properties) { return !strcpy(properties + 300, getenv("ARCH")); }
const char *hipGetErrorName(void) { return "hipError"; }
const char *hipGetErrorString(void) { return "a fault"; }
"""

# Every compile fails, with the log $NVRTC_LOG or with one that names the version.
NVRTC = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static const int archs[] = {ARCHS};
int nvrtcVersion(int *major, int *minor) { return *major = MAJOR, *minor = MINOR, 0; }
int nvrtcGetNumSupportedArchs(int *n) { return *n = sizeof(archs) / sizeof(int), 0; }
int nvrtcGetSupportedArchs(int *out) { return !memcpy(out, archs, sizeof(archs)); }
int nvrtcCompileProgram(void) { return 6; }
int nvrtcGetProgramLogSize(void *p, size_t *n) { return *n = 1000, 0; }
int nvrtcGetProgramLog(void *p, char *log) {
    const char *given = getenv("NVRTC_LOG");
    return sprintf(log, given ? given : "ptxas error : met %d.%d", MAJOR, MINOR) < 0;
}
"""

# It knows sm_80 and sm_90. Every compile fails, with the log $NVCC_LOG.
NVCC = """#!/bin/sh
case "$*" in
--list-gpu-arch) printf 'compute_80\\ncompute_90\\n'; exit ;;
*=sm_[89]0*|*=compute_[89]0*) echo "$NVCC_LOG" ;;
*) echo "nvcc fatal   : Unsupported gpu architecture" ;;
esac
exit 1
"""


def library(tlbench, path, source, names, *flags):
    """Those of `names` that the source lacks do nothing, and succeed."""
    tlbench.write("stub.c", source)
    rest = "".join(f"__attribute__((weak)) int {name}(void) {{ return 0; }}\n" for name in names)
    tlbench.write("rest.c", rest)
    tlbench.write(path, "")
    cc(tlbench, "-shared", "-fPIC", "-w", "stub.c", "rest.c", "-o", path, *flags)


def driver_names():
    declared = (ROOT / "backends/shared/stream/api.h").read_text()
    return set(re.findall(r"\b(?:cu|hip)[A-Z]\w+", declared))


def cuda_card(tlbench, arch):
    library(tlbench, "driver/libcuda.so.1", DRIVER, driver_names())
    return {"LD_LIBRARY_PATH": str(tlbench.folder / "driver"), "ARCH": str(arch)}


def hip_card(tlbench, arch):
    """Its compiler is the real one, which early releases have inside the runtime."""
    real = cc(tlbench, "-print-file-name=libamdhip64.so")
    if "/" not in real:
        (pytest.fail if "hiprtc" in REQUIRED else pytest.skip)("hiprtc is not installed")
    library(tlbench, "rocm/lib/libamdhip64.so", DRIVER, driver_names(), "-Wl,--no-as-needed", real)
    return {"ROCM_PATH": str(tlbench.folder / "rocm"), "ARCH": arch}


def toolkit(tlbench, version, archs):
    """The folder of a toolkit that has, of all headers, only cuda_fp16.h."""
    major, minor = version.split(".")
    names = "CreateProgram DestroyProgram GetCUBINSize GetCUBIN GetPTXSize GetPTX".split()
    macros = (f"-DMAJOR={major}", f"-DMINOR={minor}", f"-DARCHS={archs}")
    path = f"{version}/lib/libnvrtc.so.{major}"
    library(tlbench, path, NVRTC, [f"nvrtc{name}" for name in names], *macros)
    tlbench.write(f"{version}/include/cuda_fp16.h", "")
    (tlbench.folder / tlbench.write(f"{version}/bin/nvcc", NVCC)).chmod(0o755)
    return str(tlbench.folder / version)
