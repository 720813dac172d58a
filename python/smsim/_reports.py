"""What the calls return: the command's text, its JSON as `data`, tables for pandas, and pages for a notebook."""

from __future__ import annotations

import html
import io
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from smsim._errors import BadInput
from smsim._session import Texts

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, Any]
PAGE_HEIGHT_PIXELS = 760
LAUNCH_COLUMNS = ("launch", "kernel", "range", "operator", "stand_in", "cycles", "time_us", "warp_instructions")


def frame(rows: Sequence[Row], first_columns: Sequence[str] = ()) -> DataFrame:
    """A nested field becomes columns such as `stalls.wait`. The first columns are there even without rows."""
    import pandas

    table = pandas.json_normalize(list(rows))
    return table.reindex(columns=[*first_columns, *(name for name in table.columns if name not in first_columns)])


def operator_in(ranges: str | None) -> str | None:
    """PyTorch's operators have a namespace, as in aten::mm."""
    innermost = (ranges or "").rpartition(" > ")[2]
    return innermost if "::" in innermost else None


class Report:
    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self.data: Any = json.loads(texts.json)
        """As the command's --json writes it."""

    @property
    def summary(self) -> str:
        """As the command prints it."""
        return self._texts.text

    def __repr__(self) -> str:
        return self.summary.rstrip()

    def _repr_html_(self) -> str:
        text = f"<pre>{html.escape(repr(self))}</pre>"
        if not self._texts.html:
            return text
        return (
            f'{text}<iframe title="smsim\'s report" sandbox="allow-scripts allow-downloads" '
            f'style="width:100%;height:{PAGE_HEIGHT_PIXELS}px;border:1px solid #8884" '
            f'srcdoc="{html.escape(self._texts.html)}"></iframe>'
        )


class ReportWithPage(Report):
    @property
    def output(self) -> str:
        """What the program printed, on standard output and standard error."""
        return self._texts.output

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """Writes the interactive page, which is one file."""
        if not self._texts.html:
            raise BadInput(os.fspath(path), "this run has no report", "Run it without report=False.")
        Path(path).write_text(self._texts.html, encoding="utf-8")


class Result(ReportWithPage):
    @property
    def cycles(self) -> int:
        """Those in which at least one kernel runs."""
        return int(self.data["total"]["cycles"])

    @property
    def time_us(self) -> float:
        return float(self.data["total"]["time_us"])

    @property
    def energy_j(self) -> float:
        return float(self.data["total"]["energy_j"])

    @property
    def power_w(self) -> float:
        return float(self.data["total"]["power_w"])

    @property
    def status(self) -> str:
        """ok, cut_short, deadlock or fault."""
        return str(self.data["status"])

    @property
    def exit_code(self) -> int | None:
        """The program's, or None if the input was not a program."""
        code: int | None = self.data.get("program_exit_code")
        return code

    @property
    def warnings(self) -> list[str]:
        return list(self.data["warnings"])

    @property
    def kernels(self) -> list[Row]:
        """The JSON of each launch, in order."""
        return list(self.data["kernels"])

    def __repr__(self) -> str:
        return "".join(f"warning: {warning}\n" for warning in self.warnings) + super().__repr__()

    def to_frame(self) -> DataFrame:
        """A row for each launch, with its stalls and metrics as columns."""
        rows = [
            {name: value for name, value in kernel.items() if name not in ("instructions", "lines")}
            | {"launch": number, "kernel": kernel["demangled_name"], "stand_in": kernel.get("stand_in", False)}
            | {"operator": operator_in(kernel.get("range"))}
            for number, kernel in enumerate(self.kernels, 1)
        ]
        return frame(rows, LAUNCH_COLUMNS)

    def ranking(self, by: str = "kernel") -> DataFrame:
        """Launches summed by "kernel", "operator", "range" or any other column, with the most time first."""
        launches = self.to_frame()
        if by not in launches.columns:
            raise BadInput("by", f"there is no column {by!r}", 'Try "kernel", "operator" or "range".')
        sums = launches.groupby(by, dropna=False).agg(
            launches=("cycles", "size"),
            cycles=("cycles", "sum"),
            time_us=("time_us", "sum"),
            stand_in=("stand_in", "any"),
        )
        sums.insert(3, "percent", 100 * sums["cycles"] / sums["cycles"].sum())
        return sums.sort_values("cycles", ascending=False)

    def lines(self) -> DataFrame:
        """A row for each source line of each launch."""
        return self._parts("lines", ("file", "line", "executed", "warp_cycles"))

    def instructions(self) -> DataFrame:
        """A row for each launch's five most stalled instructions, or for all with per_instruction=True."""
        return self._parts("instructions", ("pc", "text", "executed", "warp_cycles"))

    def _parts(self, field: str, columns: Sequence[str]) -> DataFrame:
        rows = [
            {"launch": number, "kernel": kernel["demangled_name"], **part}
            for number, kernel in enumerate(self.kernels, 1)
            for part in kernel.get(field, ())
        ]
        return frame(rows, ("launch", "kernel", *columns))


class Sweep(ReportWithPage):
    def to_frame(self) -> DataFrame:
        """The rows of the command's --csv: one for each point and launch."""
        import pandas

        return pandas.read_csv(io.StringIO(self._texts.csv))

    def means(self) -> DataFrame:
        """For a suite: a row for each combination of values, with the geometric means relative to the baseline."""
        return frame(self.data["designs"])


class Sharing(Report):
    def to_frame(self) -> DataFrame:
        """A row for each input."""
        rows = [{name: value for name, value in row.items() if name != "kernels"} for row in self.data["inputs"]]
        return frame(rows, ("input", "slowdown"))


class Explanation(Report):
    def to_frame(self) -> DataFrame:
        """A row for each kernel and improved resource, with the largest saving first within a kernel."""
        rows = [
            {"kernel": kernel["demangled_name"], "baseline_cycles": kernel["cycles"], **trial}
            for kernel in self.data["kernels"]
            for trial in kernel["ranking"]
        ]
        return frame(rows, ("kernel", "resource", "improvement", "saved_percent", "cycles", "baseline_cycles"))


class Occupancy(Report):
    @property
    def blocks_per_sm(self) -> int:
        return int(self.data["blocks_per_sm"])

    @property
    def percent(self) -> float:
        return float(self.data["occupancy_percent"])

    @property
    def limiter(self) -> str:
        return str(self.data["limiter"])

    def to_frame(self) -> DataFrame:
        return frame([self.data])


class Gpus(Report, Sequence[Row]):
    """A list of dictionaries."""

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        rows: list[Row] = self.data
        return rows[index]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.data)

    def __len__(self) -> int:
        return len(self.data)

    def to_frame(self) -> DataFrame:
        return frame(self.data).set_index("name")
