"""Text for people: results, notes and progress."""

import json
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

# Controls other than tab and newline, and the marks that reverse the direction of text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_REDRAW_SECONDS = 0.1


def harmless(text: str) -> str:
    """Text that cannot drive a terminal. The escapes are JSON's, so JSON keeps its meaning."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def say(*paragraphs: str) -> None:
    """Print results, with a blank line between those that are not empty."""
    print(harmless("\n\n".join(filter(None, paragraphs))), flush=True)


def say_json(report: Any) -> None:
    """Print results as JSON."""
    from c45fast.export.plain import strict_json  # it imports NumPy, which help does without

    say(strict_json(json.dumps(report, indent=2)))


def note(text: str) -> None:
    """Print a remark on standard error."""
    print(harmless(text), file=sys.stderr, flush=True)


class _StatusLine:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stage, self._drawn_at, self._length, self._closed = "", 0.0, 0, False

    def update(self, stage: str, fraction: float) -> None:
        if stage != self._stage or monotonic() - self._drawn_at >= _REDRAW_SECONDS:
            with self._lock:
                self._stage, self._drawn_at = stage, monotonic()
                bar = f" [{'#' * round(20 * fraction):20}] {fraction:.0%}" if fraction else "..."
                self._draw(stage.capitalize() + bar)

    def close(self) -> None:
        with self._lock:
            self._draw("")
            self._closed = True  # an interrupted fit's threads may still report

    def _draw(self, text: str) -> None:
        if not self._closed:
            print(f"\r{text:{self._length}}\r", end="", file=sys.stderr, flush=True)
            self._length = len(text)


@contextmanager
def progress(wanted: bool = True) -> Iterator[Callable[[str, float], None]]:
    """A function that shows a stage and how much of it is done, if there is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda stage, fraction: None
        return
    line = _StatusLine()
    try:
        yield line.update
    finally:
        line.close()
