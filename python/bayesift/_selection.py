"""The parameters `where` and `skip_rows`, for tables in memory."""

import warnings
from collections.abc import Sized
from typing import Any

from bayesift import _columns, _core
from bayesift._columns import Frame
from bayesift._core import DataError


class Selection:
    """Leaves rows out of the tables of one call, and counts them."""

    def __init__(self, settings: _core.Settings, skip_rows: int) -> None:
        self._settings, self._skip_rows = settings, skip_rows
        self._seen = self._kept = 0

    def apply(self, frame: Frame, y: Any, weights: Any) -> tuple[Frame, Any, Any]:
        """The next table, its labels and its weights, without those rows."""
        size, names = len(frame), _core.columns_of_conditions(self._settings)
        cells = [_columns.to_categories(frame[name]) for name in names]
        met = _core.meet_conditions(names, cells, self._settings) if names else [True] * size
        kept = [row for row in range(max(0, self._skip_rows - self._seen), size) if met[row]]
        self._seen += size
        self._kept += len(kept)
        return frame.take(kept), _take(y, kept, size), _take(weights, kept, size)

    def finish(self) -> None:
        if self._seen and not self._kept:
            raise DataError(f"where and skip_rows leave none of the {self._seen:,} rows.")
        if (left_out := self._seen - self._skip_rows - self._kept) > 0:
            note = f"where left out {left_out:,} rows and kept {self._kept:,}."
            warnings.warn(note, stacklevel=4)


def _take(column: Any, kept: list[int], size: int) -> Any:
    if column is None:
        return None
    column = column if isinstance(column, Sized) else list(column)
    if len(column) != size:
        raise DataError(f"there are {size} rows, but {len(column)} labels or weights.")
    return _columns.take(column, kept)
