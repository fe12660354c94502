"""A kernel with its data, and how runner.c runs many of them."""

import enum
import hashlib
import os
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

PREAMBLE = ".version 8.7\n.target sm_90a\n.address_size 64\n"


class Outcome(enum.IntEnum):
    RAN = 0
    LACKING = 1
    REFUSED = 2
    FAULT = 3


class Answer(NamedTuple):
    outcome: Outcome
    data: bytes  # the result, or a message


class TensorMap(NamedTuple):
    element: str = ""
    offset: int = 0
    swizzle: int = 0
    fills_nan: bool = False
    dims: Sequence[int] = ()
    strides: Sequence[int] = ()
    box: Sequence[int] = ()
    steps: Sequence[int] = ()


@dataclass
class Job:
    """`body` finds the buffer at %data. Its first `result_bytes` are numbers of `result_type`."""

    name: str
    body: str
    data: Sequence[bytes]
    result_bytes: int
    result_type: str
    threads: int
    groups: int = 1
    tensor_map: TensorMap = TensorMap()
    attributes: str = ""
    operands: Sequence[np.ndarray] = ()
    # How far each result may be from the card's, which it is given; None where PTX is exact.
    error: Callable[[np.ndarray], np.ndarray] | None = None
    # Which results PTX leaves open.
    unspecified: np.ndarray | None = None

    def entry(self, name: str = "job") -> str:
        map_parameter = ", .param .align 64 .b8 map[128]" if self.tensor_map.dims else ""
        return (
            f".visible .entry {name}(.param .u64 data{map_parameter}) {self.attributes}\n"
            "{\n.reg .b64 %data;\nld.param.u64 %data, [data];\ncvta.to.global.u64 %data, %data;\n"
            f"{self.body}\nret;\n}}\n"
        )

    def encoded(self) -> bytes:
        ptx, data, m = (PREAMBLE + self.entry()).encode(), b"".join(self.data), self.tensor_map
        words = [len(ptx), len(data), self.result_bytes, self.groups, self.threads]
        words += [len(m.dims), m.offset, m.swizzle, m.fills_nan]
        for sizes in (m.dims, m.strides, m.box, m.steps):
            words += [*sizes, 0, 0, 0, 0, 0][:5]
        return struct.pack("29I16s", *words, m.element.encode()) + ptx + data


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def spell(pattern: str) -> Iterator[str]:
    """Each choice among words that `|` separates, joined by dots. An empty word is left out."""
    for words in product(*(part.split("|") for part in pattern.split())):
        yield ".".join(filter(None, words))


def start(runner: Path, backend: str, given: bytes) -> subprocess.CompletedProcess[bytes]:
    """ptxas has accepted these kernels, and would take minutes to do so again for the simulator."""
    with tempfile.TemporaryDirectory() as toolkit:
        Path(toolkit, "bin").mkdir()
        Path(toolkit, "bin/ptxas").symlink_to(shutil.which("true"))
        env = os.environ | {"CUDA_HOME": toolkit}
        return subprocess.run(
            [runner, backend], input=given, capture_output=True, env=env, timeout=300
        )


def run(runner: Path, backend: str, jobs: Sequence[Job]) -> list[Answer]:
    """Starts the runner again after each job that ends it."""
    answers: list[Answer] = []
    while len(answers) < len(jobs):
        given = b"".join(job.encoded() for job in jobs[len(answers) :][:500])
        done = start(runner, backend, given)
        at = 0
        while at < len(done.stdout):
            outcome, length = struct.unpack_from("2I", done.stdout, at)
            at += 8 + length
            answers.append(Answer(Outcome(outcome), done.stdout[at - length : at]))
        if not at or (done.returncode and answers[-1].outcome != Outcome.FAULT):
            name = jobs[min(len(answers), len(jobs) - 1)].name
            raise RuntimeError(f"{name}: the runner ended with {done.returncode}: {done.stderr!r}")
    return answers
