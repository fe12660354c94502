"""A seed gives the same inputs on every machine and in every version, and so the same outputs.

Stored runs can be replayed only while that holds. After a change that is meant to break it, run
this with TLBENCH_UPDATE_GOLDEN=1.
"""

import hashlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
from dumps import SMALL_CASES, dump_case

GOLDEN = Path(__file__).with_name("golden.json")
CASES = [
    *((op, "normal", None) for op in SMALL_CASES),
    *(("softmax", pattern, "f32") for pattern in ("shifted", "masked", "huge")),
    *(("rmsnorm", pattern, "bf16") for pattern in ("outliers", "tiny", "zeros")),
    *(("attention", pattern, "f16") for pattern in ("peaked", "shifted")),
    *(("matmul", pattern, "f64") for pattern in ("signed", "positive", "exact")),
]


def summarise(case):
    digest = hashlib.sha256()
    for name in sorted(case.inputs):
        digest.update(case.inputs[name].astype("<f8").tobytes())
    y = case.expected.ravel()
    picks = np.unique(np.linspace(0, y.size - 1, 4).astype(int))
    weighted_total = y @ np.arange(1, y.size + 1)  # changes with any element or its place
    outputs = [float(f"{value:.12g}") for value in (*y[picks], weighted_total)]
    return {"inputs": digest.hexdigest()[:16], "outputs": outputs}


def test_seed_gives_the_stored_tensors(tlbench):
    found = {
        " ".join(filter(None, (op, pattern, dtype))): summarise(
            dump_case(tlbench, op, pattern=pattern, dtype=dtype)
        )
        for op, pattern, dtype in CASES
    }
    if os.environ.get("TLBENCH_UPDATE_GOLDEN"):
        lines = (f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in found.items())
        GOLDEN.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    stored = json.loads(GOLDEN.read_text())
    assert found.keys() == stored.keys()
    for name, entry in found.items():
        assert entry["inputs"] == stored[name]["inputs"], name
        # exp and sin may differ in their last bit from one C library to the next.
        assert entry["outputs"] == pytest.approx(stored[name]["outputs"], rel=1e-9, abs=0), name
