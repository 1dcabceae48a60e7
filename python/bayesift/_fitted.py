"""A native model that answers in Python's labels."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesift import _core
from bayesift._columns import to_text
from bayesift._labels import Labels
from bayesift._options import OPTIONS

Thresholds = Sequence[tuple[str, float]]


class Fitted:
    """Immutable, so a call that holds one is not disturbed by an update."""

    def __init__(self, model: _core.Model, labels: Labels | None = None) -> None:
        self.model = model
        self.options = _core.option_values(model)
        self.takes_tokens = self.options["tokens"] == "given"
        self.multi_label = self.options["multi-label"] == "true"
        schema = model.schema()
        self.reads_only_text = not (schema.numeric or schema.category or schema.vector.size)
        self.labels = labels or Labels(schema.label_type, separator_of(self.options))

        texts = [text for text, _ in model.classes()]
        self._known = len(texts)
        new = [text for text in self.labels.declared if model.find_class(text) is None]
        spellings = set(map(_core.spelled, texts if new else []))
        texts += [text for text in new if _core.spelled(text) not in spellings]
        # These are in the model's order, and `classes` in the sorted order of scikit-learn.
        self.label_of_class = self.labels.decode(texts)
        try:
            self._order = np.argsort(self.label_of_class, kind="stable")
        except TypeError:
            self._order = np.arange(len(texts))
        self.classes = self.label_of_class[self._order]

    def __reduce__(self) -> tuple[Any, ...]:
        return Fitted, (self.model, self.labels)

    @cached_property
    def plain_labels(self) -> list[Any]:
        """`label_of_class` without NumPy's scalars."""
        return list(self.label_of_class.tolist())

    def text_of(self, label: Any) -> str:
        """How the library spells `label`, which it may also be given as."""
        if label in self.plain_labels[: self._known]:
            return str(self.model.classes()[self.plain_labels.index(label)][0])
        return to_text(label) or ""

    def thresholds(self, given: Mapping[Any, float] | None) -> Thresholds:
        if given is None:
            return ()
        if not isinstance(given, Mapping):
            raise _core.UsageError('threshold takes a label with each, such as {"spam": 0.9}.')
        return [(self.text_of(label), float(least)) for label, least in given.items()]

    def predict(
        self,
        rows: _core.Rows,
        min_confidence: float | None,
        run: _core.Run,
        thresholds: Thresholds = (),
    ) -> Any:
        if self.multi_label:
            answer = self._indicators if self.labels.type == "indicator" else self.chosen
            return answer(rows, min_confidence, run, thresholds)
        indices = np.empty(len(rows), np.int64)
        self.model.predict(rows, min_confidence, thresholds, indices, run)
        if min_confidence is None and len(thresholds) < self._known:
            return self.label_of_class[indices]
        return np.where(indices < 0, np.array(None), self.label_of_class[indices])

    def log_probabilities(self, rows: _core.Rows, run: _core.Run) -> NDArray[np.float64]:
        table = np.empty((len(rows), self._known))
        self.model.log_probabilities(rows, table, run)
        if unseen := len(self.classes) - self._known:
            table = np.pad(table, [(0, 0), (0, unseen)], constant_values=-np.inf)
        return table.take(self._order, axis=1)

    def rank(self, rows: _core.Rows, top: int, run: _core.Run) -> list[list[tuple[Any, float]]]:
        labels, ranked = self.plain_labels, self.model.guesses(rows, top, None, (), run)
        return [[(labels[index], probability) for index, probability in row] for row in ranked]

    def chosen(
        self,
        rows: _core.Rows,
        min_confidence: float | None,
        run: _core.Run,
        thresholds: Thresholds = (),
    ) -> list[Any]:
        """A list of labels for each row."""
        guesses = self.model.guesses(rows, 0, min_confidence, thresholds, run)
        return [[self.plain_labels[index] for index, _ in row] for row in guesses]

    def _indicators(
        self, rows: _core.Rows, min_confidence: float | None, run: _core.Run, thresholds: Thresholds
    ) -> Any:
        guesses = self.model.guesses(rows, 0, min_confidence, thresholds, run)
        table = np.zeros((len(rows), len(self.classes)), np.int64)
        for cells, row in zip(table, guesses, strict=True):
            cells[[index for index, _ in row]] = 1
        return table.take(self._order, axis=1)


def separator_of(options: dict[str, str]) -> str | None:
    """What joins a row's labels under these options, if it may have several."""
    if options.get("multi-label") != "true":
        return None
    return options.get("label-separator", OPTIONS["label_separator"].default)
