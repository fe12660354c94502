"""What each format version stored opens whole.

tests/stored has a database and a JSON of each: a timed run with a pass, a failure and a skip.
"""

import json
import shutil

import pytest
from conftest import ROOT

VERSIONS = [int(path.name[:4]) for path in sorted(ROOT.glob("results/*.sql"))]
IDS = {"id", "run_id"}


def holds(new, old, ignored=frozenset()):
    if isinstance(old, dict):
        return all(key in ignored or holds(new[key], old[key], ignored) for key in old)
    if isinstance(old, list):
        pairs = zip(new, old, strict=True)
        return len(new) == len(old) and all(holds(a, b, ignored) for a, b in pairs)
    return new == (pytest.approx(old) if isinstance(old, float) else old)


def all_rows(tlbench, columns):
    return {table: tlbench.sql(f"SELECT {names} FROM {table}") for table, names in columns.items()}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_run_opens_whole(tlbench, version):
    stem = ROOT / f"tests/stored/format-{version}"
    database = shutil.copy(stem.with_suffix(".db"), tlbench.folder / "tlbench.db")
    receipt = str(stem.with_suffix(".json"))
    stored = json.loads(stem.with_suffix(".json").read_text())
    assert {r["status"] for r in stored["results"]} == {"pass", "fail", "skip"}
    assert tlbench.sql("PRAGMA user_version") == [(version,)]

    for source in ("1", receipt):
        assert holds(tlbench("report", source, "--format", "json", code=0).json, stored)
        for kind in ("table", "csv", "markdown", "junit", "html"):
            assert "wrong.cl" in tlbench("report", source, "--format", kind, code=0).out
    assert "base" in tlbench("list", "runs", code=0).out
    tlbench("report", "--history", code=0)
    tlbench("compare", "1", receipt, code=0)
    for i, source in enumerate([database, receipt]):
        merged = tlbench("merge", source, "--db", f"{i}.db", "--format", "json", code=1)
        assert holds(merged.json, stored, IDS)
    assert database.read_bytes() == stem.with_suffix(".db").read_bytes(), "reading changes nothing"

    tables = "SELECT m.name, group_concat(c.name) FROM sqlite_master m, pragma_table_info(m.name) c"
    columns = dict(tlbench.sql(tables + " WHERE m.type IN ('table', 'view') GROUP BY m.name"))
    before = all_rows(tlbench, columns)
    tlbench("run", "--op", "mul", "--backend", "cpu", code=0)
    assert tlbench.sql("PRAGMA user_version") == [(VERSIONS[-1],)]
    after = all_rows(tlbench, columns)
    assert all(set(before[table]) <= set(after[table]) for table in columns)
    assert holds(tlbench("report", "1", "--format", "json", code=0).json, stored)


def test_what_an_older_note_missed_is_known_from_its_words(tlbench):
    receipt = json.loads((ROOT / "tests/stored/format-3.json").read_text())
    (note,) = receipt["run"]["notes"]
    assert note.pop("missed") == "subject"
    tlbench.write("old.json", json.dumps(receipt))
    shutil.copy(ROOT / "tests/stored/format-2.db", tlbench.folder / "tlbench.db")
    connection = tlbench.connect()
    add = "INSERT INTO notes (run_id, kind, device, text) VALUES (1, 'problem', 'cpu', ?)"
    connection.execute(add, (note["text"],))
    connection.commit()
    connection.close()
    for source in ("old.json", "1"):
        notes = tlbench("report", source, "--format", "json", code=0).json["run"]["notes"]
        assert [note["missed"] for note in notes] == ["subject"]
    tlbench("run", "--op", "mul", "--backend", "cpu", "--no-time", code=0)
    assert tlbench.sql("SELECT missed FROM notes WHERE run_id = 1") == [("subject",)]
