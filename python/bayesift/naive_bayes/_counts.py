"""The estimators for matrices of counts, dense or sparse."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from bayesift.naive_bayes._discrete import DiscreteEstimator, log_shares
from bayesift.naive_bayes._matrix import Floats, Matrix, Targets


class CountEstimator(DiscreteEstimator):
    feature_count_: Floats
    feature_log_prob_: Floats

    _sparse_format = "csr"

    def _learn(self, X: Any, targets: Targets, first: bool) -> None:
        super()._learn(X, targets, first)
        if issparse(X):
            # Sparse rows are scored fastest with each feature's weights side by side.
            self.feature_log_prob_ = np.asfortranarray(self.feature_log_prob_)

    def _add_counts(self, matrix: Matrix, targets: Targets, first: bool) -> None:
        counts = matrix.sum_by_class(targets)
        if not first:
            counts += self.feature_count_
        self.feature_count_ = counts


class MultinomialNB(CountEstimator):
    """Naive Bayes for counts, such as those of words.

    Parameters
    ----------
    alpha : what is added to each count; a number, or one for each feature.
    force_alpha : if False, an alpha below 1e-10 is raised to that.
    fit_prior : if False, the classes are taken to be equally likely.
    class_prior : the probability of each class, in place of its share of the rows.

    Attributes
    ----------
    classes_, class_count_, class_log_prior_ : arrays of shape (classes,).
    feature_count_, feature_log_prob_ : arrays of shape (classes, features).

    Examples
    --------
    >>> MultinomialNB().fit([[2, 1], [1, 2]], ["a", "b"]).predict_proba([[1, 0]])
    array([[0.6, 0.4]])
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

    def _learn_features(self, X: Any, targets: Targets, first: bool, alpha: Any) -> None:
        self._add_counts(Matrix(X, "MultinomialNB", allow_negative=False), targets, first)
        self.feature_log_prob_ = log_shares(self.feature_count_ + alpha)

    def _joint_log_likelihood(self, X: Any) -> Floats:
        matrix = Matrix(X, "MultinomialNB")
        if not self._is_unsmoothed():
            return matrix.scores(self.class_log_prior_, self.feature_log_prob_)
        never = np.isinf(self.feature_log_prob_)
        scores = matrix.scores(self.class_log_prior_, np.where(never, 0, self.feature_log_prob_))
        return self._rule_out(scores, matrix.scores(np.zeros(len(never)), never * 1.0) > 0)


class ComplementNB(CountEstimator):
    """Naive Bayes that weighs a feature by its rarity in the other classes (Rennie et al., 2003).

    It has the parameters and attributes of `MultinomialNB`, but uses no priors.

    Parameters
    ----------
    norm : if True, each class's weights are scaled to add up to 1.

    Attributes
    ----------
    feature_all_ : array of shape (features,), the counts of all the classes together.

    Examples
    --------
    >>> ComplementNB().fit([[2, 1], [1, 2]], [10, 20]).predict([[0, 3]])
    array([20])
    """

    feature_all_: Floats

    def __init__(
        self,
        *,
        alpha: float | ArrayLike = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: ArrayLike | None = None,
        norm: bool = False,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.norm = norm

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

    def _learn_features(self, X: Any, targets: Targets, first: bool, alpha: Any) -> None:
        self._require_flags("norm")
        self._add_counts(Matrix(X, "ComplementNB", allow_negative=False), targets, first)
        self.feature_all_ = self.feature_count_.sum(axis=0)
        weights = log_shares(self.feature_all_ + alpha - self.feature_count_)
        weights /= weights.sum(axis=1, keepdims=True) if self.norm else -1
        self.feature_log_prob_ = weights

    def _joint_log_likelihood(self, X: Any) -> Floats:
        matrix, classes = Matrix(X, "ComplementNB"), len(self.classes_)
        bias = self.class_log_prior_ if classes == 1 else np.zeros(classes)
        if not self._is_unsmoothed():
            return matrix.scores(bias, self.feature_log_prob_)
        # A feature that no other class has rules the others out.
        only = np.isinf(self.feature_log_prob_)
        scores = matrix.scores(bias, np.where(only, 0, self.feature_log_prob_))
        proofs = matrix.scores(np.zeros(classes), only * (self.feature_all_ > 0) * 1.0)
        return self._rule_out(scores, proofs.sum(axis=1, keepdims=True) > proofs)


class BernoulliNB(CountEstimator):
    """Naive Bayes for features that are present or absent; an absent one counts as well.

    It has the parameters and attributes of `MultinomialNB`.

    Parameters
    ----------
    binarize : a feature is present if it is above this. With None, values must be 0 or 1.

    Examples
    --------
    >>> BernoulliNB().fit([[3, 0], [0, 1]], ["a", "b"]).predict_proba([[1, 0]])
    array([[0.8, 0.2]])
    """

    def __init__(
        self,
        *,
        alpha: float | ArrayLike = 1.0,
        force_alpha: bool = True,
        binarize: float | None = 0.0,
        fit_prior: bool = True,
        class_prior: ArrayLike | None = None,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.binarize = binarize

    def _learn_features(self, X: Any, targets: Targets, first: bool, alpha: Any) -> None:
        if self.binarize is not None:
            self._require_amount("binarize")
        self._add_counts(Matrix(X, "BernoulliNB", binarize=self.binarize), targets, first)
        rows = self.class_count_[:, np.newaxis] + 2 * alpha
        self.feature_log_prob_ = log_shares(self.feature_count_ + alpha, rows)

    def _joint_log_likelihood(self, X: Any) -> Floats:
        matrix = Matrix(X, "BernoulliNB", binarize=self.binarize)
        present = self.feature_log_prob_
        absent = np.exp(present)
        with np.errstate(divide="ignore"):
            np.log(np.subtract(1, absent, out=absent), out=absent)
        if not self._is_unsmoothed():
            bias = self.class_log_prior_ + absent.sum(axis=1)
            return matrix.scores(bias, np.subtract(present, absent, out=absent))
        never, always = np.isinf(present), np.isinf(absent)
        present, absent = np.where(never, 0, present), np.where(always, 0, absent)
        scores = matrix.scores(self.class_log_prior_ + absent.sum(axis=1), present - absent)
        conflicts = matrix.scores(always.sum(axis=1) * 1.0, never * 1.0 - always)
        return self._rule_out(scores, conflicts > 0)
