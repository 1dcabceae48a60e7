"""Columns and tables of NumPy, pandas, Polars and Arrow, told apart without importing them."""

import csv
import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bayesift import _core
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
    """A label or category in the library's spelling: 1.0 is "1", and True is "true"."""
    if isinstance(value, str):
        return str(value)
    return None if is_missing(value) else _core.spelled(str(value))


def to_cell(value: Any) -> str | None:
    """As `to_text`, and JSON for a list or a dictionary."""
    return (
        json.dumps(_plain(value), ensure_ascii=False, default=str)
        if is_nested(value)
        else to_text(value)
    )


def is_nested(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset | Mapping | np.ndarray)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {to_text(key): _plain(each) for key, each in value.items()}
    if is_nested(value):
        return [_plain(each) for each in value]
    return value.item() if isinstance(value, np.generic) else value


def to_categories(column: Any) -> list[str]:
    values = to_list(column)
    try:
        texts = {value: _core.spelled(to_text(value) or "") for value in set(values)}
    except TypeError:
        return [to_cell(value) or "" for value in values]
    return [texts[value] for value in values]


def to_numbers(column: Any, name: str, first_row: int) -> NDArray[np.float64]:
    try:
        return np.asarray(column, np.float64)
    except (TypeError, ValueError):
        pass
    numbers = np.full(len(column), np.nan)
    for row, value in enumerate(to_list(column)):
        try:
            if isinstance(value, str):
                numbers[row] = _core.number_in(value, name)
            elif not is_missing(value):
                numbers[row] = value
        except (TypeError, ValueError):
            raise DataError(f'row {first_row + row}: {value!r} in "{name}" is no number.') from None
    return numbers


@dataclass
class Frame:
    """A table. A column without a name is called by its number, as in a file: "column1"."""

    names: list[str]
    column_at: Callable[[int], Any]
    # The columns that hold pandas' index, which are used only if they are asked for by name.
    index: dict[str, Any] = field(default_factory=dict)
    _found: dict[str, list[Any] | None] = field(default_factory=dict)

    @staticmethod
    def of(table: Any) -> "Frame | None":
        """None if `table` is not one."""
        if isinstance(table, Frame):
            return table
        if isinstance(table, Mapping):
            return Frame([str(name) for name in table], list(table.values()).__getitem__)
        if hasattr(table, "column_names"):
            return Frame._of_arrow(table)
        if hasattr(table, "to_series") and hasattr(table, "columns"):
            return Frame(table.columns, table.to_series)
        if hasattr(table, "iloc") and table.ndim == 2:
            return Frame([str(name) for name in table.columns], lambda index: table.iloc[:, index])
        if isinstance(table, np.ndarray) and table.ndim == 2:
            names = [f"column{index + 1}" for index in range(table.shape[1])]
            return Frame(names, lambda index: table[:, index])
        return None

    @staticmethod
    def _of_arrow(table: Any) -> "Frame":
        """Or of anything else with `column_names`, as Hugging Face's data sets have."""
        pandas = getattr(getattr(table, "schema", None), "pandas_metadata", None) or {}
        index = {
            name: table[name]
            for name in pandas.get("index_columns", [])
            if name in table.column_names
            and (name.startswith("__") or "string" not in str(table[name].type))
        }
        names = [name for name in table.column_names if name not in index]
        return Frame(names, lambda place: table[names[place]], index)

    def __len__(self) -> int:
        return len(self.column_at(0)) if self.names else 0

    def __contains__(self, name: str) -> bool:
        return name in self.names or self._nested(name) is not None

    def __getitem__(self, name: str) -> Any:
        name = self.find(name)
        if self.names.count(name) > 1:
            raise UsageError(f'several columns are called "{name}". Give each a name of its own.')
        if name in self.names:
            return self.column_at(self.names.index(name))
        return self.index[name] if name in self.index else self._nested(name)

    def find(self, name: str) -> str:
        """The column with this name, in any letter case, or with this number from 1."""
        if name in self.names or name in self.index:
            return name
        for number, candidate in enumerate(self.names, 1):
            if name.casefold() in (candidate.casefold(), str(number)):
                return candidate
        if name in self:
            return name
        raise UsageError(f'there is no column "{name}". The columns are {self.names}.')

    def _nested(self, name: str) -> list[Any] | None:
        """The values that a name such as "data.text" finds inside a column."""
        if name not in self._found:
            self._found[name] = None
            for parent in (each for each in self.names if name.startswith(f"{each}.")):
                cells = (to_cell(value) or "" for value in to_list(self[parent]))
                found = [_core.nested_json(cell, name[len(parent) + 1 :]) for cell in cells]
                if any(found):
                    self._found[name] = [each and json.loads(each) for each in found]
        return self._found[name]

    def take(self, rows: Sequence[int]) -> "Frame":
        index = {name: take(column, rows) for name, column in self.index.items()}
        return Frame(self.names, cache(lambda place: take(self.column_at(place), rows)), index)

    def role_of(self, name: str) -> Literal["text", "numeric", "category", "vector"]:
        """What the column's type suggests."""
        column = self[name]
        declared = str(getattr(column, "dtype", getattr(column, "type", ""))).lower()
        if declared.startswith(("categor", "enum", "dictionary")):
            return "category"
        values = to_list(column[:1000] if not hasattr(column, "iloc") else column.iloc[:1000])
        first: Any = next((v for v in values if holds_tokens([v]) or not is_missing(v)), None)
        if holds_tokens([first]) and isinstance(next(iter(first), ""), float | np.floating):
            return "vector"
        if isinstance(first, str) or holds_tokens([first]):
            return "text"
        if first is None:
            return "text" if "str" in declared else "numeric"
        is_number = isinstance(first, Real | Decimal) and not isinstance(first, bool)
        return "numeric" if is_number else "category"

    def sample_as_csv(self, asked: Sequence[str] = (), vectors: str = "", rows: int = 1000) -> str:
        """A header, the first few rows, and about so many from all through the table.

        The column `vectors` gets a short vector in each cell.
        """
        step = max(1, len(self) // rows)
        whole = [
            *map(self.column_at, range(len(self.names))),
            *(self.index[name] for name in asked),
        ]
        if vectors in self.names:
            whole[self.names.index(vectors)] = ["[0]"] * len(self)
        columns = ([*to_list(column[:3]), *to_list(column[3::step])] for column in whole)
        out = io.StringIO()
        writer = csv.writer(out)
        writer.writerow([*self.names, *asked])
        writer.writerows(zip(*(map(to_cell, column) for column in columns), strict=True))
        return out.getvalue()


def take(column: Any, rows: Sequence[int]) -> Any:
    """Of the column's own kind where it has a type, which says what the column is for."""
    if hasattr(column, "iloc"):
        return column.iloc[rows]
    if isinstance(column, np.ndarray) or hasattr(column, "gather"):
        return column[rows]
    if hasattr(column, "to_pylist"):
        return column.take(np.array(rows, np.int64))
    values = to_list(column)
    return [values[row] for row in rows]


def as_table(rows: Sequence[Any]) -> Any:
    """A list of records as columns."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}
