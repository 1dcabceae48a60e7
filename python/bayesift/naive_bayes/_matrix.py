"""NumPy and SciPy matrices as the native kernels see them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import assert_all_finite

from bayesift import _core

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_READ_IN_PLACE = {np.dtype(name) for name in ("float64", "float32", "int64", "int32", "uint8")}


@dataclass
class Targets:
    """The class and weight of each row."""

    classes: int
    class_of_row: Integers
    weights: Floats | None = None

    def totals(self) -> Floats:
        return np.bincount(self.class_of_row, self.weights, self.classes).astype(np.float64)


class Matrix:
    """A dense or CSR matrix. Its values are checked in the same pass that uses them."""

    def __init__(
        self,
        X: Any,
        reader: str,
        *,
        allow_negative: bool = True,
        binarize: float | None = None,
        categories: Integers | None = None,
    ) -> None:
        """`reader` is the estimator that errors name; matrix.hpp defines the rest."""
        self._X, self._reader, self._allow_negative = X, reader, allow_negative
        self._features = X.shape[1] if categories is None else int(categories.sum())
        self._is_sparse = issparse(X) or categories is not None
        if binarize is not None and X.dtype.kind == "f":
            binarize = float(X.dtype.type(binarize))
        if issparse(X):
            parts = map(np.ascontiguousarray, (_readable(X.data), X.indptr, X.indices))
            self._native = _core.Matrix.sparse(*X.shape, *parts)
        else:
            self._native = _core.Matrix.dense(_readable(X))
        self._native.read_as(allow_negative, binarize, categories)

    def sum_by_class(self, targets: Targets) -> Floats:
        sums = np.empty((targets.classes, self._features))
        with self._familiar_errors():
            self._native.sum_by_class(targets.classes, targets.class_of_row, targets.weights, sums)
        return sums

    def moments_by_class(self, targets: Targets) -> tuple[Floats, Floats]:
        means, variances = np.empty((2, targets.classes, self._features))
        with self._familiar_errors():
            self._native.moments_by_class(
                targets.classes, targets.class_of_row, targets.weights, means, variances
            )
        return means, variances

    def scores(self, bias: Floats, weights: Floats, centres: Floats | None = None) -> Floats:
        """`bias + X @ weights.T`, with X's squared distances from any `centres` in place of X."""
        scores = np.empty((self._X.shape[0], len(bias)))
        with self._familiar_errors():
            if self._is_sparse and np.isfortran(weights):
                self._native.score_by_feature(bias, weights.T, scores)
            else:
                self._native.score(bias, weights, centres, scores)
        return scores

    def check_values(self) -> None:
        """Raises scikit-learn's error, which callers may match, for a value not allowed."""
        assert_all_finite(self._X, estimator_name=self._reader, input_name="X")
        if not self._allow_negative and self._X.min() < 0:
            raise _core.DataError(f"Negative values in data passed to {self._reader} (input X).")

    @contextmanager
    def _familiar_errors(self) -> Iterator[None]:
        try:
            yield
        except _core.DataError:
            self.check_values()
            raise


def _readable(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype == np.bool_:
        return values.view(np.uint8)
    if values.dtype in _READ_IN_PLACE and values.flags.aligned:
        return values
    return values.astype(np.float32 if np.can_cast(values.dtype, np.float32) else np.float64)
