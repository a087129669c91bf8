"""The start of the `covarify` command, and of `python -m covarify`."""

import os
import sys

from .symbolic import own_imports


def main() -> int:
    own_imports.prefer(sys.path[0 if sys.flags.safe_path else 1 :])
    import signal

    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:  # A library would turn Ctrl-C into an ImportError.
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    from . import cli

    signal.signal(signal.SIGINT, handler)
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
