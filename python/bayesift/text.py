"""The text classifier, as a scikit-learn estimator."""

import copy
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from numbers import Integral
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from bayesift import _core, _options, _parameters, _reporting, _training, results
from bayesift._core import DataError, UsageError
from bayesift._fitted import Fitted
from bayesift._inputs import Input, files_in
from bayesift._labels import Labels
from bayesift._state import State

# Kept apart from the classifiers, which must pickle.
_update_locks: WeakKeyDictionary["TextClassifier", threading.RLock] = WeakKeyDictionary()


class TextClassifier(_parameters.Parameters, ClassifierMixin, BaseEstimator):
    """Naive Bayes on raw text, which by default tunes itself.

    `X` is a sequence, column or generator of texts or of token lists, a data frame, or the path of
    a file. `y` is the labels, in any type; a table or a file may hold its own. A call that fails
    changes nothing, and any number of threads may predict while another updates.

    Examples
    --------
    >>> model = TextClassifier().fit(["so good", "not good"], ["pos", "neg"])
    >>> model.predict(["not so good"]).tolist()
    ['neg']
    """

    _state: State
    # The files whose content the model reveals.
    _sources: frozenset[str] = frozenset()

    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, *, unlabelled: Any = None
    ) -> Self:
        """Learns afresh, and from `unlabelled` too: more rows like `X`, which need no labels."""
        with self._updating(), self._run() as run:
            fitted = _training.train(vars(self), X, y, sample_weight, run, unlabelled=unlabelled)
            self._state = State(fitted)
            self._sources = files_in(X) | files_in(unlabelled)
        return self

    def partial_fit(
        self, X: Any, y: Any = None, classes: Any = None, sample_weight: Any = None
    ) -> Self:
        """Adds rows, of new classes too. Any `classes` are listed in `classes_` from now on.

        A batch that the model gets nearly all wrong is taken as corrections, with a warning.
        """
        with self._updating(), self._run() as run:
            if not self.__sklearn_is_fitted__():
                fitted = _training.train(vars(self), X, y, sample_weight, run, classes=classes)
                self._state = State(fitted)
                self._sources = files_in(X)
                return self
            fitted = self._state.latest()
            labels = copy.deepcopy(fitted.labels)
            if classes is not None:
                labels.declare(classes)
            batches = Input(vars(self), run, fitted, labels).batches(X, y, sample_weight)
            self._state = self._state.plus(batches, labels, run)
            self._sources |= files_in(X)
        return self

    def add_unlabelled(self, X: Any) -> Self:
        """Learns from more rows that have no labels."""

        def change(trainer: _core.Trainer, source: Input, labels: Labels) -> None:
            for rows in source.unlabelled(X, self._fitted().model.schema()):
                trainer.add_unlabelled(rows)

        self._change(change)
        self._sources |= files_in(X)
        return self

    def forget_unlabelled(self, X: Any) -> Self:
        """Takes out rows that were given without labels. If one never was, nothing changes."""

        def change(trainer: _core.Trainer, source: Input, labels: Labels) -> None:
            for rows in source.unlabelled(X, self._fitted().model.schema()):
                trainer.forget_unlabelled(rows)

        return self._change(change)

    def correct(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Gives each text its label from now on, and takes back any that it was learned with."""

        def change(trainer: _core.Trainer, source: Input, labels: Labels) -> None:
            for rows in source.batches(X, y, sample_weight):
                trainer.correct(rows)

        self._change(change)
        self._sources |= files_in(X)
        return self

    def forget(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Takes out rows, and undoes corrections. If one was never learned, nothing changes."""

        def change(trainer: _core.Trainer, source: Input, labels: Labels) -> None:
            for rows in source.batches(X, y, sample_weight):
                trainer.forget(rows)

        return self._change(change)

    def merge(self, *others: "TextClassifier", tune: Any = None) -> Self:
        """Adds what `others` learned. `tune`, `(X, y)` or a file, is for models of 0.1.0."""

        def change(trainer: _core.Trainer, source: Input, labels: Labels) -> None:
            for other in others:
                trainer.merge(other._fitted().model)
                labels.objects.update(other._fitted().labels.objects)
            if tune is not None:
                for rows in source.batches(*(tune if isinstance(tune, tuple) else [tune])):
                    trainer.tune_on(rows)

        self._change(change)
        self._sources = self._sources.union(*(other._sources for other in others))
        return self

    def predict(
        self,
        X: Any,
        *,
        min_confidence: float | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> Any:
        """An array of labels, with None where the likeliest is below `min_confidence`.

        A label in `threshold` is given from its probability on, and never below. Without
        `min_confidence`, even a blank text gets a label, as scikit-learn needs.

        With `multi_label`, a list of labels for each row, or a matrix of 0 and 1 if `y` was one.
        """
        fitted = self._fitted()
        least = fitted.thresholds(threshold)
        with self._run() as run:
            if rows := _plain_texts(X, fitted):
                return fitted.predict(rows, min_confidence, run, least)
            batches = Input(vars(self), run, fitted).batches(X)
            return _joined([fitted.predict(rows, min_confidence, run, least) for rows in batches])

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The natural logarithms of `predict_proba`."""
        fitted = self._fitted()
        with self._run() as run:
            if rows := _plain_texts(X, fitted):
                return fitted.log_probabilities(rows, run)
            batches = Input(vars(self), run, fitted).batches(X)
            return np.concatenate([fitted.log_probabilities(rows, run) for rows in batches])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_`, for each row."""
        logarithms = self.predict_log_proba(X)
        return np.exp(logarithms, out=logarithms)

    def predict_top(self, X: Any, k: int = 3) -> list[list[tuple[Any, float]]]:
        """For each row, its `k` likeliest labels with their probabilities."""
        if k < 1:
            raise UsageError(f"k must be 1 or more, not {k}.")
        fitted = self._fitted()
        with self._run() as run:
            batches = Input(vars(self), run, fitted).batches(X)
            return [row for rows in batches for row in fitted.rank(rows, k, run)]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of rows that are given exactly their label, or their set of labels."""
        fitted = self._fitted()
        with self._run() as run:
            source = Input(vars(self), run, fitted, copy.deepcopy(fitted.labels))
            batches = source.batches(X, y, sample_weight)
            parts = [_core.score(fitted.model, rows, run) for rows in batches]
        right, total = np.sum(parts, axis=0)
        if total == 0:
            raise DataError("there are no rows to score.")
        return float(right / total)

    def explain(self, text: str | Sequence[str] | Mapping[str, Any]) -> results.Explanation:
        """Why one text, list of tokens or row of a table gets its label."""
        fitted = self._fitted()
        row = text.to_dict() if hasattr(text, "to_dict") and not hasattr(text, "columns") else text
        with self._run() as run:
            (rows,) = Input(vars(self), run, fitted).batches(
                row if hasattr(row, "columns") else [row]
            )
        if len(rows) != 1:
            raise UsageError(f"explain takes one row, not {len(rows)}.")
        return results.explanation_of(fitted, rows)

    def evaluate(
        self,
        X: Any,
        y: Any = None,
        *,
        target_precision: float | None = None,
        for_label: Any = None,
        target_recall: float | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> results.Evaluation:
        """The scores on labelled rows, with a page that shows them and the surest mistakes.

        With `for_label`, `target` is the threshold at which that label reaches `target_recall` or
        `target_precision`, or else has its best F1.
        """
        fitted = self._fitted()
        wanted = None if for_label is None else fitted.text_of(for_label)
        test = _core.Test(target_precision, target_recall, wanted, fitted.thresholds(threshold))
        labels = copy.deepcopy(fitted.labels)
        with self._run() as run:
            for rows in Input(vars(self), run, fitted, labels).batches(X, y):
                test.add(fitted.model, rows, run)
        return results.evaluation_of(test, labels.decode, for_label, files_in(X))

    def report(
        self,
        X: Any,
        *,
        by: str | Iterable[Any] | None = None,
        every: str | None = None,
        date_order: str | None = None,
        min_confidence: float | None = None,
        threshold: Mapping[Any, float] | None = None,
        sample_weight: Any = None,
    ) -> results.Report:
        """Each label's estimated share of some rows, with its interval and the rows given it.

        `by` is a column's name or a value a row, or a list of two such. Dates are gathered by
        `every` "hour", "day", "week", "month", "quarter" or "year", and `date_order` is "dmy" or
        "mdy". `sample_weight` is a column's name or a number a row.
        """
        fitted = self._fitted()
        with self._run() as run:
            report = _reporting.report_on(
                X,
                vars(self),
                fitted,
                run,
                by=by,
                every=every,
                date_order=date_order,
                weights=sample_weight,
                min_confidence=min_confidence,
                thresholds=fitted.thresholds(threshold),
            )
        return results.report_of(fitted, report, files_in(X))

    def audit(self, X: Any, y: Any = None, sample_weight: Any = None) -> results.Audit:
        """The rows whose labels look wrong, each judged by a model of all the others.

        It uses the parameters, and neither needs nor changes a fitted model.
        """
        with self._run() as run:
            return _training.audit(vars(self), X, y, sample_weight, run)

    def telling_features(self, count: int = 10) -> dict[Any, list[str]]:
        """For each label, the words and phrases that speak most for it."""
        fitted = self._fitted()
        found = zip(fitted.plain_labels, fitted.model.telling_features(count), strict=False)
        return {label: [each.feature for each in features] for label, features in found}

    def compact(self, size: int = 1_000_000, *, keep_rare: bool = False) -> Self:
        """A copy for shipping, of at most `size` bytes. It cannot be updated."""
        fitted, small = self._fitted(), copy.copy(self)
        with self._run() as run:
            small._state = State(Fitted(fitted.model.compact(size, keep_rare, run), fitted.labels))
        small._sources = frozenset()
        return small

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that the command line and the server read.

        It is no more readable than the files that the model was fitted on or loaded from.
        """
        self._fitted().model.save(os.path.expanduser(path), list(self._sources))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, encoder: Any = None) -> Self:
        """Reads a model file, and checks all of it. Its options become the parameters.

        A model that was fitted with an ONNX encoder finds that again if it is on this machine.
        Any other needs `encoder`, or else the vectors themselves.
        """
        os.stat(os.path.expanduser(path))  # Raises the OSError that Python code expects.
        classifier = cls._of(_core.Model.load(os.path.expanduser(path)))
        classifier._sources = files_in(path)
        if encoder is not None:
            classifier.encoder = encoder
        return classifier

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return self._fitted().classes

    @property
    def estimated_accuracy_(self) -> float | None:
        """By leave-one-out, for the kinds that tune themselves and from rows enough to tell."""
        return self._fitted().model.estimated_accuracy()

    @property
    def unlabelled_gain_(self) -> float | None:
        """How much of `estimated_accuracy_` is owed to unlabelled rows, if there are any."""
        return self._fitted().model.unlabelled_gain()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_state")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.classifier_tags.multi_label = self.multi_label
        return tags

    @classmethod
    def _of(cls, model: _core.Model) -> Self:
        classifier = cls(**_options.parameters_of(model))
        classifier._state = State(Fitted(model))
        return classifier

    def _fitted(self) -> Fitted:
        try:
            state = self._state
        except AttributeError:
            raise NotFittedError("This TextClassifier is not fitted yet: call fit.") from None
        return state.fitted(self._run)

    def _run(self) -> _core.Run:
        threads = self.threads
        if threads is not None and not (isinstance(threads, Integral) and 0 <= threads <= 1024):
            raise UsageError(f"threads must be None or from 1 to 1024, not {threads!r}.")
        memory = None if self.max_memory is None else str(self.max_memory)
        return _core.Run(threads, self.progress, memory)

    def _updating(self) -> threading.RLock:
        return _update_locks.setdefault(self, threading.RLock())

    def _change(self, change: Callable[[_core.Trainer, Input, Labels], None]) -> Self:
        with self._updating(), self._run() as run:
            fitted = self._fitted()
            labels = copy.deepcopy(fitted.labels)
            source = Input(vars(self), run, fitted, labels)
            self._state = self._state.changed(lambda to: change(to, source, labels), labels, run)
        return self


TextClassifier.__doc__ = f"{TextClassifier.__doc__}{_parameters.documentation()}"


def _plain_texts(X: Any, fitted: Fitted) -> _core.Rows | None:
    """A short cut for a list of strings: `Input` takes longer than predicting one text does."""
    if type(X) is list and X and type(X[0]) is str and fitted.reads_only_text:
        return _core.Rows(X, fitted.takes_tokens, 0)
    return None


def _joined(parts: list[Any]) -> Any:
    return list(chain(*parts)) if isinstance(parts[0], list) else np.concatenate(parts)
