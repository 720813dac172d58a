from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from smsim._reports import Result, Sweep


class Error(Exception):
    """Says where the trouble is, what it is, and what to do about it."""

    def __init__(self, place: str, cause: str, remedy: str) -> None:
        super().__init__(place, cause, remedy)
        self.place, self.cause, self.remedy = place, cause, remedy

    def __str__(self) -> str:
        return f"{self.place}{': ' if self.place else ''}{self.cause}\n{self.remedy}"


class BadInput(Error, ValueError):
    """Nothing was simulated: a file, a GPU or an option is wrong."""


class RunFailed(Error):
    """A kernel faulted or deadlocked, the run was cut short, or the program failed."""

    result: Result | Sweep | None = None
    """What there is so far."""
