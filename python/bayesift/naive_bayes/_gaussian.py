"""The estimator for columns of real numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesift._core import UsageError
from bayesift.naive_bayes._base import MatrixEstimator, log
from bayesift.naive_bayes._matrix import Floats, Matrix, Targets


class GaussianNB(MatrixEstimator):
    """Naive Bayes for columns that are normally distributed within each class.

    Parameters
    ----------
    priors : the probability of each class, in place of its share of the rows.
    var_smoothing : the share of the largest column variance that is added to every variance.

    Attributes
    ----------
    classes_, class_count_, class_prior_ : arrays of shape (classes,).
    theta_, var_ : arrays of shape (classes, features), the means and variances.
    epsilon_ : what was added to the variances.

    Examples
    --------
    >>> GaussianNB().fit([[0.9], [1.1], [4.0], [6.0]], [1, 1, 5, 5]).predict([[3.0]])
    array([5])
    """

    class_prior_: Floats
    epsilon_: float
    theta_: Floats
    var_: Floats

    def __init__(self, *, priors: ArrayLike | None = None, var_smoothing: float = 1e-9) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing

    def _learn(self, X: Any, targets: Targets, first: bool) -> None:
        self._require_amount("var_smoothing")
        matrix, counts = Matrix(X, "GaussianNB"), targets.totals()
        means, variances = matrix.moments_by_class(targets)
        if targets.weights is None:
            overall = _pool(counts[:, np.newaxis], means, variances)[1]
        else:
            overall = matrix.moments_by_class(Targets(1, np.zeros(len(X), np.int64)))[1]
        self.epsilon_ = self.var_smoothing * overall.max()
        if not first:
            # Taking off this batch's floor, not the last one's, is what scikit-learn does.
            means, variances = _pool(
                np.stack([self.class_count_, counts])[:, :, np.newaxis],
                np.stack([self.theta_, means]),
                np.stack([self.var_ - self.epsilon_, variances]),
            )
            counts += self.class_count_
        dtype = _precision(X) if first else self.theta_.dtype
        self.class_count_ = counts
        self.class_prior_ = self._priors().astype(dtype)
        self.theta_, self.var_ = means.astype(dtype), (variances + self.epsilon_).astype(dtype)

    def _priors(self) -> Floats:
        if self.priors is None:
            return self.class_count_ / self.class_count_.sum()
        shares = self._given_priors(self.priors)
        if not np.isclose(shares.sum(), 1):
            raise UsageError("The sum of the priors should be 1.")
        return shares

    def _joint_log_likelihood(self, X: Any) -> Floats:
        variances = np.asarray(self.var_, np.float64)
        if not (variances > 0).all():
            variances = np.where(variances > 0, variances, 1e-9 * (variances.max() or 1))
        bias = log(self.class_prior_) - 0.5 * np.log(2 * np.pi * variances).sum(axis=1)
        return Matrix(X, "GaussianNB").scores(bias, -0.5 / variances, self.theta_)

    def _result_type(self, X: Any) -> Any:
        return np.result_type(_precision(X), self.theta_.dtype)


def _precision(X: Any) -> Any:
    return np.float32 if X.dtype == np.float32 else np.float64


def _pool(weights: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of groups taken together. The first axis runs over the groups."""
    total = weights.sum(axis=0)
    shares = weights / np.where(total == 0, 1, total)
    mean = (shares * means).sum(axis=0)
    return mean, (shares * (variances + (means - mean) ** 2)).sum(axis=0)
