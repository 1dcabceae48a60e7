"""What a classifier has learned, and how more is added to it."""

import warnings
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from bayesift import _core
from bayesift._fitted import Fitted
from bayesift._labels import Labels

# A smaller model is made again in less time than is worth saving.
_LEAST_SIZE_TO_DEFER = 1_000_000
# About what a row takes in memory beside its text and vector.
_ROW_BYTES = 64
_TAKEN_AS_CORRECTIONS = (
    "The model got far more of these rows wrong than it does of others, so they were taken as "
    "corrections. Forgetting them undoes that."
)


class State:
    """A model, and rows still to be added to it. It stands for the same counts all its life.

    Making a model takes time in proportion to its size, however few rows are new. So batches wait
    until they outweigh it or an answer is wanted, and a loop of `partial_fit` takes linear time.
    """

    def __init__(self, fitted: Fitted, waiting: tuple[_core.Rows, ...] = (), size: int = 0) -> None:
        # One attribute, so that another thread never sees half of a change.
        self._content = fitted, waiting, size

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self.fitted(lambda: _core.Run(None, False)),)

    def latest(self) -> Fitted:
        """Without the waiting rows, which change neither its options nor its columns."""
        return self._content[0]

    def fitted(self, start_run: Callable[[], _core.Run]) -> Fitted:
        fitted, waiting, _ = self._content
        if waiting:
            with start_run() as run:
                fitted = self.changed(lambda trainer: None, fitted.labels, run).latest()
            self._content = fitted, (), 0
        return fitted

    def changed(
        self, change: Callable[[_core.Trainer], None], labels: Labels, run: _core.Run
    ) -> "State":
        fitted, waiting, _ = self._content
        trainer = _core.Trainer.resume(fitted.model, run)
        for rows in waiting:
            trainer.add(rows)
        change(trainer)
        model = trainer.finish()
        if trainer.update_was_mistakes():
            warnings.warn(_TAKEN_AS_CORRECTIONS, stacklevel=4)
        return State(Fitted(model, labels))

    def plus(self, batches: Iterable[_core.Rows], labels: Labels, run: _core.Run) -> "State":
        fitted, waiting, size = self._content
        model, rest, new = fitted.model, iter(batches), []
        can_wait = model.has_counts() and model.size_in_bytes() >= _LEAST_SIZE_TO_DEFER
        for rows in rest:
            new.append(rows)
            size += rows.size_in_bytes() + _ROW_BYTES * len(rows)
            if not can_wait or size > model.size_in_bytes() or _has_new_class(rows, fitted):
                return self.changed(lambda to: _update(to, chain(new, rest)), labels, run)
        batch = _core.concatenate(new)
        if model.are_mistakes(batch, run):
            return self.changed(lambda trainer: trainer.update(batch), labels, run)
        # Rows that cannot be counted are refused now, not when an answer is wanted.
        _core.Trainer.start(_core.Settings.parse(fitted.options), model.schema(), run).add(batch)
        return State(Fitted(model, labels), (*waiting, batch), size)


def _has_new_class(rows: _core.Rows, fitted: Fitted) -> bool:
    """Such rows cannot wait, since making the model may refuse their labels as ids."""
    labels = {label for cell in rows.distinct_labels() for label in fitted.labels.split(cell)}
    return any(fitted.model.find_class(label) is None for label in labels)


def _update(trainer: _core.Trainer, batches: Iterable[_core.Rows]) -> None:
    for rows in batches:
        trainer.update(rows)
