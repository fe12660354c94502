"""Cards, drivers and toolkits that the tests' machine lacks, played by stubs."""

import re

import pytest
from conftest import ADD, ROOT
from stub_drivers import cuda_card, hip_card, toolkit
from wrappers import wrapped, wrapped_opencl

ADD_CXX = """/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
*/
struct grid { __device__ void sync() {} };
__global__ void add(const float *a, const float *b, float *y, int n) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i < n) y[i] = a[i] + b[i];
}
"""
ONE_CASE = ("--no-time", "--format", "json", "--set")


def device(tlbench, name, env):
    devices = tlbench("devices", "--backend", name.split(":")[0], "--format", "json", env=env)
    return next(d for d in devices.json["devices"] if d["device"] == name)


def includes(path, name):
    found = re.findall(r'#include "(.+)"', path.read_text())
    return path.name == name or any(includes(path.parent / one, name) for one in found)


def test_kernels_for_hopper_need_cuda_12_3(tlbench):
    paths = [p for p in ROOT.glob("kernels/*/*.cu") if includes(p, "hopper.inc")]
    assert len(paths) >= 8
    assert [p for p in paths if "cuda_version >= 12030" not in p.read_text()] == []
    words = ("check", "matmul/wgmma", "--compile-only", "--quick", "--arch", "sm_90a")
    old, new = ({"CUDA_HOME": toolkit(tlbench, version, "90")} for version in ("12.2", "12.3"))
    assert "cuda_version >= 12030" in str(tlbench(*words, env=old, code=3))
    assert "met 12.3" in str(tlbench(*words, env=new, code=1))
    assert device(tlbench, "sim:0", old)["cuda_version"] == 12020
    assert device(tlbench, "cuda:0", new | cuda_card(tlbench, 90))["cuda_version"] == 12030


def test_the_toolkit_is_chosen_for_the_card(tlbench):
    env = {
        "CUDA_HOME": toolkit(tlbench, "13.1", "75,90"),
        "CUDA_PATH": toolkit(tlbench, "12.8", "70,90"),
    }
    words = ("check", tlbench.write("k.cu", ADD_CXX), "--compile-only", "--quick", "--arch")
    both = str(tlbench(*words, "sm_70,sm_90", env=env, code=1))
    assert "met 12.8" in both and "met 13.1" in both
    env |= cuda_card(tlbench, 70)
    assert device(tlbench, "cuda:0", env)["compiler"] == "NVRTC 12.8"
    assert device(tlbench, "cuda:0", env | {"ARCH": "90"})["compiler"] == "NVRTC 13.1"


@pytest.mark.parametrize("host_code", ["", "int main() {}"])
def test_a_card_that_is_newer_than_the_toolkit_hides_no_error(tlbench, host_code):
    error = 'k.cu(9): error: identifier "oops" is undefined'
    env = {"CUDA_HOME": toolkit(tlbench, "12.4", "80,90"), "NVRTC_LOG": error, "NVCC_LOG": error}
    words = (
        "run",
        tlbench.write("k.cu", ADD_CXX + host_code),
        "--backend",
        "cuda",
        "--kernel",
        "none",
    )
    outcome = tlbench(*words, *ONE_CASE, "n=64", env=env | cuda_card(tlbench, 990), code=1)
    assert "oops" in outcome.results[0]["reason"]


@pytest.mark.parametrize(
    ("version", "header", "wheel"),
    [
        ("12.8", "crt/mma.h", "nvidia-cuda-nvcc-cu12==12.8.*"),
        ("13.0", "crt/mma.h", "nvidia-cuda-crt==13.0.*"),
        ("13.0", "nv/target", "nvidia-cuda-cccl==13.0.*"),
    ],
)
def test_a_missing_header_of_the_toolkit_names_its_wheel(tlbench, version, header, wheel):
    words = (
        "check",
        tlbench.write("k.cu", ADD_CXX),
        "--compile-only",
        "--quick",
        "--arch",
        "sm_80",
    )
    env = {
        "CUDA_HOME": toolkit(tlbench, version, "80"),
        "NVRTC_LOG": f'mma.h(5): catastrophic error: cannot open source file "{header}"',
    }
    for log in (f"mma.h:5: fatal error: {header}: No such file", "unsupported GNU version"):
        assert wheel in str(tlbench(*words, env=env | {"NVCC_LOG": log}, code=3))
    tlbench.write(f"{version}/include/{header}", "")
    tlbench(*words, env=env | {"NVCC_LOG": f"k.cu:5: fatal error: {header}x: No such file"}, code=1)


def test_cards_tell_their_cache_and_their_watchdog(tlbench):
    assert device(tlbench, "hip:0", hip_card(tlbench, "gfx942:xnack-"))["cache"] == 256 << 20
    env = cuda_card(tlbench, 86)
    assert device(tlbench, "cuda:0", env)["watchdog_ms"] == 0
    assert device(tlbench, "cuda:0", env | {"DISPLAY_ATTACHED": "1"})["watchdog_ms"] == 5000


@pytest.fixture
def run_on_hip(tlbench):
    """Gives the outcome, and the launches as (kind, n)."""
    card = hip_card(tlbench, "gfx90a")

    def run(*words, code, source=ADD_CXX, **env):
        tlbench.write("launches", "")
        words = words or (tlbench.write("k.hip", source), "--kernel", "none", *ONE_CASE, "n=200000")
        outcome = tlbench("run", *words, "--backend", "hip", env=card | env, code=code)
        lines = (tlbench.folder / "launches").read_text().splitlines()
        return outcome, [(kind, int(n)) for kind, n in map(str.split, lines)]

    return run


def test_a_cooperative_launch_needs_a_use_and_a_card_that_has_it(run_on_hip):
    syncs = ADD_CXX.replace("__global__", "__device__ grid this_grid() { return {}; }\n__global__")
    _, launches = run_on_hip(source=syncs, COOPERATIVE="1", code=0)
    assert {kind for kind, _ in launches} == {"cooperative"}
    outcome, launches = run_on_hip(source=syncs, code=3)
    assert not launches and "lacks cooperative launches" in outcome.results[0]["reason"]
    _, launches = run_on_hip(source=ADD_CXX + "// this_grid", COOPERATIVE="1", code=0)
    assert {kind for kind, _ in launches} == {"plain"}


def test_a_launch_that_would_outlast_the_watchdog_is_not_made(tlbench, run_on_hip):
    outcome, launches = run_on_hip(TLBENCH_WATCHDOG="0.01", NS_EACH="100", code=3)
    assert outcome.results[0]["cause"] == "watchdog" and "0.02 s" in outcome.results[0]["reason"]
    assert 0 < max(n for _, n in launches) * 100e-9 < 0.01
    _, launches = run_on_hip(TLBENCH_WATCHDOG="0.01", NS_EACH="30", code=0)
    assert launches[0][1] < 200000 == launches[-1][1]
    _, launches = run_on_hip(NS_EACH="100", code=0)
    assert {n for _, n in launches} == {200000}
    assert "TLBENCH_WATCHDOG must be" in str(run_on_hip(TLBENCH_WATCHDOG="2s", code=3)[0])


@pytest.mark.parametrize("kernel", [("k.hip", "--kernel", "none"), ("--kernel", "add/naive")])
def test_a_named_case_that_the_watchdog_rules_out_is_no_pass(tlbench, run_on_hip, kernel):
    tlbench.write("k.hip", ADD_CXX)
    tlbench.write("s.yaml", "cases: [{op: add, params: {n: 64}}, {op: add, params: {n: 200000}}]")
    words = (*kernel, "--suite", "s.yaml", "--no-time", "--format", "json")
    outcome, _ = run_on_hip(*words, TLBENCH_WATCHDOG="0.01", NS_EACH="100", code=3)
    assert [r["status"] for r in outcome.results] == ["pass", "skip"]


@pytest.mark.parametrize(
    ("env", "status"),
    [
        ({"FAULT": "702"}, "timeout"),
        ({"FAULT": "719", "WAIT_MS": "300", "TLBENCH_WATCHDOG": "0.2"}, "timeout"),
        ({"FAULT": "719", "TLBENCH_WATCHDOG": "60"}, "crash"),
    ],
)
def test_a_reset_by_the_watchdog_is_named_and_fails(run_on_hip, env, status):
    result = run_on_hip(code=1, **env)[0].results[0]
    assert result["status"] == status
    assert ("watchdog" in result["reason"]) == (status == "timeout")


ROCM_OPENCL = r"""
#include <string.h>
int clGetDeviceInfo(void *d, int what, size_t n, long *value, size_t *size) {
    int status = REAL(clGetDeviceInfo)(d, what == 0x4031 ? 0x1004 : what, n, value, size);
    if (what == 0x1000 && value) *value = 4; /* a GPU */
    if (what == 0x1004 && value) *value = 256;
    if (what == 0x4031 && value) *value = 1024;
    if (what == 0x1030 && value) strcpy((char *)value, "cl_amd_device_attribute_query");
    return status;
}
"""


def test_amds_opencl_takes_groups_beyond_the_size_that_it_prefers(tlbench):
    tlbench.need("opencl")
    env = wrapped_opencl(tlbench, ROCM_OPENCL)
    free = ADD.replace("local: 64", "local: max_local\nrequire: max_local == 256")
    fixed = free.replace("256", "1024").replace(
        "void", "__attribute__((reqd_work_group_size(1024, 1, 1))) void"
    )
    files = (tlbench.write("free.cl", free), tlbench.write("fixed.cl", fixed))
    tlbench(
        "run",
        *files,
        "--device",
        "opencl:0",
        "--kernel",
        "none",
        *ONE_CASE,
        "n=3000",
        env=env,
        code=0,
    )


# A card of $VENDOR with a second queue, for compute alone, and with subgroups twice as wide as the
# real ones unless a pipeline asks for those. It logs the queue and the sizes that are asked for.
VULKAN_CARD = r"""
#include <stdio.h>
#include <vulkan/vulkan.h>
static void note(const char *what, unsigned value) {
    FILE *log = fopen("asked", "a");
    fprintf(log, "%s %u\n", what, value);
    fclose(log);
}
void vkGetPhysicalDeviceProperties(VkPhysicalDevice d, VkPhysicalDeviceProperties *p) {
    REAL(vkGetPhysicalDeviceProperties)(d, p);
    p->vendorID = strtol(getenv("VENDOR"), NULL, 16);
    p->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}
void vkGetPhysicalDeviceProperties2(VkPhysicalDevice d, VkPhysicalDeviceProperties2 *p) {
    REAL(vkGetPhysicalDeviceProperties2)(d, p);
    for (VkBaseOutStructure *at = p->pNext; at; at = at->pNext) {
        VkPhysicalDeviceSubgroupSizeControlProperties *sizes = (void *)at;
        if (at->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)
            ((VkPhysicalDeviceVulkan11Properties *)at)->subgroupSize *= 2;
        if (at->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES)
            sizes->maxSubgroupSize *= 2, sizes->requiredSubgroupSizeStages = VK_SHADER_STAGE_ALL;
    }
}
void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice d, uint32_t *n,
                                              VkQueueFamilyProperties *p) {
    REAL(vkGetPhysicalDeviceQueueFamilyProperties)(d, n, p);
    p[1] = p[0], p[1].queueFlags &= ~VK_QUEUE_GRAPHICS_BIT, *n = 2;
}
VkResult vkCreateDevice(VkPhysicalDevice d, const VkDeviceCreateInfo *i,
                        const VkAllocationCallbacks *a, VkDevice *out) {
    note("queue", i->pQueueCreateInfos->queueFamilyIndex);
    *(uint32_t *)&i->pQueueCreateInfos->queueFamilyIndex = 0;
    return REAL(vkCreateDevice)(d, i, a, out);
}
void vkGetDeviceQueue(VkDevice d, uint32_t family, uint32_t index, VkQueue *out) {
    REAL(vkGetDeviceQueue)(d, 0, index, out);
}
VkResult vkCreateComputePipelines(VkDevice d, VkPipelineCache c, uint32_t n,
                                  const VkComputePipelineCreateInfo *i,
                                  const VkAllocationCallbacks *a, VkPipeline *out) {
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *size = i->stage.pNext;
    note("size", size ? size->requiredSubgroupSize : 0);
    return REAL(vkCreateComputePipelines)(d, c, n, i, a, out);
}
"""
ADD_GLSL = """/* tlbench
op: add
args: a, b, y, n
global: n
define: {LANES: subgroup_size}
require: subgroup_size == %d
*/
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer A { float a[]; };
layout(binding = 1) buffer B { float b[]; };
layout(binding = 2) buffer Y { float y[]; };
layout(push_constant) uniform P { int n; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < n) y[i] = a[i] + b[i] + float(gl_SubgroupSize != LANES);
}
"""


def test_vulkan_takes_a_compute_queue_and_a_subgroup_size_that_require_accepts(tlbench):
    tlbench.need("vulkan")
    real = device(tlbench, "vulkan:0", {})
    if not real["software"]:
        pytest.skip("the stub is for lavapipe")
    lanes, env = real["subgroup_size"], wrapped(tlbench, "libvulkan.so.1", VULKAN_CARD)

    def asked(vendor, size, code):
        tlbench.write("asked", "")
        words = (
            "check",
            tlbench.write("k.comp", ADD_GLSL % size),
            "--quick",
            "--device",
            "vulkan:0",
        )
        tlbench(*words, env=env | {"VENDOR": vendor}, code=code)
        return set((tlbench.folder / "asked").read_text().splitlines())

    assert asked("1002", lanes, 0) == {"queue 1", f"size {lanes}"}
    assert asked("10de", 4 * lanes, 3) == {"queue 0"}
    assert device(tlbench, "vulkan:0", env | {"VENDOR": "8086"})["watchdog_ms"] == 5000
