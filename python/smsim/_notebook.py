"""%%smsim, which compiles and runs a cell of CUDA, or runs a cell of Python."""

from __future__ import annotations

import argparse
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

from smsim._calls import run
from smsim._errors import BadInput, Error, RunFailed
from smsim._reports import Result

MAGIC = "%%smsim"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(MAGIC, message, self.format_usage().strip())


def parser() -> Parser:
    made = Parser(prog=MAGIC, add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS)
    for name in ("--gpu", "--kernel", "--launch", "--cache", "--name"):
        made.add_argument(name)
    for name in ("--first", "--stop-after", "--max-cycles", "--threads"):
        made.add_argument(name, type=int, metavar="N")
    for name in ("--sample", "--timing-only", "--serial", "--per-instruction", "--allow-out-of-bounds", "--python"):
        made.add_argument(name, action="store_true")
    made.add_argument("--check", action="store_true")
    made.add_argument("--no-report", dest="report", action="store_false")
    made.add_argument("--set", action="append", metavar="KEY=VALUE")
    made.add_argument("--plugin", dest="plugins", action="append", metavar="FILE")
    return made


def parse(line: str) -> tuple[dict[str, Any], list[str]]:
    """Returns the options, and the program's arguments, which follow `--`."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise BadInput(MAGIC, str(error).lower(), "Close the quotation.") from None
    end = words.index("--") if "--" in words else len(words)
    options = vars(parser().parse_args(words[:end]))
    settings = [setting.partition("=") for setting in options.get("set", [])]
    return options | {"set": {key: value for key, _, value in settings}}, words[end + 1 :]


def run_cell(line: str, cell: str, variables: dict[str, Any]) -> Result:
    options, arguments = parse(line)
    name, is_python = options.pop("name", None), options.pop("python", False)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "cell.py" if is_python else "cell.cu")
        # The magic takes the cell's first line.
        source.write_text("\n" + cell, encoding="utf-8")
        result = run([source, *arguments], **options)
    if name:
        variables[name] = result
    return result


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext smsim`."""

    def smsim(line: str, cell: str) -> Result:
        """Runs the cell on a simulated GPU: %%smsim --gpu h100 [--name VARIABLE] [--python] [-- ARGUMENTS]"""
        from IPython.core.error import UsageError
        from IPython.display import display

        try:
            return run_cell(line, cell, shell.user_ns)
        except Error as error:
            if isinstance(error, RunFailed) and error.result:
                display(error.result)
            # IPython shows this kind without a traceback, which would point into smsim and not into the cell.
            raise UsageError(str(error)) from None

    shell.register_magic_function(smsim, "cell")


def register_in_running_shell() -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell:
        load_ipython_extension(shell)
