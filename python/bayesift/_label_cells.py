"""Cells of labels in memory, read by the library as it reads them in a file."""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bayesift import _columns, _core, _options
from bayesift._columns import Frame
from bayesift._core import DataError
from bayesift._fitted import separator_of
from bayesift._labels import Labels


class LabelCells:
    """Labels the batches of one call. The first of a new model may turn `multi_label` on."""

    def __init__(
        self, labels: Labels, parameters: Mapping[str, Any], model: _core.Model | None
    ) -> None:
        self._labels, self._model = labels, model
        self._options = _options.to_texts(parameters)
        self._may_turn_multi_label = labels.type is None
        self._first_row = 0

    def attach(self, y: Any, rows: _core.Rows) -> None:
        self._labels.attach(y, rows, self._read_column)
        self._end_batch(rows)

    def attach_from(self, frame: Frame, columns: _core.Schema, rows: _core.Rows) -> None:
        """From the `columns` of a table that holds its labels."""
        if columns.label_columns:
            cells = self._read_columns(frame, columns.label_columns, not columns.label)
            self._labels.attach(cells, rows, None)
            return self._end_batch(rows)
        y = frame[columns.label]
        first = _columns.to_list(y[:1])
        # As in a file, lists need no parameter to say that they are lists.
        if self._labels.separator is None and first and isinstance(first[0], list | np.ndarray):
            y = list(map(_columns.to_cell, _columns.to_list(y)))
        return self.attach(y, rows)

    def _end_batch(self, rows: _core.Rows) -> None:
        self._first_row += len(rows)
        self._may_turn_multi_label = False

    def _read_columns(self, frame: Frame, names: list[str], are_named: bool) -> list[str]:
        cells = list(zip(*(_columns.to_categories(frame[name]) for name in names), strict=True))
        given = list(dict.fromkeys(cells))
        columns = [[row[place] for row in given] for place in range(len(names))]
        read = self._read(names, columns, are_named, lambda at: cells.index(given[at]))
        labels = dict(zip(given, read, strict=True))
        return [labels[row] for row in cells]

    def _read_column(self, given: list[str], cells: Any) -> list[str]:
        """A string keeps its own spelling, unless the model or another row has a different one."""
        read = self._read(
            ["y"], [given], False, lambda at: _columns.to_list(cells).index(given[at])
        )
        counts, model = Counter(read), self._model

        def is_kept(old: str, new: str) -> bool:
            is_known = model is not None and model.find_class(new) is not None
            return not is_known and counts[new] == 1 and _core.spelled(old) == new

        return [
            old if old == new or is_kept(old, new) else new
            for old, new in zip(given, read, strict=True)
        ]

    def _read(
        self,
        names: list[str],
        columns: list[list[str]],
        are_named: bool,
        row_of: Callable[[int], int],
    ) -> list[str]:
        """The labels in some different rows of cells. `row_of` tells where one came first."""
        settings = _core.Settings.parse(self._options)
        read = _core.read_labels(names, columns, are_named, settings, self._model)
        cells = read.cells
        if len(cells) < len(columns[0]):
            read.raise_problem(self._first_row + row_of(len(cells)))
        if read.multi_label and self._labels.separator is None:
            if not self._may_turn_multi_label:
                raise DataError("y has several labels a row, or none. Pass multi_label=True.")
            self._options["multi-label"] = "true"
            self._labels.separator = separator_of(self._options)
        for note in read.notes:
            warnings.warn(note, stacklevel=2)
        return cells
