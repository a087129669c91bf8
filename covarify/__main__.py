"""The start of the `covarify` command, and of `python -m covarify`."""

import gc
import os
import sys

from .symbolic import own_imports


def main() -> int:
    own_imports.prefer(sys.path[0 if sys.flags.safe_path else 1 :])
    import signal

    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:  # A library would turn Ctrl-C into an ImportError.
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    if sys.argv[1:2] == ["prove"]:
        _prepare_to_prove()
    from . import cli

    signal.signal(signal.SIGINT, handler)
    code = cli.main()
    gc.freeze()  # Or Python would search all that was loaded for cycles, on its way out.
    return code


def _prepare_to_prove() -> None:
    """A small claim's time is nearly all imports, so the two processes do theirs side by side."""
    gc.disable()
    from .symbolic.prover.process import WORKER
    from .symbolic.worker import ONE_THREAD

    WORKER.start()
    os.environ.update(ONE_THREAD)  # Or NumPy's idle threads spin on the worker's core.
    from .cli import prove  # noqa: F401
    from .numeric.crosscheck import check  # noqa: F401
    from .runner import run_claim  # noqa: F401
    from .symbolic.prover import prove as prover  # noqa: F401

    gc.freeze()
    gc.set_threshold(50_000)  # SymPy may be still to come.
    gc.enable()


if __name__ == "__main__":
    sys.exit(main())
