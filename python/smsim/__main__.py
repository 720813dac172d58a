"""The smsim command, as the wheel installs it."""

import os
import signal
import sys

from smsim._installation import command_path


def main() -> None:
    # Python ignores these, and the command and the programs that it runs would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command_path(), ["smsim", *sys.argv[1:]])


if __name__ == "__main__":
    main()
