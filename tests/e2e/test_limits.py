"""Past a limit, the refusal needs neither much memory nor much of the processor."""

import resource
import subprocess

import pytest
from conftest import ADD, BINARY

ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
NAMES = "".join(f"  N{i + 1}: N{i} + N{i}\n" for i in range(60))
SIZES = list(range(1, 1001))


def suite(text):
    return "s.yaml", text, ["run", "--suite"]


def header(keys):
    return "k.cl", ADD.replace("define: {TERM: 0}", keys), ["check"]


def sized(op, params):
    return suite(f"cases: [{{op: {op}, params: {{{params}}}}}]")


def npy(shape):
    text = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    contents = b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text
    return "x.npy", contents, ["run", "--op", "softmax", "--input"]


PAST_A_LIMIT = {
    "file size": lambda: suite("#" * (17 << 20)),
    "nesting": lambda: suite("cases: " + "[" * 1_000_000),
    "nested maps": lambda: suite("cases: " + "{a: " * 1_000_000),
    "aliases": lambda: suite(ALIASES),
    "values": lambda: suite("cases: [" + "1," * 3_000_000 + "]"),
    "cases": lambda: sized("matmul", f"m: {SIZES}, n: {SIZES}, k: {SIZES}"),
    "includes": lambda: suite("include: ./s.yaml\n" + "# padding\n" * 1_000_000),
    "tensor size": lambda: sized("add", "n: 1 << 41"),
    "a product of sizes": lambda: sized("matmul", "m: 1 << 32, n: 1 << 32, k: 1 << 32"),
    "a size past 64 bits": lambda: sized("add", "n: 18446744073709551617"),
    "a derived size": lambda: sized(
        "conv2d",
        "batch: 1, height: 1, width: 1, channels: 1, filters: 1, kh: 1, kw: 1, pad: 1 << 62",
    ),
    "expression depth": lambda: header("require: " + "(" * 2000 + "1" + ")" * 2000),
    "expression length": lambda: header("require: " + "1 + " * 1_000_000 + "1"),
    "names that double": lambda: header(f"let:\n  N0: n\n{NAMES}require: N60"),
    "header arithmetic": lambda: header("define: {TERM: 3 << 62}"),
    "a config's nesting": lambda: ("config.json", "[" * 1_000_000, ["run", "--model"]),
    "a file's shape": lambda: npy((1 << 32, 1 << 32)),
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))  # against a search that explodes


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_refusal(tlbench, limit):
    name, contents, command = PAST_A_LIMIT[limit]()
    tlbench.write(name, contents)
    done = subprocess.run(
        [BINARY, *command, f"x={name}" if name.endswith(".npy") else name],
        cwd=tlbench.folder,
        env=tlbench.env,
        capture_output=True,
        text=True,
        preexec_fn=cap,
    )
    assert done.returncode == 2 and name in done.stderr, done.stderr[:500]
    words = ("limit", "overflow", "more than", "too ", "beyond", "maximum", "over ")
    assert any(word in done.stderr for word in words), done.stderr[:500]


def test_a_case_beyond_the_memory_is_skipped_with_its_reason(tlbench):
    command = [BINARY, "run", "--op", "add", "--set", "n=1e9", "--backend", "cpu"]
    done = subprocess.run(command, env=tlbench.env, capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 3 and "memory" in done.stdout
