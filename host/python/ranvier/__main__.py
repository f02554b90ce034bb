"""The `ranvier` command. It is the native one, and reads Parquet and Feather too."""

import os
import signal
import sys

from ranvier import _core


def main() -> int:
    # The command handles signals itself, and Python would hold them back.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _core.run_command([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
