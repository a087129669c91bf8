"""`cv.main()`: a claim file as a script."""

import sys

from .claims import ClaimError


def main() -> None:
    """Check the calling script's claims, and exit as `covarify check` does, whose options apply.

    It does nothing when the file is imported.

    >>> import covarify as cv
    >>> if __name__ == "__main__":
    ...     cv.main()
    """
    caller = sys._getframe(1).f_globals
    if caller.get("__name__") != "__main__":
        return
    if "__file__" not in caller:
        raise ClaimError("cv.main() checks a script's file: here, call the claim for its verdict")
    from .symbolic import own_imports

    own_imports.prefer(sys.path[0 if sys.flags.safe_path else 1 :])
    from . import cli

    sys.exit(cli.main(["check", caller["__file__"], *sys.argv[1:]]))
