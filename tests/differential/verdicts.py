"""Whether an answer agrees with the card's, and the recording that stands in for a card."""

import base64
import json
import lzma
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jobs import Answer, Job, Outcome, fingerprint
from operands import REALS, bits_of, element_of, numbers

RECORDING = Path(__file__).with_name("h100.json.xz")


class Record(NamedTuple):
    job: str  # its fingerprint
    outcome: int
    results: str  # their fingerprint if they are exact, and else all of them in base 64


def settled(job: Job, data: bytes) -> np.ndarray:
    """The results as bits, with one pattern for every NaN, and 0 for what is unspecified."""
    kind = element_of(job.result_type)
    size = np.dtype(REALS[kind]).itemsize if kind in REALS else bits_of(kind) // 8
    bits = np.frombuffer(data, f"u{size}").copy()
    if kind in REALS:
        bits[np.isnan(numbers(bits, kind))] = 256**size - 1
    if job.unspecified is not None:
        bits[job.unspecified] = 0
    return bits


def wrong_places(job: Job, card: bytes, other: bytes) -> np.ndarray:
    expected, got = settled(job, card), settled(job, other)
    differs = expected != got
    if job.error:
        expected, got = numbers(expected, job.result_type), numbers(got, job.result_type)
        with np.errstate(invalid="ignore"):
            differs &= ~(np.isfinite(expected) & (abs(got - expected) <= job.error(expected)))
    return np.flatnonzero(differs)


def record_of(job: Job, answer: Answer) -> Record:
    results = ""
    if answer.outcome == Outcome.RAN:
        data = settled(job, answer.data).tobytes()
        results = base64.b64encode(data).decode() if job.error else fingerprint(data)
    return Record(fingerprint(job.encoded()), answer.outcome, results)


def agrees(job: Job, card: Record, answer: Answer) -> bool:
    if job.error and card.outcome == answer.outcome == Outcome.RAN:
        return not len(wrong_places(job, base64.b64decode(card.results), answer.data))
    return record_of(job, answer) == card


def save(path: Path, records: dict[str, Record]) -> None:
    path.write_bytes(lzma.compress(json.dumps(records, indent=0).encode()))


def load() -> dict[str, Record]:
    rows = json.loads(lzma.decompress(RECORDING.read_bytes()))
    return {name: Record(*row) for name, row in rows.items()}
