"""One call of the library. It runs on a thread of its own, so that the caller's can take Ctrl-C and show output."""

from __future__ import annotations

import codecs
import os
import select
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from smsim import _library
from smsim._errors import BadInput, Error, RunFailed

LOOK_SECONDS = 0.05


@dataclass(frozen=True)
class Texts:
    """The library's report, and what the program printed."""

    text: str = ""
    json: str = ""
    csv: str = ""
    html: str = ""
    output: str = ""


def decoded(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def error_of(failure: _library.Failure) -> Error | None:
    kind = {_library.FAILED: RunFailed, _library.BAD_INPUT: BadInput}.get(failure.status)
    return kind(decoded(failure.place), decoded(failure.cause), decoded(failure.remedy)) if kind else None


class Session:
    def __init__(self, options: _library.Options, *, is_quiet: bool) -> None:
        self.options = options
        self.is_quiet = is_quiet
        self.must_stop = False
        self.has_returned = threading.Event()
        self.printed: list[str] = []
        self.decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self.texts: list[str] = []
        self.failure = _library.Failure()
        options.progress = _library.ProgressFunction(self.goes_on)

    def goes_on(self, _context: int | None, progress: Any) -> bool:
        if progress.contents.notice and not self.is_quiet:
            print(f"smsim: note: {decoded(progress.contents.notice)}", file=sys.stderr)
        return not self.must_stop

    def work(self, function: Callable[[_library.Report, _library.Failure], object]) -> None:
        report = _library.Report()
        try:
            function(report, self.failure)
            self.texts = [decoded(text) for text in (report.text, report.json, report.csv, report.html)]
        finally:
            _library.library().smsim_report_free(report)
            self.has_returned.set()
            os.close(self.options.program_output)

    def relay_output(self, pipe: int) -> None:
        """A process that the program leaves behind may keep the pipe open, so its end is not waited for."""
        while True:
            had_returned = self.has_returned.is_set()
            is_ready = select.select([pipe], [], [], 0 if had_returned else LOOK_SECONDS)[0]
            chunk = os.read(pipe, 1 << 16) if is_ready else b""
            if had_returned and not chunk:
                return
            self.printed.append(self.decoder.decode(chunk))
            if chunk and not self.is_quiet:
                print(self.printed[-1], end="", flush=True)

    def call(self, function: Callable[[_library.Report, _library.Failure], object]) -> tuple[Texts, Error | None]:
        pipe, self.options.program_output = os.pipe()
        threading.Thread(target=self.work, args=(function,), name="smsim", daemon=True).start()
        try:
            self.relay_output(pipe)
        except BaseException:
            self.must_stop = self.is_quiet = True
            self.relay_output(pipe)
            raise
        finally:
            os.close(pipe)
        text, json, csv, html = self.texts
        return Texts(text, json, csv, html, "".join(self.printed)), error_of(self.failure)
