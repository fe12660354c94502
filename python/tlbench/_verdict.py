"""What `check` and `run` return."""

import html
import importlib
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._errors import UsageError
from ._program import run_briefly

NOT_FAILED = ("pass", "skip")


@dataclass(repr=False)
class Verdict:
    """The outcome of one command. Printing it gives the program's report."""

    exit_code: int
    #: The whole run, as `--format json` gives it.
    json: dict[str, Any]
    text: str

    @property
    def ok(self) -> bool:
        """Whether something passed, nothing failed, and all that was named has run."""
        return self.exit_code == 0

    @property
    def results(self) -> list[dict[str, Any]]:
        """One for each case, kernel and device, as in the JSON."""
        return list(self.json.get("results", []))

    @property
    def failures(self) -> list[dict[str, Any]]:
        return [result for result in self.results if result["status"] not in NOT_FAILED]

    def report(self, format: str = "table") -> str:
        """The run as `table`, `json`, `csv`, `markdown`, `junit` or `html`."""
        with tempfile.TemporaryDirectory(prefix="tlbench-") as folder:
            receipt = Path(folder, "run.json")
            receipt.write_text(json.dumps(self.json))
            ended = run_briefly(["report", str(receipt), "--format", format])
        if ended.code:
            raise UsageError(ended.errors.strip())
        return ended.output

    def to_dataframe(self) -> Any:
        """A pandas frame with a row for each result, and a column for each size and option too."""
        rows = [result["params"] | result for result in self.results]
        return importlib.import_module("pandas").DataFrame(rows)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        colour = "#2da44e" if self.ok else "#cf222e"
        style = f"border-left: 4px solid {colour}; padding-left: 1em; overflow-x: auto"
        return f'<pre style="{style}; white-space: pre">{html.escape(self.text)}</pre>'
