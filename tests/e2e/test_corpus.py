"""Every kernel in tests/kernels/wrong is caught for the reason that it states, and every kernel in
tests/kernels/right passes. scripts/corpus explains the `expect:` line."""

import shlex
import shutil
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader

import pytest
from conftest import REQUIRED, ROOT


def import_script(name):
    loader = SourceFileLoader(name, str(ROOT / "scripts" / name))
    module = sys.modules[name] = module_from_spec(spec_from_loader(name, loader))
    exec(loader.source_to_code(loader.get_data(loader.path), loader.path), module.__dict__)
    return module


corpus = import_script("corpus")
KERNELS = [kernel for kernel in corpus.load_corpus() if not kernel.is_slow]
WRONG = [kernel for kernel in KERNELS if kernel.is_wrong]
RIGHT = [kernel for kernel in KERNELS if not kernel.is_wrong]
ON_DEVICES = [kernel for kernel in RIGHT if kernel.backends != ["sim"]]
SIMULATED = [kernel for kernel in RIGHT if "sim" in kernel.backends]
SANITIZERS = {"opencl": "oclgrind", "cuda": "compute-sanitizer"}
DEVICES = {}
BUILT_TOGETHER = 40
BUILT = set()


def can_share_a_worker(kernel):
    has_own_op = "../ops/" in kernel.path.read_text()
    is_special = has_own_op or kernel.flags or kernel.needs_cpu_driver
    return kernel.backends[0] == "opencl" and not is_special


@pytest.fixture
def built_ahead(request, tlbench, kernel):
    """Before its first build a process of PoCL's reads a library, which takes longer than most of
    these tests. So one process fills the cache for this test and for those that follow it."""
    if kernel.path in BUILT or not can_share_a_worker(kernel):
        return
    tests = request.session.items[request.session.items.index(request.node) :]
    coming = [test.callspec.params["kernel"] for test in tests if test.function is request.function]
    paths = [other.path for other in coming if can_share_a_worker(other)][:BUILT_TOGETHER]
    BUILT.update(paths)
    if len(paths) > 1:
        tlbench("run", *paths, "--kernel", "none", "--no-time", "--backend", "opencl", "--db=ahead")


def check(tlbench, kernel, backend, *flags):
    tlbench.env["TLBENCH_PYTHON"] = sys.executable  # for the ops that need NumPy
    tlbench.need(backend)
    if kernel.path.suffix == ".fut":
        tlbench.need_futhark()
    tool = SANITIZERS.get(backend) if "--sanitize" in kernel.flags else None
    if tool and not shutil.which(tool):
        (pytest.fail if tool in REQUIRED else pytest.skip)(f"no {tool}")
    if kernel.needs_cpu_driver and backend not in {*DEVICES, "sim"}:
        DEVICES[backend] = tlbench(*corpus.probe_arguments(backend), code=0).json["run"]["devices"]
    where = corpus.pick_device(kernel, backend, DEVICES.get(backend, []))
    if not where:
        pytest.skip(f"no {backend} driver that runs on the CPU")
    outcome = tlbench(*kernel.arguments(where), *flags)
    assert outcome.out, str(outcome)
    assert corpus.mismatches(kernel, outcome.code, outcome.results) == []
    return outcome


@pytest.mark.usefixtures("built_ahead")
@pytest.mark.parametrize("kernel", WRONG, ids=lambda kernel: kernel.path.name)
def test_wrong_kernel_is_caught_and_reproduced(tlbench, kernel):
    backend = kernel.backends[0]
    if backend == "cuda" and not tlbench.has(backend):
        backend = "sim"
    failure = check(tlbench, kernel, backend).failures[0]
    shown = failure["smallest"] or failure
    program, *arguments = shlex.split(shown["reproduce"])
    assert program == "tlbench"
    again = tlbench(*arguments, "--fail-fast", "--format", "json", code=1).failures[0]
    assert (again["status"], again["cause"]) == (failure["status"], failure["cause"])
    assert again["shape"] == shown["shape"]


@pytest.mark.usefixtures("built_ahead")
@pytest.mark.parametrize("kernel", ON_DEVICES, ids=lambda kernel: kernel.path.name)
def test_right_kernel_passes(tlbench, kernel):
    results = check(tlbench, kernel, kernel.backends[0]).results
    assert sum(result["status"] == "pass" for result in results) >= 200


@pytest.mark.parametrize("kernel", SIMULATED, ids=lambda kernel: kernel.path.name)
def test_right_kernel_passes_on_the_simulator(tlbench, kernel):
    results = check(tlbench, kernel, "sim", "--quick").results
    assert sum(result["status"] == "pass" for result in results) >= 20


def test_every_op_has_wrong_and_right_kernels(tlbench):
    ops = {op["name"] for op in tlbench("list", "ops", "--format", "json", code=0).json["ops"]}
    for kernels in (WRONG, RIGHT):
        text = "".join(kernel.path.read_text() for kernel in kernels)
        assert {op for op in ops if f"op: {op}\n" not in text and f"op: {op}," not in text} == set()
