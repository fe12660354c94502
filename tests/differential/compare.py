"""Runs every valid spelling on a card and on the simulator, and prints where they disagree."""

import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import catalogue
import verdicts
from jobs import Answer, Job, Outcome, run


def run_in_parts(runner: Path, backend: str, jobs: list[Job]) -> list[Answer]:
    """Most of a card's time goes into its driver's compiler."""
    parts = min(os.cpu_count() or 1, 8)
    with ThreadPoolExecutor(parts) as pool:
        answers = list(pool.map(lambda i: run(runner, backend, jobs[i::parts]), range(parts)))
    return [answers[i % parts][i // parts] for i in range(len(jobs))]


def difference(job: Job, card: Answer, sim: Answer) -> str:
    if card.outcome != Outcome.RAN or sim.outcome != Outcome.RAN:
        said = [a.data.decode() if a.outcome else "it ran" for a in (card, sim)]
        return f"card: {said[0]}; sim: {said[1]}"
    places = verdicts.wrong_places(job, card.data, sim.data)
    expected, got, at = verdicts.settled(job, card.data), verdicts.settled(job, sim.data), places[0]
    thread = at // (2 if job.result_type.endswith("x2") else 1)
    operands = " ".join(f"{column[thread % len(column)]:#x}" for column in job.operands)
    return f"{len(places)} differ; result {at} ({operands}) is {got[at]:#x}, not {expected[at]:#x}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", type=Path, default=Path("build/tests/differential/runner"))
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", default="", metavar="REGEX", help="the jobs with such a name")
    choice.add_argument("--record", type=Path, metavar="FILE", help="keep what the card gave")
    args = parser.parse_args()
    chosen = [job for name, job in catalogue.candidates().items() if re.search(args.only, name)]
    jobs = catalogue.accepted_by_ptxas(chosen)
    cards, sims = (run_in_parts(args.runner.resolve(), name, jobs) for name in ("cuda", "sim"))
    records, lacking, wrong = {}, 0, 0
    for job, card, sim in zip(jobs, cards, sims, strict=True):
        records[job.name] = verdicts.record_of(job, card)
        if sim.outcome == Outcome.LACKING:
            lacking += 1
        elif not verdicts.agrees(job, records[job.name], sim):
            wrong += 1
            print(f"{job.name}: {difference(job, card, sim)}")
    if args.record:
        verdicts.save(args.record, records)
    print(f"{len(jobs) - lacking - wrong} agree, {wrong} disagree, and sim lacks {lacking}")
    return 1 if wrong or not jobs else 0


if __name__ == "__main__":
    sys.exit(main())
