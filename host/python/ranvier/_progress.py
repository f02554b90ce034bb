"""Shows how far a long call has come."""

import sys
import time
from collections.abc import Callable
from typing import Self, TypeAlias

# None shows it on a terminal or in a notebook. A function is called with the share that is done.
ProgressChoice: TypeAlias = bool | Callable[[float], object] | None

QUIET_SECONDS = 0.5


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """The extension calls it ten times a second."""

    def __init__(self, activity: str, choice: ProgressChoice) -> None:
        self.activity = activity
        self.choice = choice
        self.begun = time.monotonic()
        self.width = 0

    def __call__(self, share: float, detail: str) -> None:
        if callable(self.choice):
            self.choice(share)
        elif self.choice or (self.choice is None and time.monotonic() > self.begun + QUIET_SECONDS and is_watched()):
            line = f"{self.activity}: {share:.1%} {detail}"
            self.width = max(self.width, len(line))
            print(f"\r{line:{self.width}}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if self.width > 0:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)
