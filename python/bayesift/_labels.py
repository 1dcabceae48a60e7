"""Python's labels as the library's, which are strings, and back."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesift import _core
from bayesift._columns import Frame, to_cell, to_list, to_strings, to_text
from bayesift._core import DataError, Rows

_STRINGS = (str, np.str_)

# Gives some different cells to the library, and returns the labels that it reads in each.
ReadCells = Callable[[list[str], Any], list[str]]


@dataclass
class Labels:
    """What is needed to give labels back as they came."""

    # Saved in the model: "" for strings, a NumPy type, "indicator" for the columns of a matrix of
    # 0 and 1, or "object". None until labels are seen.
    type: str | None = None
    # Between the labels of a row, if it may have several.
    separator: str | None = None
    # By its text, each label that is an object or has spaces around it. A file has only the text.
    objects: dict[str, Any] = field(default_factory=dict)
    # Classes that count among `classes_` though no row may have them.
    declared: list[str] = field(default_factory=list)

    def attach(self, y: Any, rows: Rows, read: ReadCells | None) -> None:
        """Labels `rows` with `y`, and learns its type. Without `read`, strings are final."""
        cells, are_final = self._encode(y)
        rows.set_labels(cells, may_be_empty=self.separator is not None)
        if read and not are_final and self.type != "object":
            given = sorted(rows.distinct_labels())
            if (labels := read(given, cells)) != given:
                changed = dict(zip(given, labels, strict=True))
                rows.set_labels([changed[cell] for cell in to_list(cells)], may_be_empty=True)
        if self.separator is not None or self.type == "object":
            return
        texts = sorted(distinct := rows.distinct_labels())
        if not self.type:
            self.objects |= {text.strip(): text for text in texts if text.strip() not in distinct}
        elif self.decode(texts).dtype == object:
            odd = next(text for text in texts if self.decode([text]).dtype == object)
            raise DataError(f'the label "{odd}" is not of the others\' type, {self.type}.')

    def _encode(self, y: Any) -> tuple[Any, bool]:
        """A column of strings for the extension, with None where a label is missing, and whether
        they were made of sets of labels, so that there is nothing more to read in them."""
        if getattr(y, "ndim", 1) == 2 or hasattr(y, "columns"):
            frame = Frame.of(y)
            if frame is not None and len(frame.names) == 1:
                return self._encode(frame.column_at(0))
            return self._encode_table(y), True
        values = to_strings(y)
        if isinstance(values, list | tuple) and values and isinstance(values[0], Mapping):
            values = list(map(to_cell, values))
        if not isinstance(values, list | tuple) or not values or type(values[0]) in _STRINGS:
            self.type = self.type or ""
            return values, False
        if self.separator is not None:
            if self._are_vectors(values):
                return self._encode_table(values), True
            return self._encode_sets(values, self.separator), True
        try:
            texts = self._texts_of(set(values), getattr(y, "dtype", None))
        except TypeError:
            raise DataError("y has several labels a row. Pass multi_label=True.") from None
        return list(map(texts.get, values)), False

    def split(self, cell: str) -> list[str]:
        """The labels of one row, as the library reads them."""
        if self.separator:
            return _core.split_labels(cell, self.separator)
        return [cell.strip()] if cell.strip() else []

    def declare(self, classes: Any) -> None:
        texts = self._texts_of(set(to_list(classes)), getattr(classes, "dtype", None))
        self.declared = sorted({*self.declared, *filter(None, texts.values())})

    def decode(self, texts: list[str]) -> NDArray[Any]:
        """All as strings if one is not of the type, as after an update from the command line."""
        if self.type == "object" and all(text in self.objects for text in texts):
            return np.fromiter((self.objects[text] for text in texts), object, len(texts))
        if self.type == "bool" and {*map(_core.spelled, texts)} <= {"true", "false"}:
            return np.array([_core.spelled(text) == "true" for text in texts])
        if self._is_numeric():
            # Later rows may have brought labels that the first ones' type cannot hold.
            for dtype in (self.type, "int64", "float64"):
                if (values := _parsed(texts, dtype)) is not None:
                    return values
        return np.array(texts if self.type else [self.objects.get(t, t) for t in texts], object)

    def _is_numeric(self) -> bool:
        return self.type not in (None, "", "bool", "object")

    def _text_of(self, label: Any) -> str | None:
        """In Python, True is the same label as 1."""
        text = to_text(label)
        if self.type == "bool" and text in ("0", "1"):
            return to_text(text == "1")
        if self._is_numeric() and text in ("false", "true"):
            return str(int(text == "true"))
        return text

    def _texts_of(self, distinct: set[Any], dtype: Any) -> dict[Any, str | None]:
        texts = {label: self._text_of(label) for label in distinct}
        present = {text: label for label, text in texts.items() if text is not None}
        found = _type_of(list(present.values()), dtype)
        if len(present) < sum(text is not None for text in texts.values()):
            raise DataError("y has different labels that are written alike.")
        if self.type is None and present:
            self.type = found
        if self.type == "object":
            self.objects.update(present)
        return texts

    def _are_vectors(self, rows: Any) -> bool:
        """[1, 0, 0] cannot list the labels 1 and 0, but [1, 0] may if labels are numbers."""
        is_list = (isinstance(row, list | tuple | np.ndarray) for row in rows)
        if not all(is_list) or len({len(row) for row in rows}) > 1:
            return False
        least = 2 if self.type in (None, "", "indicator") else 3
        return len(rows[0]) >= least and {bit for row in rows for bit in row} <= {0, 1}

    def _encode_sets(self, rows: Any, separator: str) -> list[str | None]:
        sets = [frozenset(row if _is_several(row) else [row]) for row in rows]
        texts = self._texts_of({label for row in sets for label in row}, None)

        def joined(row: frozenset[Any]) -> str | None:
            labels = [texts[label] for label in row]
            if None in labels:
                return None
            return _core.join_labels(sorted(filter(None, labels)), separator)

        cells = {row: joined(row) for row in set(sets)}
        return [cells[row] for row in sets]

    def _encode_table(self, y: Any) -> Any:
        table = np.asarray(y.toarray() if hasattr(y, "toarray") else y)
        if self.separator is None or not np.isin(table, (0, 1)).all():
            raise DataError("y must be one column or, with multi_label=True, a matrix of 0 and 1.")
        self.type = "indicator" if self.type is None else self.type
        self.declare(range(table.shape[1]))
        return [self.separator.join(map(str, np.flatnonzero(row))) for row in table]


def _parsed(texts: list[str], dtype: Any) -> NDArray[Any] | None:
    """None unless each text is just how its value would be written."""
    try:
        values: NDArray[Any] = np.array(texts).astype(dtype)
    except (OverflowError, TypeError, ValueError):
        return None
    return values if [to_text(value) for value in values.tolist()] == texts else None


def _is_several(labels: Any) -> bool:
    return isinstance(labels, Collection) and not isinstance(labels, str)


def _type_of(labels: list[Any], dtype: Any) -> str:
    strings = [type(label) in _STRINGS for label in labels]
    if all(strings):
        return ""
    if any(strings):
        examples = f"{labels[strings.index(True)]!r} and {labels[strings.index(False)]!r}"
        raise DataError(f"y mixes strings with other labels, such as {examples}.")
    if not all(
        type(label) in (bool, int, float) or isinstance(label, np.generic) for label in labels
    ):
        return "object"
    found: np.dtype[Any] = dtype if isinstance(dtype, np.dtype) else np.dtype(object)
    if found.kind not in "biuf":
        found = np.array(labels).dtype
    return found.name if found.kind in "biuf" else "object"
