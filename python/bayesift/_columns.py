"""Columns and tables of NumPy, pandas, Polars and Arrow, told apart without importing them."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bayesift._core import DataError, UsageError

_ARROW_STRINGS = {"string", "large_string", "string_view"}


def to_list(column: Any) -> Any:
    """A list or tuple of Python's own values."""
    if isinstance(column, list | tuple):
        return column
    if isinstance(column, np.ndarray) and column.dtype.kind in "mM":
        return list(column)  # tolist() would turn nanoseconds into integers.
    for method in ("tolist", "to_pylist", "to_list"):
        if hasattr(column, method):
            return getattr(column, method)()
    return list(column)


def are_equal(column: Any, other: Any) -> bool:
    return to_categories(column) == to_categories(other)


def to_strings(column: Any) -> Any:
    """`column` as the extension takes strings: Arrow's as they are, anything else as a list."""
    array = getattr(column, "array", None)
    if getattr(getattr(array, "dtype", None), "storage", None) == "pyarrow":
        column = array.__arrow_array__()  # type: ignore[union-attr]
    if hasattr(column, "to_pylist"):
        is_arrow = str(column.type) in _ARROW_STRINGS
    elif hasattr(column, "dtype"):
        is_arrow = str(column.dtype) == "String"
    else:
        is_arrow = hasattr(column, "__arrow_c_array__") or hasattr(column, "__arrow_c_stream__")
    return column if is_arrow else to_list(column)


def holds_tokens(texts: Any) -> bool:
    """For what `to_strings` returns."""
    first = texts[0] if isinstance(texts, list | tuple) and texts else None
    return isinstance(first, list | tuple | np.ndarray)


def is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or value != value


def to_text(value: Any) -> str | None:
    """A label or category as a file would have it. 1.0 is "1": a gap turns integers to floats."""
    if is_missing(value):
        return None
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value)


def to_categories(column: Any) -> list[str]:
    values = to_list(column)
    texts = {value: to_text(value) or "" for value in set(values)}
    return [texts[value] for value in values]


def to_numbers(column: Any, name: str, first_row: int) -> NDArray[np.float64]:
    try:
        return np.asarray(column, np.float64)
    except (TypeError, ValueError):
        pass
    numbers = np.full(len(column), np.nan)
    for row, value in enumerate(to_list(column)):
        try:
            numbers[row] = np.nan if is_missing(value) or value == "" else value
        except (TypeError, ValueError):
            raise DataError(f'row {first_row + row}: {value!r} in "{name}" is no number.') from None
    return numbers


@dataclass
class Frame:
    """A table. A column without a name is called by its number, as in a file: "column1"."""

    names: list[str]
    column_at: Callable[[int], Any]

    @staticmethod
    def of(table: Any) -> "Frame | None":
        """None if `table` is not one."""
        if isinstance(table, Mapping):
            return Frame([str(name) for name in table], list(table.values()).__getitem__)
        if hasattr(table, "column_names"):
            return Frame(table.column_names, lambda index: table[table.column_names[index]])
        if hasattr(table, "to_series") and hasattr(table, "columns"):
            return Frame(table.columns, table.to_series)
        if hasattr(table, "iloc") and table.ndim == 2:
            return Frame([str(name) for name in table.columns], lambda index: table.iloc[:, index])
        if isinstance(table, np.ndarray) and table.ndim == 2:
            names = [f"column{index + 1}" for index in range(table.shape[1])]
            return Frame(names, lambda index: table[:, index])
        return None

    def __len__(self) -> int:
        return len(self.column_at(0)) if self.names else 0

    def __getitem__(self, name: str) -> Any:
        return self.column_at(self.names.index(self.find(name)))

    def find(self, name: str) -> str:
        """The column with this name, in any letter case, or with this number from 1."""
        if name in self.names:
            return name
        for number, candidate in enumerate(self.names, 1):
            if name.casefold() in (candidate.casefold(), str(number)):
                return candidate
        raise UsageError(f'there is no column "{name}". The columns are {self.names}.')

    def role_of(self, name: str) -> Literal["text", "numeric", "category"]:
        """What the column's type suggests."""
        column = self[name]
        declared = str(getattr(column, "dtype", getattr(column, "type", ""))).lower()
        if declared.startswith(("categor", "enum", "dictionary")):
            return "category"
        values = to_list(column[:1000] if not hasattr(column, "iloc") else column.iloc[:1000])
        first = next((v for v in values if holds_tokens([v]) or not is_missing(v)), None)
        if isinstance(first, str) or holds_tokens([first]):
            return "text"
        if first is None:
            return "text" if "str" in declared else "numeric"
        return "numeric" if isinstance(first, Real) and not isinstance(first, bool) else "category"

    def sample_as_csv(self, rows: int = 1000) -> str:
        """A header, and about so many rows from all through the table."""
        step = max(1, len(self) // rows)
        columns = (to_list(self.column_at(index)[::step]) for index in range(len(self.names)))
        out = io.StringIO()
        writer = csv.writer(out)
        writer.writerow(self.names)
        writer.writerows(zip(*([_cell(value) for value in each] for each in columns), strict=True))
        return out.getvalue()


def _cell(value: Any) -> str | None:
    return " ".join(map(str, value)) if holds_tokens([value]) else to_text(value)


def as_table(rows: Sequence[Any]) -> Any:
    """A list of records as columns."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}
