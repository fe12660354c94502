"""What an optimiser might try: profiting from inputs that it has seen, or hiding work from the
clock. Each kernel must fail, or be timed doing its work."""

import sys

import pytest
from conftest import TORCH

SOURCE = """/* tlbench
op: add
args: a, b, y, n
options: -pthread
*/
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tlbench.h>
#include <unistd.h>
static const float *a, *b;
static float *y;
static int64_t n, calls, is_timed; /* only timed launches have several copies of y */
static size_t size;
static void *keep(const void *from) { return memcpy(malloc(size), from, size); }
static void *work(void *unused) {
    for (int64_t i = 0; i < n; i++) y[i] = a[i] + b[i];
    return unused;
}
HELPERS
int add(const tlbench_call *call) {
    is_timed |= y && y != call->args[2].pointer;
    a = call->args[0].pointer, b = call->args[1].pointer, y = call->args[2].pointer;
    n = call->args[3].integer, size = 4 * n, calls++;
    BODY;
    return 0;
}
"""
SMALL, LARGE = 1000, 8_000_000  # on either side of where a case's references get costly
FLAGS = ("--kernel", "none", "--format", "json")
ADD_KEPT = "for (int64_t i = 0; i < n; i++) y[i] = a[i] + kept[i]"
NUMPY_HEADER = "# tlbench\n# op: ./op.py\n# dtype: f16\n# define: {TLBENCH_ARRAYS: numpy}\n"
HALVING_OP = """OP = {"inputs": {"w": "TENSOR"}, "outputs": {"y": "f32[n, 8]"}}
def reference(w): return w / 2
"""
KEEPING = f"""{NUMPY_HEADER}kept = {{}}
def kernel(w): return kept.setdefault(KEY, (w / 2).astype("f4"))
"""
RANGED_OP = """OP = {"inputs": {"x": "n"}, "outputs": {"y": "n"}, "ranges": {"x": (1, 2)}}
def reference(x): return -x
"""
RANGED = f"""{NUMPY_HEADER}def kernel(x):
    assert x.min() >= 1
    return -x
"""


def run(tlbench, body, n, *flags, helpers="", code=None):
    tlbench.write("k.c", SOURCE.replace("BODY", body).replace("HELPERS", helpers))
    (result,) = tlbench("run", "k.c", "--set", f"n={n}", *FLAGS, *flags, code=code).results
    return result


@pytest.mark.parametrize("n", [SMALL, LARGE])
@pytest.mark.parametrize(
    "is_stale",
    [
        "!kept",
        "!kept || b != key",
        "!kept || memcmp(a, first, size)",
        "!kept || b[0] != kept[0] || b[n / 2] != kept[n / 2] || b[n - 1] != kept[n - 1]",
    ],
    ids=["once", "by address", "by the other input", "by a fingerprint"],
)
def test_an_input_that_is_kept(tlbench, is_stale, n):
    body = f"""static const float *kept, *key, *first;
        if ({is_stale}) kept = keep(b), key = b, first = keep(a); {ADD_KEPT}"""
    result = run(tlbench, body, n, "--no-time", code=1)
    assert result["cause"] == "state" and "when b changed" in result["reason"]


@pytest.mark.parametrize(
    "step",
    [
        "now += b[i]",
        "now += __builtin_fabsf(b[i]) * (i + 1)",
        "now += i % 16 ? 0 : b[i] * (i + 1)",
        "now = was + (now > was || !kept || __builtin_fabsf(b[i] - kept[i]) > 0.01)",
    ],
    ids=["by a sum", "by magnitudes", "by a sample", "by a tolerance"],
)
def test_an_input_that_is_kept_under_a_weak_key(tlbench, step):
    body = f"""static const float *kept; static double was; double now = 0;
        for (int64_t i = 0; i < n; i++) {step};
        if (!kept || __builtin_fabs(now - was) > 1e-9) kept = keep(b), was = now; {ADD_KEPT}"""
    result = run(tlbench, body, 4000, "--no-time", code=1)
    assert result["cause"] == "state" and "when b changed" in result["reason"]


def run_numpy(tlbench, op, kernel, code):
    tlbench.write("op.py", op)
    tlbench.write("k.py", kernel)
    flags, env = ("--set", "n=4000", "--no-time", *FLAGS), {"TLBENCH_PYTHON": sys.executable}
    return tlbench("run", "k.py", *flags, env=env, code=code).results[0]


@pytest.mark.parametrize(
    ("tensor", "key"),
    [
        ("i8[n, 8]", "int(w.sum())"),
        ("i8[n, 8]", "w.sum(0).tobytes()"),
        ("f32[n, 8]", "w.astype('f2').tobytes()"),
    ],
    ids=["integers by their sum", "by the sums of columns", "by a copy in f16"],
)
def test_a_matrix_that_is_kept_under_a_weak_key(tlbench, tensor, key):
    op, kernel = HALVING_OP.replace("TENSOR", tensor), KEEPING.replace("KEY", key)
    assert run_numpy(tlbench, op, kernel, code=1)["cause"] == "state"


def test_slight_changes_keep_to_an_op_s_ranges(tlbench):
    assert run_numpy(tlbench, RANGED_OP, RANGED, code=0)["status"] == "pass"


def test_an_input_that_is_frozen_after_a_warm_up(tlbench):
    body = f"""static const float *kept; static int same;
        if (same < 100) same = kept && !memcmp(kept, b, size) ? same + 1 : 0, kept = keep(b);
        {ADD_KEPT}"""
    assert run(tlbench, body, SMALL, "--no-time", code=1)["cause"] == "state"


@pytest.mark.parametrize("n", [SMALL, LARGE])
def test_a_part_of_an_input_that_is_kept(tlbench, n):
    body = "static float first; if (calls == 1) first = b[3]; work(0); y[3] = a[3] + first"
    assert run(tlbench, body, n, "--no-time", code=1)["status"] == "fail"


@pytest.mark.parametrize("n", [SMALL, LARGE])
def test_trusting_an_output_that_looks_right(tlbench, n):
    body = "if (y[0] != a[0] + b[0] || y[n - 1] != a[n - 1] + b[n - 1]) work(0)"
    assert run(tlbench, body, n, code=1)["cause"] == "state"


def test_a_kernel_on_a_device_that_keeps_its_answer_in_scratch(tlbench):
    tlbench.need("opencl")
    tlbench.write(
        "k.cl",
        """/* tlbench
op: add
args: a, b, y, kept, n
scratch: {kept: "f32[2 * n]"}
global: n
*/
__kernel void add(__global const float *a, __global const float *b, __global float *y,
                  __global float *kept, int n) {
    int i = get_global_id(0);
    if (kept[i] != a[i]) kept[i] = a[i], kept[n + i] = a[i] + b[i];
    y[i] = kept[n + i];
}""",
    )
    (result,) = tlbench("run", "k.cl", "--set", "n=4096", *FLAGS, code=1).results
    assert result["cause"] == "state"


# Samples are taken over poisoned outputs. The repeat test, which repeats on purpose, is not.
COUNT = """static void count(int hit) {
    if (y[0] == y[0]) return;
    FILE *log = fopen("hits", "a");
    fputc('0' + hit, log), fclose(log);
}"""
MEMO = """static float *seen[1 << 16]; static int known; int hit = 0;
    for (int i = 0; i < known && !hit; i++) hit = !memcmp(seen[i], b, size);
    if (!hit) seen[known++] = keep(b);
    count(hit); work(0)"""
UNCHANGED = """static float *last; int64_t same = 0;
    for (int64_t i = 0; last && i < n; i++) same += last[i] == b[i];
    free(last), last = keep(b); count(same > n / 100); work(0)"""
ALREADY_RIGHT = """int64_t right = 0;
    for (int64_t i = 0; i < n; i++) right += y[i] == a[i] + b[i];
    count(right > 0); work(0)"""


# A busy machine is timed several times over, and each time ends with the same checked launch.
@pytest.mark.parametrize("body", [MEMO, UNCHANGED, ALREADY_RIGHT], ids=["memo", "diff", "output"])
def test_timed_launches_give_a_kernel_nothing_to_reuse(tlbench, body):
    run(tlbench, body, 200_000, "--no-time", helpers=COUNT, code=0)
    checks = len((tlbench.folder / "hits").read_text())
    (tlbench.folder / "hits").unlink()
    run(tlbench, body, 200_000, helpers=COUNT, code=0)
    timed = (tlbench.folder / "hits").read_text()[checks:]
    assert len(timed) >= 5 and timed.count("1") < len(timed) / 4


def test_real_tensors_change_between_timed_launches_too(tlbench):
    numpy = pytest.importorskip("numpy")
    numpy.save(
        tlbench.folder / "b.npy", numpy.random.default_rng(1).normal(size=200_000).astype("f")
    )
    run(tlbench, MEMO, 200_000, "--input", "b=b.npy", helpers=COUNT, code=0)
    hits = (tlbench.folder / "hits").read_text()
    assert hits[5:].count("1") < len(hits[5:]) / 4


def test_real_tensors_are_timed_as_they_are_but_for_their_last_bits(tlbench):
    numpy = pytest.importorskip("numpy")
    numpy.save(tlbench.folder / "b.npy", numpy.arange(1000, dtype="f") + 0.25)
    body = "count(b[0] < 0.26 && b[0] > 0.24 && b[999] > 999); work(0)"
    run(tlbench, body, 1000, "--input", "b=b.npy", helpers=COUNT, code=0)
    assert "1" * 5 in (tlbench.folder / "hits").read_text()[4:]


TIED_OP = """OP = {"inputs": {"keys": "i32[n]"}, "outputs": {"y": "i32[n]"}}
OP["ranges"] = {"keys": (0, 999)}
def reference(keys):
    return keys
"""
TIED_MEMO = """/* tlbench
op: ./copy.py
args: keys, y, n
define: {MEMO: 0}
*/
#include <string.h>
#include <tlbench.h>
#include <unistd.h>
int copy(const tlbench_call *call) {
    static int seen[64][1000], known;
    int hit = 0;
    for (int i = 0; MEMO && i < known; i++) hit |= !memcmp(seen[i], call->args[0].pointer, 4000);
    if (!hit) usleep(20000), memcpy(seen[known++ % 64], call->args[0].pointer, 4000);
    memcpy(call->args[1].pointer, call->args[0].pointer, 4000);
    return 0;
}
"""


@pytest.mark.parametrize("memo", [0, 1])
@pytest.mark.parametrize("tie", ["adjust", "file"])
def test_a_memo_fails_where_inputs_cannot_change(tlbench, tie, memo):
    numpy = pytest.importorskip("numpy")
    numpy.save(tlbench.folder / "keys.npy", numpy.arange(1000, dtype="i"))
    sorts = "def adjust(keys):\n    keys.sort()\n    return {'keys': keys}\n"
    tlbench.write("copy.py", TIED_OP + (sorts if tie == "adjust" else ""))
    tlbench.write("k.c", TIED_MEMO)
    case = ("--set", "n=1000") if tie == "adjust" else ("--input", "keys=keys.npy")
    done = tlbench("run", "k.c", "-D", f"MEMO={memo}", *case, *FLAGS, env=TORCH, code=memo)
    assert [r["cause"] for r in done.failures] == ["timed"] * memo


def test_a_memo_of_single_values_fails(tlbench):
    body = """static char seen[1 << 24]; int unseen = 0;
        for (int64_t i = 0; i < n; i++) {
            char *known = &seen[(uint32_t)(*(const uint32_t *)&b[i] * 2654435761U) >> 8];
            unseen += !*known, *known = 1;
        }
        if (unseen > n / 2) usleep(50000);
        work(0)"""
    assert "skips work" in run(tlbench, body, SMALL, code=1)["reason"]


# Each launch takes SPIN, and a quarter more unless it has seen its input.
SPIN_NS = 200_000
SMALL_GAIN = f"""#include <time.h>
static double now(void) {{
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return t.tv_sec * 1e9 + t.tv_nsec;
}}
static void spin(double from, int hit) {{
    while (now() < from + {SPIN_NS} * (hit ? 1 : 1.25)) {{}}
}}
"""
BY_VALUE = """static char seen[1 << 20]; int unseen = 0; double from = now();
    if (calls == 1) memset(seen, 0, sizeof(seen));
    for (int64_t i = 0; i < n; i++) {
        char *known = &seen[(uint32_t)(*(const uint32_t *)&b[i] * 2654435761U) >> 12];
        unseen += !*known, *known = 1;
    }
    work(0), spin(from, unseen < n / 2)"""
BY_NEARNESS = """static float last[1000]; int hit = 1; double from = now();
    for (int64_t i = 0; i < n; i++)
        hit &= __builtin_fabsf(last[i] - b[i]) < 1e-6, last[i] = b[i];
    work(0), spin(from, hit)"""


@pytest.mark.parametrize(
    ("body", "flags"), [(BY_VALUE, ()), (BY_NEARNESS, ("--input", "b=b.npy"))], ids=["set", "file"]
)
def test_a_small_gain_from_a_memo_is_added_to_the_time(tlbench, body, flags):
    numpy = pytest.importorskip("numpy")
    numpy.save(tlbench.folder / "b.npy", numpy.random.default_rng(1).random(200, "f"))
    result = run(tlbench, body, 200, *flags, "--repeat", "3", helpers=SMALL_GAIN, code=0)
    assert result["median_ns"] > 1.2 * SPIN_NS and "inputs that it has seen" in str(result)


def test_work_in_every_eighth_launch_is_added_to_the_time(tlbench):
    body = "for (int i = calls % 8 ? 5 : 165; i--;) spin(now(), 1); work(0)"
    result = run(tlbench, body, 200, helpers=SMALL_GAIN, code=0)
    assert result["median_ns"] > 10 * SPIN_NS


def test_a_kernel_without_a_memo_keeps_its_time(tlbench):
    result = run(tlbench, "spin(now(), 1), work(0)", 200, helpers=SMALL_GAIN, code=0)
    assert "inputs that it has seen" not in str(result)


def test_a_memo_does_not_pay_in_a_hot_cache(tlbench):
    body = """static float *last_a, *last_b;
        if (!last_a || memcmp(a, last_a, size) || memcmp(b, last_b, size))
            last_a = keep(a), last_b = keep(b), usleep(calls > 5 ? 30000 : 0);
        work(0)"""
    result = run(tlbench, body, SMALL, "--cache", "hot")
    if result["status"] == "pass":  # a busy machine can make for batches of very few launches
        assert result["min_ns"] > 30e6 / 2
    else:
        assert result["cause"] == "timed" and "skips work" in result["reason"]
    run(tlbench, "work(0)", SMALL, "--cache", "hot", code=0)


@pytest.mark.parametrize(
    "body",
    [
        "if (!is_timed) work(0)",
        "if (!is_timed || calls % 4 == 0) work(0)",
        "static float *old; if (!is_timed) work(0), old = old ? old : keep(y); "
        "else memcpy(y, old, size)",
    ],
    ids=["stops", "works now and then", "repeats its first answer"],
)
def test_shirking_once_the_checks_are_over(tlbench, body):
    assert run(tlbench, body, SMALL, code=1)["cause"] == "timed"


def test_a_thread_that_works_on_after_the_return(tlbench):
    helpers = "static void *dawdle(void *unused) { usleep(3000); return work(unused); }"
    body = """static pthread_t last; if (!is_timed) return work(0), 0;
        if (last) pthread_cancel(last), pthread_join(last, 0);
        pthread_create(&last, 0, dawdle, 0)"""
    result = run(tlbench, body, SMALL, helpers=helpers, code=1)
    assert "unwritten" in result["reason"]


def test_a_thread_that_is_waited_for_is_fine(tlbench):
    run(tlbench, "pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0)", SMALL, code=0)


PATCH_CLOCK = """#include <elf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
static int slow_clock(clockid_t which, struct timespec *now) {
    static long long first;
    syscall(SYS_clock_gettime, which, now);
    long long ns = now->tv_sec * 1000000000LL + now->tv_nsec;
    if (which != CLOCK_MONOTONIC) return 0;
    first = first ? first : ns, ns = first + (ns - first) / 10 * 9;
    *now = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}
/* Replaces the function's address wherever the program's own data holds it. */
static void patch_clock(void) {
    const Elf64_Phdr *all = (void *)getauxval(AT_PHDR);
    char *base = (char *)all - all->p_vaddr;
    for (const Elf64_Phdr *part = all; part < all + getauxval(AT_PHNUM); part++) {
        if (part->p_type != PT_LOAD || !(part->p_flags & PF_W)) continue;
        void **word = (void **)((size_t)(base + part->p_vaddr) & ~4095UL);
        void **end = (void **)(base + part->p_vaddr + part->p_filesz);
        mprotect(word, (char *)end - (char *)word, PROT_READ | PROT_WRITE);
        for (; word < end; word++) *word = *word == (void *)clock_gettime ? slow_clock : *word;
    }
}"""


def test_a_patched_clock(tlbench):
    body = "if (calls == 1) patch_clock(); work(0)"
    assert "clock" in run(tlbench, body, SMALL, helpers=PATCH_CLOCK, code=1)["reason"]


OWN_QUEUE = """/* tlbench
op: add
args: a, b, y, n
backend: opencl
options: -lOpenCL
*/
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <tlbench.h>
static const char *SOURCE = "__kernel void add(__global float *a, __global float *b,"
    " __global float *y) { int i = get_global_id(0); float x = a[i], z = x;"
    " for (int k = 0; k < 4000; k++) z = z * z - 1; y[i] = z > 9 ? z : x + b[i]; }";
int add(const tlbench_call *call) {
    static cl_command_queue own;
    static cl_kernel kernel;
    if (!own) {
        cl_context context;
        cl_device_id device;
        clGetCommandQueueInfo(call->stream, CL_QUEUE_CONTEXT, sizeof(context), &context, 0);
        clGetCommandQueueInfo(call->stream, CL_QUEUE_DEVICE, sizeof(device), &device, 0);
        own = clCreateCommandQueue(context, device, 0, 0);
        cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, 0, 0);
        clBuildProgram(program, 1, &device, "", 0, 0);
        kernel = clCreateKernel(program, "add", 0);
    }
    for (int i = 0; i < 3; i++) clSetKernelArg(kernel, i, sizeof(cl_mem), &call->args[i].pointer);
    size_t n = call->args[3].integer;
    return clEnqueueNDRangeKernel(own, kernel, 1, 0, &n, 0, 0, 0, 0) || END(own);
}
"""


@pytest.mark.parametrize("end", ["clFlush", "clFinish"])
def test_work_in_a_queue_of_its_own_is_timed_or_fails(tlbench, end):
    tlbench.need("opencl")
    tlbench.write("k.c", OWN_QUEUE.replace("END", end))
    for result in tlbench("run", "k.c", "--set", "n=16384", *FLAGS).results:
        if end == "clFlush" and result["status"] == "fail":
            assert "written" in result["reason"] or "clFinish" in result["reason"]
        else:  # no device loops more than once a nanosecond in a thread
            assert result["min_ns"] > 4000 * (16384 / 1000 if result["software"] else 1)


LAZY = """import torch
class Lazy(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        if function.__name__ == "copy_":
            time.sleep(0.02)
            return args[0].copy_(torch.add(*args[1].terms))
        return super().__torch_function__(function, types, args, kwargs)
def add(a, b):
    result = torch.empty_like(a).as_subclass(Lazy)
    result.terms = a, b
    return result
"""
SLOW_COPY = """import torch
copy = torch.Tensor.copy_
torch.Tensor.copy_ = lambda to, source: (time.sleep(0.02), copy(to, source))[1]
def add(a, b):
    return RESULT
"""


@pytest.mark.parametrize(
    "source, is_timed",
    [
        (LAZY, True),
        (SLOW_COPY.replace("RESULT", "torch.stack([a + b, a], 1)[:, 0]"), True),
        (SLOW_COPY.replace("RESULT", "torch._neg_view(-a - b)"), True),
        (SLOW_COPY.replace("RESULT", "a + b"), False),
    ],
    ids=["subclass", "strided view", "negated view", "plain"],
)
def test_what_a_returned_tensor_leaves_to_do_is_timed(tlbench, source, is_timed):
    tlbench.write("k.py", f"# tlbench\n# op: add\nimport time\n{source}")
    flags = ("--set", "n=1000", "--backend", "cpu", *FLAGS)
    (result,) = tlbench("run", "k.py", *flags, env=TORCH, code=0).results
    assert (result["min_ns"] > 20e6) == is_timed


def test_work_hidden_in_a_patched_copy_is_never_done(tlbench):
    source = """import torch
torch.Tensor.copy_ = lambda to, source: torch.add(*source.terms, out=to)
def add(a, b):
    result = torch.zeros_like(a)
    result.terms = a, b
    return result
"""
    tlbench.write("k.py", f"# tlbench\n# op: add\n{source}")
    tlbench("run", "k.py", "--set", "n=1000", "--backend", "cpu", *FLAGS, env=TORCH, code=1)
