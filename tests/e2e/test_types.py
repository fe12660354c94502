"""Tensors with types of their own, coarse floats, and 64-bit integers."""

import json
import sys

import ml_dtypes
import numpy as np
import pytest
from conftest import TORCH

NUMPY = {"TLBENCH_PYTHON": sys.executable}
CPU = ("--backend", "cpu")
JSON = ("--format", "json")

# y = a * b, in whatever types its tensors have.
MUL = """/* tlbench
op: mul
dtype: [f32, bf16]
types: {TYPES}
args: a, b, y, n
*/
#include <tlbench_elements.h>
#define AT(arg) call->shapes[arg].dtype, call->args[arg].pointer, i
int mul(const tlbench_call *call) {
    for (int64_t i = 0; i < call->args[3].integer; i++)
        tlbench_store(AT(2), tlbench_load(AT(0)) * tlbench_load(AT(1)));
    return 0;
}
"""


def write_mul(tlbench, types, name="k.c", old="", new=""):
    return tlbench.write(name, MUL.replace("TYPES", types).replace(old, new))


@pytest.mark.parametrize(
    "types, factor",
    [
        ("a: float8_e4m3fn, b: F8_E5M2, y: torch.float16", 1.01),
        ("a: f4e2m1, b: f16, y: f8e5m2", 1.04),
        ("a: i4, b: u4, y: f64", 1.04),
        ("a: i16, b: bool, y: f4e2m1", 1.3),
        ("a: e8m0, b: e8m0, y: e8m0", 1.6),
    ],
)
def test_any_types_pass_and_a_small_fault_does_not(tlbench, types, factor):
    results = tlbench("check", write_mul(tlbench, types), "--quick", *JSON, code=0).results
    assert {r["status"] for r in results} == {"pass"}
    write_mul(tlbench, types, old="AT(2), ", new=f"AT(2), {factor} * ")
    tlbench("check", "k.c", "--quick", "--fail-fast", code=1)


@pytest.mark.parametrize(
    "op, types, words",
    [
        ("mul", "z: f16", "unknown tensor 'z'"),
        ("mul", "y: f8", "unknown dtype 'f8'"),
        ("mul", "y: i8", "does not say how its y is rounded to integers"),
        ("dequantize_q8_0", "x: i8", "as they are stored"),
    ],
)
def test_a_type_that_the_op_cannot_have_is_refused(tlbench, op, types, words):
    write_mul(tlbench, types, old="op: mul\ndtype: [f32, bf16]", new=f"op: {op}")
    assert words in tlbench("check", "k.c", code=2).err


def test_rows_of_half_bytes_must_be_even(tlbench):
    done = tlbench("run", write_mul(tlbench, "a: i4"), "--set", "n=7", code=2)
    assert "a is i4, two to a byte, so it requires n % 2 == 0" in done.err


def test_cases_of_other_types_are_kept_apart_and_replayed(tlbench):
    flags = ("--set", "n=4096", "--dtype", "f32", *CPU, *JSON)
    write_mul(tlbench, "a: f32", "same.c")
    results = tlbench("run", write_mul(tlbench, "y: f16"), "same.c", *flags, code=0).results
    by_kernel = {r["kernel"]: r for r in results}
    assert by_kernel["k.c"]["case_options"] == {"types": "y=f16"}
    assert by_kernel["k.c"]["bytes"] == 10 * 4096
    assert all(r["case_options"] == {} for r in results if r["kernel"] != "k.c")
    table = tlbench("report", code=0).out
    assert "mul f32 (y=f16) n=4096" in table and "mul f32 n=4096" in table

    typed = by_kernel["k.c"]["id"]
    (again,) = tlbench("replay", typed, *JSON, code=0).results
    assert again["case_options"] == {"types": "y=f16"}
    tlbench.write("before.json", tlbench("run", "k.c", "--kernel", "none", *flags, code=0).out)
    write_mul(tlbench, "y: bf16")
    assert "gives y another type" in tlbench("replay", typed, *JSON, code=3).results[0]["reason"]
    tlbench.write("after.json", tlbench("run", "k.c", "--kernel", "none", *flags, code=0).out)
    assert tlbench("compare", "before.json", "after.json").code != 0


def test_a_suite_can_fix_the_types(tlbench):
    tlbench.write("s.yaml", "cases: [{op: mul, params: {n: 64}, types: {y: f16}}]")
    write_mul(tlbench, "y: bf16", "other.c")
    line = ("run", write_mul(tlbench, "y: f16"), "other.c", "--suite", "s.yaml", "--no-time")
    results = tlbench(*line, *CPU, *JSON, code=3).results
    assert {r["kernel"]: r["status"] for r in results} == {"k.c": "pass", "other.c": "skip"}


def safetensors(code, shape, data):
    entry = {"dtype": code, "shape": shape, "data_offsets": [0, len(data)]}
    header = json.dumps({"w": entry}).encode()
    return len(header).to_bytes(8, "little") + header + data


def test_half_bytes_come_from_files_however_they_are_packed(tlbench):
    codes = np.arange(16, dtype=np.uint8)
    pairs, values = codes[0::2] | codes[1::2] << 4, codes.view(ml_dtypes.float4_e2m1fn)
    files = {"pairs": pairs, "words": pairs.view(np.int32), "raw": values}
    for name, array in {**files, "wide": values.astype(np.float32)}.items():
        np.save(tlbench.folder / name, array)
    tlbench.write("w.safetensors", safetensors("F4", [16], pairs.tobytes()))
    write_mul(tlbench, "a: f4e2m1, y: f8e4m3")
    sources = [*(f"{name}.npy@f4e2m1" for name in files), "wide.npy", "w.safetensors"]
    for i, source in enumerate(sources):
        flags = ("--input", f"a={source}", "--dtype", "f32", "--no-time", "--dump", i)
        tlbench("run", "k.c", "--kernel", "none", *flags, code=0)
        (dumped,) = (tlbench.folder / str(i)).glob("*/a.npy")
        np.testing.assert_array_equal(np.load(dumped), values.astype(np.float32))
    assert "write pairs.npy@f4e2m1" in tlbench("run", "k.c", "--input", "a=pairs.npy", code=2).err


def test_python_kernels_get_the_types_of_pytorch(tlbench):
    tlbench.write(
        "k.py",
        "# tlbench\n# op: mul\n# types: {a: u4, b: i16, y: f64}\nimport torch\n"
        "def mul(a, b):\n"
        "    assert (a.dtype, b.dtype) == (torch.uint8, torch.int16)\n"
        "    return torch.stack([a & 15, a >> 4], dim=-1).flatten().double() * b\n",
    )
    tlbench("run", "k.py", "--set", "n=64", "--no-time", *CPU, env=TORCH, code=0)


HOST = """/* tlbench
op: ./{op}
args: {args}
*/
#include <tlbench.h>
int f(const tlbench_call *call) {{
    {types} *x = call->args[0].pointer, *y = call->args[1].pointer, *z = call->args[2].pointer;
    for (int i = 0; i < call->args[3].integer; i++) {{ {body} }}
    return 0;
}}
"""


def check_host(tlbench, op, types, body, code, *flags):
    tlbench.write("k.c", HOST.format(op=op, args="x, y, z, n", types=types, body=body))
    return tlbench("check", "k.c", "--quick", "--fail-fast", *flags, env=NUMPY, code=code)


def test_each_output_can_have_its_own_tolerance(tlbench):
    op = {"inputs": {"x": "n"}, "outputs": {"y": "n", "z": "n"}, "dtypes": "f32"}
    op |= {"patterns": "signed", "tolerance": {"z": {"error": 1e-3}}}
    tlbench.write("op.py", f"OP = {op}\ndef reference(x): return 2 * x, 3 * x\n")
    check_host(tlbench, "op.py", "float", "y[i] = 2 * x[i]; z[i] = 3.001f * x[i];", 0)
    check_host(tlbench, "op.py", "float", "y[i] = 2.001f * x[i]; z[i] = 3 * x[i];", 1)
    check_host(tlbench, "op.py", "float", "y[i] = 2 * x[i]; z[i] = 3.1f * x[i];", 1)


HASH_OPS = {
    "op.py": """import numpy as np
OP = {"inputs": {"x": "u64[n]", "z": "u64[n]"}, "outputs": {"y": "u64[n]", "z": "u64[n]"},
      "ranges": {"x": (0, 2**64 - 1), "z": (0, 2**64 - 1)}, "dtypes": "f32"}
def reference(x, z): return x * np.uint64(0x9E3779B97F4A7C15), z + np.uint64(1)
""",
    "op.c": """#include <tlbench/op.h>
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    for (int64_t i = first; i < end; i++) {
        op_set_unsigned(&out[0], i - first, op_read_integer(c, 0, i) * 0x9E3779B97F4A7C15);
        op_set_unsigned(&out[1], i - first, op_read_integer(c, 1, i) + 1);
    }
}
OP_DEFINE(hash) = {.dtypes = "f32", .params = {{"n", OP_SIZE}}, .rows = "n", .compute = compute,
    .inputs = {{"x", "n", .dtype = "u64"}, {"z", "n", .dtype = "u64"}},
    .outputs = {{"y", "n", .dtype = "u64"}, {"z"}},
    .ranges = {{"x", "0", "pow(2, 64)"}, {"z", "0", "pow(2, 64)"}}};
""",
}
HASH = "y[i] = x[i] * 0x9E3779B97F4A7C15; z[i]++;"


@pytest.mark.parametrize("op", HASH_OPS)
def test_64_bit_integers_keep_their_last_bit(tlbench, op):
    tlbench.write(op, HASH_OPS[op])
    check_host(tlbench, op, "uint64_t", HASH, 0)
    assert "expected 0x" in check_host(tlbench, op, "uint64_t", HASH + "y[i] |= 1;", 1).out
    check_host(tlbench, op, "uint64_t", HASH.replace("x[i] *", "(x[i] & ~1UL) *"), 1)
    check_host(tlbench, op, "uint64_t", HASH.replace("z[i]++;", ""), 1)


def test_64_bit_integers_pass_through_files_adjust_and_verify(tlbench):
    more = "def adjust(z): return {'z': z | np.uint64(1)}\n"
    more += "def verify(x, y): return {'y': y == x * np.uint64(0x9E3779B97F4A7C15)}\n"
    tlbench.write("op.py", HASH_OPS["op.py"] + more)
    x = np.array([2**64 - 1, 2**63 + 1, 2**53 + 1, 7], np.uint64)
    np.save(tlbench.folder / "x.npy", x)
    flags = ("--input", "x=x.npy", "--pattern", "signed", "--dump", "out")
    check_host(tlbench, "op.py", "uint64_t", HASH, 0, *flags)
    dumped = {path.name: np.load(path) for path in tlbench.folder.glob("out/*/*.npy")}
    np.testing.assert_array_equal(dumped["x.npy"], x)
    assert all(dumped["z.npy"] & np.uint64(1))
    np.testing.assert_array_equal(dumped["z.expected.npy"], dumped["z.npy"] + np.uint64(1))
    check_host(tlbench, "op.py", "uint64_t", HASH + "y[i] ^= 1;", 1, *flags)


def test_a_bool_is_0_or_1_and_never_left_unwritten(tlbench):
    op = {"inputs": {"x": "bool[n]"}, "outputs": {"y": "bool[n]", "z": "bool[n]"}, "dtypes": "f32"}
    tlbench.write("op.py", f"OP = {op}\ndef reference(x): return ~x, x\n")
    check_host(tlbench, "op.py", "uint8_t", "y[i] = !x[i]; z[i] = x[i];", 0)
    check_host(tlbench, "op.py", "uint8_t", "y[i] = !x[i]; z[i] = 255 * x[i];", 1)
    done = check_host(tlbench, "op.py", "uint8_t", "y[i] = !x[i]; if (x[i]) z[i] = 1;", 1)
    assert "never written" in done.out
