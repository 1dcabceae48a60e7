"""The progress bar. The extension makes one when a call has run for a second."""

import sys
from typing import Any

from tqdm import tqdm


class Bar:
    """One line on standard error that follows the stages of a call, and is gone after it."""

    def __init__(self, wanted: bool | None) -> None:
        on_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._wanted = wanted or on_terminal or "ipykernel" in sys.modules
        self._bar: Any = None

    def show(self, stage: str, done: int, total: int) -> None:
        """A `total` of 0 is unknown."""
        if not self._wanted:
            return
        if self._bar is None:
            self._bar = tqdm(desc=stage, leave=False, bar_format="{desc}", mininterval=0)
        self._bar.desc, self._bar.n, self._bar.total = stage, done, total or None
        self._bar.bar_format = "{l_bar}{bar}| {elapsed}" if total else "{desc}: {elapsed}"
        self._bar.refresh()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
