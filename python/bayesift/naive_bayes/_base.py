"""What the five matrix estimators share: the steps of fitting, and answers from scores."""

from abc import ABCMeta, abstractmethod
from numbers import Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from bayesift import _core
from bayesift._core import DataError, UsageError
from bayesift.naive_bayes._matrix import Floats, Integers, Targets


class PriorsError(UsageError):
    """The priors given are for another number of classes."""


class MatrixEstimator(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """A variant says how to learn from a batch, and how to score one."""

    classes_: NDArray[Any]
    class_count_: Floats
    n_features_in_: int

    _sparse_format: ClassVar[Literal["csr", False]] = False

    @abstractmethod
    def _learn(self, X: Any, targets: Targets, first: bool) -> None:
        """Sets the fitted attributes to new arrays; it changes no old one in place."""

    @abstractmethod
    def _joint_log_likelihood(self, X: Any) -> Floats:
        """A new array of log P(row, class)."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learns afresh from the rows of `X` and their labels `y`."""
        return self._fit_or_undo(X, y, None, sample_weight, first=True)

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learns from one more batch. The first call names all the `classes` that will come."""
        known = getattr(self, "classes_", None)
        if classes is None and known is None:
            raise UsageError("classes must be passed on the first call to partial_fit.")
        named = known if classes is None else unique_labels(classes)
        if known is not None and not np.array_equal(known, np.asarray(named)):
            raise UsageError(
                f"`classes={classes!r}` is not the same as on last call to partial_fit: {known!r}."
            )
        return self._fit_or_undo(X, y, named, sample_weight, first=not self.__sklearn_is_fitted__())

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest label of each row."""
        scores = self._scores(X)[0]
        best = np.empty(len(scores), np.int64)
        _core.best_classes(scores, scores.shape[1], best)
        return self.classes_[best]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each of `classes_`, for each row."""
        return self._normalized(X, logarithms=False)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """The natural logarithms of `predict_proba`."""
        return self._normalized(X, logarithms=True)

    def predict_joint_log_proba(self, X: ArrayLike) -> Floats:
        """log P(row, class) for each row and each of `classes_`."""
        scores, dtype = self._scores(X)
        return scores.astype(dtype, copy=False)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "class_count_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = bool(self._sparse_format)
        return tags

    def _fit_or_undo(self, X: Any, y: Any, classes: Any, sample_weight: Any, first: bool) -> Self:
        before = vars(self).copy()
        try:
            if y is None:
                raise UsageError(
                    f"{type(self).__name__} requires y to be passed, but the target y is None."
                )
            X = self._checked(X, reset=first)
            self.classes_, class_of_row = _encode(column_or_1d(y, warn=True), classes)
            if len(class_of_row) != X.shape[0]:
                sizes = [X.shape[0], len(class_of_row)]
                raise DataError(
                    f"Found input variables with inconsistent numbers of samples: {sizes}"
                )
            weights = _checked_weights(sample_weight, X.shape[0])
            self._learn(X, Targets(len(self.classes_), class_of_row, weights), first)
        except PriorsError:
            # As in scikit-learn, the classes that were found bind a later partial_fit.
            self.__dict__ = {**self.get_params(), "classes_": self.classes_} if first else before
            raise
        except BaseException:
            self.__dict__ = before
            raise
        return self

    def _checked(self, X: Any, reset: bool) -> Any:
        return validate_data(
            self, X, reset=reset, accept_sparse=self._sparse_format, ensure_all_finite=False
        )

    def _fits_as_it_is(self, X: Any) -> bool:
        """scikit-learn's checks take longer than scoring a hundred rows, and mostly find this."""
        return (
            type(X) is np.ndarray
            and X.dtype.kind in "biuf"
            and X.shape[1:] == (getattr(self, "n_features_in_", None),)
            and len(X) > 0
            and not hasattr(self, "feature_names_in_")
        )

    def _scores(self, X: ArrayLike) -> tuple[Floats, Any]:
        """The scores, and the type in which to hand out what is made of them."""
        checked = X
        if not self._fits_as_it_is(X):
            check_is_fitted(self)
            checked = self._checked(X, reset=False)
        return self._joint_log_likelihood(checked), self._result_type(checked)

    def _result_type(self, X: Any) -> Any:
        return np.float64

    def _normalized(self, X: ArrayLike, logarithms: bool) -> Floats:
        scores, dtype = self._scores(X)
        _core.normalize(scores, scores.shape[1], logarithms)
        return scores.astype(dtype, copy=False)

    def _require(self, name: str, valid: bool, wanted: str) -> None:
        if not valid:
            raise UsageError(
                f"The {name!r} parameter of {type(self).__name__} must be {wanted}. "
                f"Got {getattr(self, name)!r} instead."
            )

    def _require_amount(self, name: str) -> None:
        value: Any = getattr(self, name)
        self._require(name, isinstance(value, Real) and 0 <= float(value) < np.inf, "0 or more")

    def _require_flags(self, *names: str) -> None:
        for name in names:
            self._require(name, isinstance(getattr(self, name), bool | np.bool_), "True or False")

    def _given_priors(self, priors: ArrayLike) -> Floats:
        shares = np.array(priors, np.float64)
        if shares.shape != self.classes_.shape:
            raise PriorsError("Number of priors must match number of classes.")
        if not (shares >= 0).all():
            raise UsageError("Priors must be non-negative.")
        return shares


def log(values: Floats) -> Floats:
    """With no warning for 0, whose logarithm is rightly minus infinity."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def _encode(y: NDArray[Any], classes: NDArray[Any] | None) -> tuple[NDArray[Any], Integers]:
    """The sorted classes, and each label's index among them."""
    found, index = _distinct(y)
    if classes is None:
        return found, index
    place = {label: position for position, label in enumerate(classes.tolist())}
    if unknown := [label for label in found.tolist() if label not in place]:
        raise DataError(
            f"The target label(s) {unknown} in y do not exist in the initial classes {classes}."
        )
    return classes, np.array([place[label] for label in found.tolist()], np.int64)[index]


def _distinct(y: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """What `np.unique(y, return_inverse=True)` gives, without sorting all of `y`."""
    if y.dtype == object:
        labels = y.tolist()
        distinct = set(labels)
        if not all(isinstance(label, str) for label in distinct):
            raise DataError("Unknown label type: y holds objects that are not all strings.")
        place = {label: position for position, label in enumerate(sorted(distinct))}
        return np.array(list(place)), np.fromiter(map(place.get, labels), np.int64, len(labels))
    if y.dtype.kind == "i" and len(y) and y.min() >= 0 and y.max() < len(y):
        present = np.bincount(y) > 0
        return np.flatnonzero(present).astype(y.dtype), (np.cumsum(present) - 1)[y]
    found = np.unique(y)
    if y.dtype.kind == "f" and not np.isfinite(found).all():
        raise DataError("Input y contains NaN or infinity.")
    if y.dtype.kind == "f" and (found != np.floor(found)).any():
        raise DataError("Unknown label type: continuous. A classifier needs discrete labels.")
    return found, np.searchsorted(found, y)


def _checked_weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, Real):
        sample_weight = np.full(rows, sample_weight)
    weights: Floats = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, order="C", input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise DataError(f"sample_weight.shape == {weights.shape}, expected {(rows,)}.")
    if not weights.any():
        raise DataError("Sample weights must contain at least one non-zero number.")
    return weights
