"""What timing does only on a card, tried on a PoCL that claims to be one."""

import pytest
from conftest import ADD
from wrappers import wrapped_opencl

# It logs "PID KERNEL WAITS" for each launch. It refuses to build the kernel that $REFUSED names,
# and dies in the one that $FATAL names. With $NVIDIA it claims that vendor. It gives $CONTEXTS.
CARD = r"""
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int clGetKernelInfo(void *k, int what, size_t n, void *value, size_t *size);
int clGetDeviceInfo(void *d, int what, size_t n, long *value, size_t *size) {
    int status = REAL(clGetDeviceInfo)(d, what, n, value, size);
    if (what == 0x1000 && value) *value = 4;         /* a GPU */
    if (what == 0x101F && value) *value = 256 << 20; /* with little memory */
    return status;
}
int clGetPlatformInfo(void *p, int what, size_t n, char *value, size_t *size) {
    int status = REAL(clGetPlatformInfo)(p, what, n, value, size);
    if (what == 0x0902 && value && *getenv("NVIDIA")) strcpy(value, "NVIDIA");
    return status;
}
int clGetEventProfilingInfo(void *e, int what, size_t n, long *value, size_t *size) {
    if (what == 0x1281) what = 0x1280; /* a command is passed on as soon as it is queued */
    return REAL(clGetEventProfilingInfo)(e, what, n, value, size);
}
void *clCreateContext(void *props, int n, void *devices, void *notify, void *data, int *status) {
    FILE *log = fopen("contexts", "a");
    fputc('.', log);
    long made = ftell(log);
    fclose(log);
    if (*getenv("CONTEXTS") && made > atoi(getenv("CONTEXTS"))) return *status = -5, NULL;
    return REAL(clCreateContext)(props, n, devices, notify, data, status);
}
void *clCreateKernel(void *program, const char *name, int *status) {
    if (!strcmp(name, getenv("REFUSED"))) return *status = -5, NULL;
    return REAL(clCreateKernel)(program, name, status);
}
int clEnqueueNDRangeKernel(void *q, void *k, int d, size_t *offset, size_t *global,
                           size_t *local, int waits, void *list, void *event) {
    char name[64] = "";
    clGetKernelInfo(k, 0x1190, sizeof(name), name, NULL);
    FILE *log = fopen("launches", "a");
    fprintf(log, "%d %s %d\n", getpid(), name, waits);
    fclose(log);
    if (*getenv("FATAL") && strstr(name, getenv("FATAL"))) abort();
    return REAL(clEnqueueNDRangeKernel)(q, k, d, offset, global, local, waits, list, event);
}
"""


@pytest.fixture
def run_on_card(tlbench):
    tlbench.need("opencl")
    env = wrapped_opencl(tlbench, CARD) | {"TLBENCH_CACHE": str(tlbench.folder / "cache")}
    tlbench.write("add.cl", ADD)
    # So small that no time beats the peaks, however busy the machine is when they are measured.
    tlbench.write("one.yaml", "cases: [{op: add, params: {n: 16}}]")

    def run(*flags, code=0, **faults):
        log = tlbench.folder / "launches"
        log.write_text("")
        tlbench.write("contexts", "")
        words = ("run", "add.cl", "--suite", "one.yaml", "--device", "opencl:0", "--kernel", "none")
        faults = dict.fromkeys(["REFUSED", "FATAL", "NVIDIA", "CONTEXTS"], "") | faults
        outcome = tlbench(*words, "--format", "json", *flags, code=code, env=env | faults)
        result = outcome.json.get("results", [None])[0]
        return result, [line.split() for line in log.read_text().splitlines()]

    return run


def workers_of(kernel, launches):
    return {pid for pid, name, _ in launches if kernel in name}


def test_peaks_are_measured_once_in_a_worker_that_times_nothing(run_on_card):
    _, launches = run_on_card("--no-time")
    assert not workers_of("copy", launches)
    result, launches = run_on_card()
    assert result["limit_share"] > 0 and workers_of("copy", launches)
    assert workers_of("copy", launches).isdisjoint(workers_of("add", launches))
    result, launches = run_on_card()
    assert result["limit_share"] > 0 and not workers_of("copy", launches)


def test_a_batch_counts_as_held_only_behind_a_lead_in(run_on_card):
    result, launches = run_on_card()
    assert result["held"]
    assert {name for _, name, waits in launches if waits == "1"} == {"lead_in"}
    result, launches = run_on_card(REFUSED="lead_in")
    assert result["median_ns"] > 0 and not result["held"]


def test_a_dry_run_launches_nothing(run_on_card):
    assert run_on_card("--dry-run", NVIDIA="1")[1] == []


def test_a_crash_in_a_probe_is_not_the_kernels(run_on_card):
    result, _ = run_on_card(FATAL="copy", code=3)
    assert result["status"] == "pass" and result["median_ns"] is None
    assert "not timed: tlbench's own kernels fail on this device" in str(result["warnings"])
    assert run_on_card(FATAL="add", code=1)[0]["status"] == "crash"


def test_any_context_will_do_if_the_choice_fails(run_on_card):
    result, launches = run_on_card(NVIDIA="1", FATAL="delay")
    assert workers_of("delay", launches) and result["median_ns"] > 0


def test_rounds_that_could_not_be_timed_are_told(run_on_card):
    run_on_card()
    result, _ = run_on_card("--repeat", "4", CONTEXTS="2", code=3)
    assert len(result["rounds"]) == 2
    assert "timed in only 2 of 4 workers: cannot create an OpenCL" in str(result["warnings"])
