"""Making models from inputs: afresh, or from the counts of an earlier one."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import Any

from bayesift import _core, _options
from bayesift._fitted import Fitted, separator_of
from bayesift._inputs import Input, warn_of
from bayesift._labels import Labels

# A smaller model is made again in less time than is worth saving.
_LEAST_SIZE_TO_DEFER = 1_000_000
# About what a row takes in memory beside its text.
_ROW_BYTES = 64


def train(
    parameters: Mapping[str, Any], X: Any, y: Any, weights: Any, classes: Any, run: _core.Run
) -> Fitted:
    texts = _options.to_texts(parameters)
    labels = Labels(separator=separator_of(texts))
    source = Input(parameters, run, labels=labels)
    if reader := source.reader(X, y, weights):
        trainer = _core.Trainer.start(reader.settings(), reader.schema(), run)
        trainer.add_files(reader, run)
        warn_of(reader)
    else:
        batches = source.batches(X, y, weights)
        first = next(batches)
        schema = source.schema or _core.Schema()
        schema.label_type = labels.type or ""
        texts.setdefault("keep-label-case", "true")
        if source.tokens:
            texts["tokens"] = "given"
        trainer = _core.Trainer.start(_core.Settings.parse(texts), schema, run)
        for rows in chain([first], batches):
            trainer.add(rows)
    model = trainer.finish()
    # A file may turn out to have several labels a row.
    labels.type, labels.separator = labels.type or "", separator_of(_core.option_values(model))
    if classes is not None:
        labels.declare(classes)
    return Fitted(model, labels)


class State:
    """A model, and rows still to be added to it. It stands for the same counts all its life.

    Making a model takes time in proportion to its size, however few rows are new. So batches wait
    until they outweigh it or an answer is wanted, and a loop of `partial_fit` takes linear time.
    """

    def __init__(self, fitted: Fitted, waiting: tuple[_core.Rows, ...] = (), size: int = 0) -> None:
        # One attribute, so that another thread never sees half of a change.
        self._content = fitted, waiting, size

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self.fitted(),)

    def latest(self) -> Fitted:
        """Without the waiting rows, which change neither its options nor its columns."""
        return self._content[0]

    def fitted(self) -> Fitted:
        fitted, waiting, _ = self._content
        if waiting:
            with _core.Run(None, False) as run:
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
        return State(Fitted(trainer.finish(), labels))

    def plus(self, batches: Iterable[_core.Rows], labels: Labels, run: _core.Run) -> "State":
        fitted, waiting, size = self._content
        model, rest, new = fitted.model, iter(batches), []
        can_wait = model.has_counts() and model.size_in_bytes() >= _LEAST_SIZE_TO_DEFER
        for rows in rest:
            new.append(rows)
            size += rows.text_bytes() + _ROW_BYTES * len(rows)
            if not can_wait or size > model.size_in_bytes():
                return self.changed(lambda trainer: _add(trainer, chain(new, rest)), labels, run)
        # Rows that cannot be counted are refused now, not when an answer is wanted.
        _add(_core.Trainer.start(_core.Settings.parse(fitted.options), model.schema(), run), new)
        return State(Fitted(model, labels), (*waiting, *(rows.copy() for rows in new)), size)


def _add(trainer: _core.Trainer, batches: Iterable[_core.Rows]) -> None:
    for rows in batches:
        trainer.add(rows)
