"""The estimator for columns of categories."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesift._core import DataError, UsageError
from bayesift.naive_bayes._discrete import DiscreteEstimator, log_shares
from bayesift.naive_bayes._matrix import Floats, Integers, Matrix, Targets


class UnknownCategoryError(DataError, IndexError):
    """Also an IndexError, which is what code written for scikit-learn expects."""


class CategoricalNB(DiscreteEstimator):
    """Naive Bayes for columns whose values are categories, numbered from 0.

    It has the parameters of `MultinomialNB`, with a single `alpha`.

    Parameters
    ----------
    min_categories : the least number of categories; one for all the columns, or one for each.

    Attributes
    ----------
    classes_, class_count_, class_log_prior_ : arrays of shape (classes,).
    n_categories_ : array of shape (features,).
    category_count_, feature_log_prob_ : for each column, an array of shape (classes, categories).

    Examples
    --------
    >>> CategoricalNB().fit([[0, 2], [1, 0]], [10, 20]).predict([[1, 1]])
    array([20])
    """

    category_count_: list[Floats]
    feature_log_prob_: list[Floats]
    n_categories_: Integers

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: ArrayLike | None = None,
        min_categories: int | ArrayLike | None = None,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.min_categories = min_categories

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.positive_only = True
        return tags

    def _learn_features(self, X: Any, targets: Targets, first: bool, alpha: Any) -> None:
        self._require_amount("alpha")
        sizes = np.maximum(_categories_in(X), self._least_categories())
        if not first:
            sizes = np.maximum(sizes, self.n_categories_)
        matrix = Matrix(X, "CategoricalNB", allow_negative=False, categories=sizes)
        counts = np.split(matrix.sum_by_class(targets), np.cumsum(sizes)[:-1], axis=1)
        if not first:
            for new, old in zip(counts, self.category_count_, strict=True):
                new[:, : old.shape[1]] += old
        self.n_categories_, self.category_count_ = sizes, counts
        self.feature_log_prob_ = [log_shares(column + alpha) for column in counts]

    def _least_categories(self) -> Any:
        if self.min_categories is None:
            return 1
        least = np.asarray(self.min_categories)
        if least.shape not in [(), (self.n_features_in_,)]:
            raise UsageError(
                f"'min_categories' should have shape ({self.n_features_in_},), not {least.shape}."
            )
        self._require("min_categories", least.dtype.kind in "iu", "whole numbers")
        return least.astype(np.int64)

    def _joint_log_likelihood(self, X: Any) -> Floats:
        matrix = Matrix(X, "CategoricalNB", allow_negative=False, categories=self.n_categories_)
        weights = np.asfortranarray(np.hstack(self.feature_log_prob_))
        try:
            scores = matrix.scores(self.class_log_prior_, weights)
        except DataError as error:
            if X.min() < 0:
                raise
            raise UnknownCategoryError(f"{error} Raise min_categories to allow it.") from None
        return self._rule_out(scores, False) if self._is_unsmoothed() else scores


def _categories_in(X: Any) -> Integers:
    largest = X.max(axis=0).astype(np.float64)
    if not (largest < 2**31).all():
        Matrix(X, "CategoricalNB").check_values()
        raise DataError(f"column {largest.argmax()}: number its categories from 0, with no gaps.")
    sizes: Integers = np.maximum(largest, 0).astype(np.int64) + 1
    return sizes
