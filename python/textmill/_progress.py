"""A line of progress on standard error, for calls that take more than a second."""

import sys
import time

_WIDTH = 70
_setting: bool | None = None
_shown_at: float | None = None


def show_progress(show: bool | None) -> None:
    """Turn progress on or off. With None, the default, it shows in terminals and notebooks."""
    global _setting
    _setting = show


def show(progress: str) -> None:
    global _shown_at
    is_watched = sys.stderr is not None and ("ipykernel" in sys.modules or sys.stderr.isatty())
    is_due = _shown_at is None or time.monotonic() - _shown_at > 0.2
    if is_due and (is_watched if _setting is None else _setting):
        _shown_at = time.monotonic()
        line = f"textmill: {progress}"
        print(f"\r{line:{_WIDTH}}", end="", file=sys.stderr, flush=True)


def clear() -> None:
    global _shown_at
    if _shown_at is not None:
        _shown_at = None
        print(f"\r{'':{_WIDTH}}\r", end="", file=sys.stderr, flush=True)
