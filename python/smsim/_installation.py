"""Where the library, the command and the data are: in the wheel, or else in the checkout's build."""

from pathlib import Path

from smsim._errors import BadInput

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parent.parent


def find(in_wheel: str, in_checkout: str) -> Path:
    path = PACKAGE / "native" / in_wheel if (PACKAGE / "native").is_dir() else CHECKOUT / in_checkout
    if not path.exists():
        raise BadInput(str(path), "it has not been built", "Run `pip install .` or `make` in the checkout.")
    return path


def library_path() -> Path:
    return find("lib/libsmsim.so.1", "build/libsmsim.so.1")


def command_path() -> Path:
    return find("bin/smsim", "build/smsim")


def data_folder() -> Path:
    """The folder that holds smsim's kernels, traces, examples and docs."""
    return find("share/smsim", ".")
