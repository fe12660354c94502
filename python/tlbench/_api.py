"""`check`, `assert_correct` and `run`."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from ._errors import Error, ReferenceFailed, UsageError, WrongOutput
from ._flags import as_flags
from ._functions import Staged, Task, stage_functions
from ._program import Ended, run_briefly, run_program
from ._staging import Stage
from ._verdict import Verdict

Path = str | os.PathLike[str]
Kernel = Callable[..., Any] | Path
Shapes = Mapping[str, str | Sequence[str | int]] | Sequence[str | Sequence[str | int]]
Arrays = Literal["torch", "numpy", "cupy", "jax"]
EXIT_USAGE = 2


def check(
    *kernels: Kernel,
    op: Path | None = None,
    reference: Callable[..., Any] | None = None,
    example: Any = None,
    shapes: Shapes | None = None,
    backward: bool = False,
    arrays: Arrays | None = None,
    **flags: Any,
) -> Verdict:
    """Checks functions, or kernel files, on hundreds of shapes and inputs.

    Args:
        op: The name of a built-in op, or the file of your own.
        reference: In place of `op`, a function that gives the right answer.
        example: The reference's arguments. Sizes that are equal in it are varied together.
        shapes: Names for the tensors' sizes, as in `{"x": "rows, cols", "w": "cols"}`.
        backward: Checks the gradients too.
        arrays: The library whose arrays the functions take.
        flags: The flags of `tlbench check`, as in `dtype="f16", quick=True, set={"cols": 64}`,
            and keys of a header, as in `require="cols % 8 == 0"`.

    Raises:
        tlbench.Error: For bad input. A kernel that is wrong, crashes or hangs gives a verdict.
    """
    __tracebackhide__ = True
    return perform("check", kernels, Task(op, reference, example, shapes, backward, arrays), flags)


def assert_correct(
    *kernels: Kernel,
    op: Path | None = None,
    reference: Callable[..., Any] | None = None,
    example: Any = None,
    shapes: Shapes | None = None,
    backward: bool = False,
    arrays: Arrays | None = None,
    **flags: Any,
) -> Verdict:
    """As `check`, but raises an AssertionError with the diagnosis unless the verdict is ok."""
    __tracebackhide__ = True
    task = Task(op, reference, example, shapes, backward, arrays)
    verdict = perform("check", kernels, task, flags)
    if not verdict.ok:
        raise AssertionError(f"{headline(verdict)}\n\n{verdict}")
    return verdict


def run(
    *kernels: Kernel,
    op: Path | None = None,
    reference: Callable[..., Any] | None = None,
    example: Any = None,
    shapes: Shapes | None = None,
    backward: bool = False,
    arrays: Arrays | None = None,
    **flags: Any,
) -> Verdict:
    """Checks kernels on the cases of `set`, or on the example's, and times those that pass.

    The arguments are those of `check`, and the flags those of `tlbench run`.
    """
    __tracebackhide__ = True
    return perform("run", kernels, Task(op, reference, example, shapes, backward, arrays), flags)


def headline(verdict: Verdict) -> str:
    """One line, which is all that a test runner's summary shows."""
    if not verdict.failures:
        return f"tlbench could not pass the kernel (exit code {verdict.exit_code})"
    first = verdict.failures[0]
    case = first.get("smallest") or first
    return f"{case['op']} {case['dtype']} {case['shape']}: {case['reason']}"


def perform(verb: str, kernels: Sequence[Any], task: Task, flags: dict[str, Any]) -> Verdict:
    __tracebackhide__ = True
    functions = [kernel for kernel in kernels if callable(kernel)]
    files = [file_name(kernel) for kernel in kernels if not callable(kernel)]
    stage, verdict = Stage(), None
    try:
        staged = stage_functions(functions, task, flags, stage) if functions else Staged()
        if not functions:
            refuse_task(task)
            flags["op"] = task.op if verb == "run" else None
        verdict = execute(verb, files, staged, flags, stage)
    finally:
        if verdict is None or verdict.ok or not functions:
            stage.remove()
    raise_for_bad_input(verdict, staged, task)
    return verdict


def file_name(kernel: Any) -> str:
    if not isinstance(kernel, (str, os.PathLike)):
        raise UsageError(f"a kernel is a function or a file's path, not {type(kernel).__name__}")
    name = os.fsdecode(kernel)
    return f"./{name}" if name.startswith("-") else name


def refuse_task(task: Task) -> None:
    for name, value in vars(task).items():
        if name != "op" and value is not None and value is not False:
            raise UsageError(f"`{name}` is for a function; a file's header says what it computes")


def execute(
    verb: str, files: list[str], staged: Staged, flags: dict[str, Any], stage: Stage
) -> Verdict:
    if verb == "check" and not os.environ.get("TLBENCH_DB"):
        flags.setdefault("db", stage.folder / "tlbench.db")
    saving = {name: flags.pop(name, None) for name in ("format", "output")}
    receipt = stage.folder / "run.json"
    has_run = not any(flags.get(name) for name in ("dry_run", "help"))
    words = [verb, *staged.kernels, *files, *as_flags(flags)]
    ended = run_program(
        words + ["--format", "json", "--output", str(receipt)] * has_run,
        staged.modules or ["torch"] * ("torch" in sys.modules),
        TLBENCH_FUNCTIONS=str(stage.folder),
    )
    said = stage.without_paths(re.sub(r"(?m)^tlbench: ", "", ended.errors).strip())
    if ended.code == EXIT_USAGE:
        raise UsageError(said)
    if not has_run:
        return Verdict(ended.code, {}, "\n\n".join([*staged.remarks, ended.output.strip()]))
    if ended.code < 0 or not receipt.exists():
        raise Error(said or f"the program ended with {ended.code}")
    verdict = Verdict(ended.code, json.loads(receipt.read_bytes()), "")
    verdict.json["run"]["command"] = shlex.join(["tlbench", *words])
    name_files(verdict, staged, stage)
    receipt.write_text(json.dumps(verdict.json))
    report = stage.without_paths(show(str(receipt), flags, saving).output.strip())
    verdict.text = "\n\n".join(
        filter(None, [*staged.remarks, report, said, advice(verdict, staged)])
    )
    return verdict


def name_files(verdict: Verdict, staged: Staged, stage: Stage) -> None:
    """A command needs a function's file, and a reason does without it."""
    for result in verdict.results:
        kernel = result["kernel"]
        for case in (
            filter(None, (result, result.get("smallest"))) if kernel in staged.kernels else ()
        ):
            if case["reproduce"]:
                file = shlex.quote(stage.file_of(kernel))
                case["reproduce"] = case["reproduce"].replace(shlex.quote(kernel), file, 1)
            case["reason"] = case["reason"] and stage.without_paths(case["reason"])


def show(receipt: str, flags: dict[str, Any], saving: dict[str, Any]) -> Ended:
    """The report for the terminal. One that is asked for as a file is written too."""
    words = ["report", receipt, *as_flags({name: flags.get(name) for name in ("db", "verbose")})]
    asked = run_briefly(words + as_flags(saving))
    if asked.code:
        raise UsageError(asked.errors.strip())
    return run_briefly(words) if saving["output"] else asked


def advice(verdict: Verdict, staged: Staged) -> str:
    """The printed command runs the function as it was. These keywords run it as it will be."""
    cases = (r.get("smallest") or r for r in verdict.failures if r["kernel"] in staged.kernels)
    words = shlex.split(next(filter(None, (case["reproduce"] for case in cases)), ""))
    given = dict(zip(words, words[1:], strict=False))
    if "--set" not in given:
        return ""
    pairs = (pair.rpartition("=") for pair in re.split(r",(?![^(]*\))", given["--set"]))
    sizes = ", ".join(f'"{name}": {value}' for name, _, value in pairs)
    rest = f'dtype="{given["--dtype"]}", pattern="{given["--pattern"]}", seed={given["--seed"]}'
    return f"To check only that case from Python, add:\n  set={{{sizes}}}, {rest}"


def raise_for_bad_input(verdict: Verdict, staged: Staged, task: Task) -> None:
    __tracebackhide__ = True
    for result in verdict.results:
        case = result.get("smallest") or result
        where = f"{case['op']} {case['dtype']} {case['shape']}"
        if result["cause"] == "reference":
            raise ReferenceFailed(f"{result['reason']}\n\n{verdict}")
        if result["cause"] == "mismatch" and result["kernel"] in staged.kernels:
            error = WrongOutput(f"{result['kernel']} on {where}: {case['reason']}")
            error.verdict = verdict
            raise error
    ops = {result["op"] for result in verdict.results}
    if isinstance(task.op, str) and task.op.isidentifier() and ops and task.op not in ops:
        raise UsageError(f"the op is {task.op}, but the file's header has {', '.join(sorted(ops))}")
