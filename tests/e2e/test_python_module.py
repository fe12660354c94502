"""`check`, `assert_correct` and `run`, on functions of NumPy's arrays."""

import importlib
import os
import shlex
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from python_package import api, site  # noqa: F401

# ruff: noqa: F811
ONE_CASE = {"op": "softmax", "arrays": "numpy", "set": {"rows": 3, "cols": 5}, "pattern": "signed"}
X, W = np.ones((6, 32), np.float32), np.ones(32, np.float32)


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def causes(verdict):
    return {result["cause"] for result in verdict.failures}


def test_a_right_function_passes_and_leaves_nothing(api, tmp_path):
    verdict = api.assert_correct(softmax, op="softmax", arrays="numpy", quick=True)
    assert verdict.ok and len(verdict.results) > 30
    assert {result["kernel"] for result in verdict.results} == {"softmax()"}
    assert str(verdict).startswith("PASS  softmax() on cpu:0")
    assert "PASS" in verdict._repr_html_() and "<testsuite" in verdict.report("junit")
    assert not os.listdir(tmp_path)


def test_a_failure_has_a_diagnosis_and_a_line_that_reproduces_it(api, site):
    def wrong(x):
        return softmax(x) * np.float32(1.01 if x.shape[1] >= 30 else 1)

    with pytest.raises(AssertionError) as raised:
        api.assert_correct(wrong, op="softmax", arrays="numpy", quick=True)
    said = str(raised.value).replace("\\\n", "")
    assert said.startswith("softmax f32 rows=1,cols=30: y: 30 of 30 elements wrong")
    assert "only when cols >= 30" in said and 'set={"rows": 1, "cols": 30}' in said
    (line,) = [line for line in said.splitlines() if "tlbench check" in line]
    again = subprocess.run(
        [sys.executable, "-m", *shlex.split(line)],
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert again.returncode == 1 and "factor of 1.01" in again.stdout, again


def test_state_that_has_changed_is_never_remembered(api, tmp_path, monkeypatch):
    (tmp_path / "knobs.py").write_text("GAIN = 1\ndef apply(y):\n    return y * GAIN\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "knobs", raising=False)
    knobs, captured = importlib.import_module("knobs"), np.ones(1, np.float32)

    def imports_it(x):
        from knobs import apply

        return apply(softmax(x))

    def verdicts():
        functions = (lambda x: softmax(x) * captured, lambda x: knobs.apply(softmax(x)), imports_it)
        return [result["cause"] for result in api.check(*functions, **ONE_CASE).results]

    assert verdicts() == [None, None, None]
    captured[0] = 2
    assert verdicts() == ["wrong", None, None]
    captured[0], knobs.GAIN = 1, 2
    assert verdicts() == [None, "wrong", "wrong"]


def test_a_worker_keeps_nothing_from_the_check_before(api):
    def spoils(x):
        np.exp = np.square
        return softmax(x)

    assert causes(api.check(spoils, **ONE_CASE)) == {"wrong"}
    assert api.check(softmax, **ONE_CASE).ok


def test_crashes_hangs_and_exceptions_are_verdicts(api):
    def raises(x):
        raise KeyError("lost")

    calls = []

    def hangs(x):  # later, since a first launch has time to compile
        calls.append(None)
        while len(calls) > 1:
            time.monotonic()
        return softmax(x)

    smallest = ONE_CASE | {"set": {"rows": 1, "cols": 1}}
    verdict = api.check(lambda x: os.abort(), raises, **smallest)
    assert [result["cause"] for result in verdict.results] == ["crash", "exception"]
    assert 'raise KeyError("lost")' in str(verdict) and "_adapters" not in str(verdict)
    assert causes(api.check(hangs, timeout=0.2, **smallest)) == {"timeout"}


def test_parameters_go_by_name_or_in_order(api):
    def fills(y, b, a):
        np.add(a, b, out=y)

    assert api.check(fills, lambda x, y: x + y, np.add, op="add", arrays="numpy", set={"n": 9}).ok

    def norm(t, gain, eps=1.0):
        return t * gain / np.sqrt(np.mean(t * t, -1, keepdims=True) + np.float32(eps))

    assert api.check(norm, op="rmsnorm", arrays="numpy", set={"rows": 2, "cols": 9}).ok


@pytest.mark.parametrize(
    "reference, example, expected",
    [
        (lambda a, b: a @ b, (X, np.ones((32, 9), "f4")), "a[a0, a1], b[a1, b1] -> y[a0, b1]"),
        (lambda x: x @ np.eye(32), X, "kept as in the example: x1 = 32"),
        (lambda x: x.reshape(len(x), -1, 8).max(-1), X, "y[x0, x1 / 8]\n  where x1 % 8 == 0"),
        (lambda x, w: np.add(*np.split(x, 2, 1)) * w, (X, W[:16]), "x[x0, 2 * w0], w[w0]"),
        (lambda x, ids: x[ids], (X, np.array([3, 1, 2, 0])), "ids: int64[ids0] -> y[ids0, x1]"),
        (lambda x, w: np.add(x, w, out=x), (X, W), "-> x[x0, x1]"),
    ],
)
def test_the_op_is_worked_out(api, reference, example, expected):
    found = str(
        api.check(reference, reference=reference, example=example, quick=True, dry_run=True)
    )
    assert expected in found, found


def test_sizes_beyond_the_examples_are_tried(api):
    def reference(x, w):
        return {"total": (x * w).sum(-1), "top": x.argmax(-1)}

    def only_one_tile(x, w):
        return (x * w)[:, :64].sum(-1), x.argmax(-1)

    shapes = {"x": "rows, cols", "w": "cols"}
    verdict = api.check(
        reference, only_one_tile, reference=reference, example=(X, W), shapes=shapes, quick=True
    )
    assert {result["kernel"] for result in verdict.failures} == {"only_one_tile()"}
    assert "only when cols >= 65" in str(verdict)


def test_bad_input_names_its_cause(api):
    lock = threading.Lock()

    def fails_later(x):
        return x if len(x) != 333 else {}["missing"]

    with pytest.raises(api.CannotSend, match="_thread.lock.*`lock`"):
        api.check(lambda x: lock and x, **ONE_CASE)
    with pytest.raises(api.WrongOutput, match=r"float64 \[1, 1\] for an output of float32"):
        api.check(lambda x: softmax(x).astype(float), **ONE_CASE)
    with pytest.raises(api.WrongOutput, match=r"\[1\] for an output of float32 \[1, 2\]"):
        api.check(lambda x: softmax(x)[:, 0], **ONE_CASE)
    with pytest.raises(api.ReferenceFailed, match="ZeroDivisionError"):
        api.check(softmax, reference=lambda x: 1 / 0, example=X)
    with pytest.raises(api.ReferenceFailed, match="signal 6"):
        api.check(softmax, reference=lambda x: os.abort(), example=X)
    with pytest.raises(api.ReferenceFailed, match="KeyError: 'missing'"):
        api.check(np.copy, reference=fails_later, example=X, set={"x0": 333, "x1": 2})
    with pytest.raises(api.UsageError, match="'rows', which is 6, where the example's has 32"):
        api.check(np.add, reference=np.add, example=(X, W), shapes=("rows, cols", "rows"))
    with pytest.raises(api.UsageError, match="unknown dtype 'f33'"):
        api.check(softmax, dtype="f33", **ONE_CASE)
    with pytest.raises(api.UsageError, match="did you mean '--quick'"):
        api.check(softmax, quik=True, **ONE_CASE)
    with pytest.raises(api.UsageError, match="say what the function computes"):
        api.check(softmax, reference=softmax)


def test_run_times_functions_beside_the_built_in_kernels(api):
    verdict = api.run(
        softmax, op="softmax", arrays="numpy", set={"rows": 4, "cols": [8, 16]}, cache="hot"
    )
    assert "rate against cols" in str(verdict) and "softmax() is right on these 2" in str(verdict)
    times = {result["kernel"]: result["median_ns"] for result in verdict.results}
    assert verdict.ok and times["softmax()"] > 0 and times["softmax/cpu"] > 0
