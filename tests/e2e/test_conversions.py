"""All three sets of conversions, held against ml_dtypes: the judge's, the one for host functions,
and the portable dialect's."""

import ctypes
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from conftest import ROOT

NUMPY = {"TLBENCH_PYTHON": sys.executable}
FLOATS = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8e4m3": ml_dtypes.float8_e4m3fn,
    "f8e5m2": ml_dtypes.float8_e5m2,
    "f4e2m1": ml_dtypes.float4_e2m1fn,
    "e8m0": ml_dtypes.float8_e8m0fnu,
}
INTEGERS = {"i4": ml_dtypes.int4, "u4": ml_dtypes.uint4, "i16": np.int16, "u16": np.uint16}
TYPES = FLOATS | INTEGERS
SMALL = ["f8e4m3", "f8e5m2", "f4e2m1", "e8m0"]
SATURATING = SMALL[:3]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # casts overflow on purpose

GLUE = """
#include "base/dtype.c"
#include "include/tlbench_elements.h"
#pragma GCC visibility push(default)
void judge_load(int type, const void *data, int64_t first, int64_t count, double *values) {
    dtype_load(type, data, first, count, values);
}
void judge_store(int type, void *data, int64_t first, int64_t count, const double *values) {
    dtype_store(type, data, first, count, values);
}
int number_of(const char *name) {
    int type = 0;
    while (strcmp(DTYPES[type].name, name))
        type++;
    return type;
}
void host_load(int type, const void *data, int64_t first, int64_t count, double *values) {
    for (int64_t i = 0; i < count; i++)
        values[i] = tlbench_load(type, data, first + i);
}
void host_store(int type, void *data, int64_t first, int64_t count, const double *values) {
    for (int64_t i = 0; i < count; i++)
        tlbench_store(type, data, first + i, values[i]);
}
"""


def bits_of(name):
    return (ml_dtypes.finfo if name in FLOATS else ml_dtypes.iinfo)(TYPES[name]).bits


def every_code(name):
    return np.arange(1 << bits_of(name)).astype(np.uint16 if bits_of(name) > 8 else np.uint8)


def packed(name, codes):
    return codes[0::2] | codes[1::2] << 4 if bits_of(name) == 4 else codes


def probes():
    """Every f16 and bf16, which hold all ties of the smaller types; every tie between two of
    themselves; and the floats on both sides of each."""
    halves = np.sort(every_code("f16").view(np.float16).astype(np.float32))
    upper = np.arange(1 << 17, dtype=np.uint32) << 15
    values = np.concatenate([halves, halves[1:] / 2 + halves[:-1] / 2, upper.view(np.float32)])
    values = np.concatenate([np.nextafter(values, -np.inf), values, np.nextafter(values, np.inf)])
    return values[: len(values) // 8 * 8]


def rounded(name, values, saturates):
    if name in INTEGERS:
        limits = ml_dtypes.iinfo(TYPES[name])
        return np.clip(np.rint(np.nan_to_num(values)), limits.min, limits.max).astype(np.float64)
    if saturates and name in SATURATING:
        top = float(ml_dtypes.finfo(TYPES[name]).max)
        keeps = np.isinf(values) & (name == "f8e5m2")
        values = np.where(keeps, values, np.clip(values, -top, top))
    return values.astype(TYPES[name]).astype(np.float64)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("conversions") / "glue.so"
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-I", ROOT, "-o", path]
    only_the_glue = ["-fvisibility=hidden", "-ffunction-sections", "-Wl,--gc-sections"]
    subprocess.run(
        ["cc", *flags, *only_the_glue, "-xc", "-", "-lm"], input=GLUE.encode(), check=True
    )
    return ctypes.CDLL(str(path))


def convert(library, function, name, data, values):
    pointer, count = ctypes.c_void_p, ctypes.c_int64
    getattr(library, function)(
        library.number_of(name.encode()),
        *(pointer(data.ctypes.data), count(0), count(len(values)), pointer(values.ctypes.data)),
    )


@pytest.mark.parametrize("side", ["judge", "host"])
@pytest.mark.parametrize("name", TYPES)
def test_every_code_is_read_as_ml_dtypes_reads_it(library, name, side):
    codes = every_code(name)
    values, expected = np.empty(len(codes)), codes.view(TYPES[name]).astype(np.float64)
    convert(library, f"{side}_load", name, packed(name, codes), values)
    np.testing.assert_array_equal(values, expected)
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(values[numbers]), np.signbit(expected[numbers]))


@pytest.mark.parametrize("side", ["judge", "host"])
@pytest.mark.parametrize("name", TYPES)
def test_values_are_rounded_as_ml_dtypes_rounds_them(library, name, side):
    floats = probes()
    expected = rounded(name, floats, saturates=side == "host")
    if side == "host" and name in INTEGERS:  # which must fit
        floats = np.clip(np.nan_to_num(floats), expected.min(), expected.max())
    values, stored = floats.astype(np.float64), np.zeros(2 * len(floats), np.uint8)
    convert(library, f"{side}_store", name, stored, values)
    convert(library, "judge_load", name, stored, values)
    np.testing.assert_array_equal(values, expected)


def run_and_dump(tlbench, backend, *inputs):
    """The outputs of k.tl. It is judged too, so the judge must accept every one of them."""
    tlbench.need(backend)
    flags = [word for given in inputs for word in ("--input", given)]
    flags += ["--backend", backend, "--no-time", "--dump", "out"]
    tlbench("run", "k.tl", *flags, env=NUMPY, code=0)
    return {p.name.split(".")[0]: np.load(p) for p in tlbench.folder.glob("out/*/*.actual.npy")}


def write_copy(tlbench, inputs, outputs, sources, vectors):
    """An op that copies inputs to outputs of other types, and a kernel for it."""
    shapes = [{name: f"{kind}[n]" for name, kind in side.items()} for side in (inputs, outputs)]
    op = {"inputs": shapes[0], "outputs": shapes[1], "dtypes": "f32", "tolerance": {"error": 0}}
    reference = f"def reference({', '.join(inputs)}):\n    return {', '.join(sources)},\n"
    tlbench.write("copy_op.py", f"OP = {op}\n{reference}")
    params = [f"in {kind} {name}[]" for name, kind in inputs.items()]
    params += [f"out {kind} {name}[]" for name, kind in outputs.items()]
    width, suffix = (4, "4") if vectors else (1, "")
    pairs = zip(outputs, sources, strict=True)
    body = " ".join(f"store{suffix}({to}, i, load{suffix}({source}, i));" for to, source in pairs)
    tlbench.write(
        "k.tl",
        f"/* tlbench\nop: ./copy_op.py\nargs: {', '.join([*inputs, *outputs])}, n\n"
        f"global: n / {width}\nlocal: 64\nalign: 16\nrequire: n % 4 == 0\n*/\n"
        f"kernel void copy({', '.join(params)}, int n) {{\n"
        f"    int i = {width} * global_id(0);\n    if (i < n) {{ {body} }}\n}}\n",
    )


PLACES = [("opencl", False), ("opencl", True), ("vulkan", False), ("opengl", True)]


@pytest.mark.parametrize("backend, vectors", PLACES)
def test_the_dialect_stores_as_ml_dtypes_does(tlbench, backend, vectors):
    values = probes()
    np.save(tlbench.folder / "x.npy", values)
    write_copy(tlbench, {"x": "f32"}, {f"as_{n}": n for n in SMALL}, ["x"] * 4, vectors)
    outputs = run_and_dump(tlbench, backend, "x=x.npy")
    for name in SMALL:
        np.testing.assert_array_equal(outputs[f"as_{name}"], rounded(name, values, True), name)


@pytest.mark.parametrize("vectors", [False, True])
def test_webgpu_rounds_to_f16_with_the_conversions_that_it_trusts(tlbench, vectors):
    values = probes()
    np.save(tlbench.folder / "x.npy", values)
    write_copy(tlbench, {"x": "f32"}, {"y": "f16"}, ["x"], vectors)
    outputs = run_and_dump(tlbench, "webgpu", "x=x.npy")
    np.testing.assert_array_equal(outputs["y"], values.astype(np.float16))


@pytest.mark.parametrize("backend, vectors", PLACES)
def test_the_dialect_loads_as_ml_dtypes_does(tlbench, backend, vectors):
    codes = {name: np.resize(every_code(name), 256) for name in SMALL}
    for name in SMALL:
        np.save(tlbench.folder / f"{name}.npy", packed(name, codes[name]))
    inputs = {f"x_{name}": name for name in SMALL}
    write_copy(tlbench, inputs, {f"y_{name}": "f32" for name in SMALL}, list(inputs), vectors)
    outputs = run_and_dump(tlbench, backend, *(f"x_{n}={n}.npy@{n}" for n in SMALL))
    for name in SMALL:
        expected = codes[name].view(TYPES[name]).astype(np.float32)
        np.testing.assert_array_equal(outputs[f"y_{name}"], expected, name)


@pytest.mark.parametrize("backend", ["opencl", "vulkan", "opengl", "webgpu"])
@pytest.mark.parametrize("kinds", [("i4", "u4", "i16"), ("u16", "bool", "i64")], ids="-".join)
def test_the_dialect_moves_integers_whole(tlbench, backend, kinds):
    values = {name: np.resize(every_code(name), 1 << 16).view(TYPES[name]) for name in INTEGERS}
    values |= {"bool": np.arange(1 << 16) % 3 == 0, "i64": np.arange(-(1 << 31), 1 << 31, 1 << 16)}
    for name in kinds:
        np.save(tlbench.folder / f"{name}.npy", values[name])
    inputs = {f"x_{name}": name for name in kinds}
    write_copy(tlbench, inputs, {f"y_{name}": name for name in kinds}, list(inputs), False)
    with open(tlbench.folder / "copy_op.py", "a") as op:
        op.write("OP['ranges'] = {'x_i64': (-2**31, 2**31 - 1)}\n" if "i64" in kinds else "")
        op.write("def adjust():\n    return {}\n")
    outputs = run_and_dump(tlbench, backend, *(f"x_{n}={n}.npy@{n}" for n in kinds))
    for name in kinds:
        np.testing.assert_array_equal(outputs[f"y_{name}"], values[name].astype(np.int64), name)


@pytest.mark.parametrize("arch", ["sm_80", "gfx90a"])
def test_every_type_compiles_for_cuda_and_hip(tlbench, arch):
    kinds = [*SMALL, *INTEGERS, "bool", "i64", "u64"]
    params = ", ".join(f"inout {kind} b_{kind}[]" for kind in kinds)
    body = " ".join(f"store(b_{kind}, n, load(b_{kind}, 0));" for kind in kinds)
    body += " ".join(f"store4(b_{kind}, n, load4(b_{kind}, 0));" for kind in SMALL)
    scratch = ", ".join(f"b_{kind}: '{kind}[8]'" for kind in kinds)
    tlbench.write(
        "k.tl",
        f"/* tlbench\nop: silu\nargs: y, {', '.join(f'b_{kind}' for kind in kinds)}, n\n"
        f"scratch: {{{scratch}}}\nglobal: n\nlocal: 64\n*/\n"
        f"kernel void k(out T y[], {params}, int n) {{ {body}\n"
        "store_halves(b_u64, 1, load(b_i64, 0), load_high(b_i64, 0)); }\n",
    )
    done = tlbench("check", "k.tl", "--compile-only", "--arch", arch)
    if done.code == 3:
        pytest.skip(f"no compiler for {arch}")
    assert done.code == 0, str(done)
