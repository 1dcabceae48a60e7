"""What the estimators that count share: smoothing, priors and impossible rows."""

import warnings
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesift._core import UsageError
from bayesift.naive_bayes._base import MatrixEstimator, log
from bayesift.naive_bayes._matrix import Floats, Targets

_LEAST_ALPHA = 1e-10


class DiscreteEstimator(MatrixEstimator):
    class_log_prior_: Floats

    def __init__(
        self,
        *,
        alpha: float | ArrayLike = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: ArrayLike | None = None,
    ) -> None:
        self.alpha = alpha
        self.force_alpha = force_alpha
        self.fit_prior = fit_prior
        self.class_prior = class_prior

    @abstractmethod
    def _learn_features(self, X: Any, targets: Targets, first: bool, alpha: Any) -> None:
        """Sets the counts and weights of the features. `class_count_` is already up to date."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _learn(self, X: Any, targets: Targets, first: bool) -> None:
        self._require_flags("force_alpha", "fit_prior")
        self.class_count_ = targets.totals() + (0 if first else self.class_count_)
        if self.class_prior is not None:
            self.class_log_prior_ = log(self._given_priors(self.class_prior))
        elif self.fit_prior:
            self.class_log_prior_ = log(self.class_count_) - log(self.class_count_.sum())
        else:
            self.class_log_prior_ = np.full(targets.classes, -np.log(targets.classes))
        self._learn_features(X, targets, first, self._check_alpha())

    def _check_alpha(self) -> Any:
        """The smoothing to use: a number, or one for each feature."""
        alpha: Any = self.alpha
        if np.ndim(alpha) == 0:
            self._require_amount("alpha")
        else:
            alpha = np.asarray(alpha, np.float64)
            if alpha.shape != (self.n_features_in_,):
                raise UsageError(
                    "When alpha is an array, it should contains `n_features`: "
                    f"{self.n_features_in_} values, not {len(alpha)}."
                )
            if not (alpha >= 0).all():
                raise UsageError("All values in alpha must be greater than 0.")
        if self.force_alpha or np.min(alpha) >= _LEAST_ALPHA:
            return alpha
        warnings.warn(
            f"alpha too small will result in numeric errors, setting alpha = {_LEAST_ALPHA:.1e}. "
            "Pass force_alpha=True to keep it.",
            stacklevel=5,
        )
        return np.maximum(alpha, _LEAST_ALPHA)

    def _is_unsmoothed(self) -> bool:
        """Whether a weight may be infinite."""
        return not np.asarray(self.alpha).all()

    def _rule_out(self, scores: Floats, impossible: Any) -> Floats:
        """A row that is impossible in every class says nothing, so it gets the priors."""
        scores[impossible] = -np.inf
        scores[np.isneginf(scores).all(axis=1)] = self.class_log_prior_
        return scores


def log_shares(smoothed: Floats, totals: Floats | None = None) -> Floats:
    """Each count's logarithmic share of its row, or of that row's given total, in place."""
    totals = smoothed.sum(axis=1, keepdims=True) if totals is None else totals
    with np.errstate(divide="ignore"):
        np.log(smoothed, out=smoothed)
    smoothed -= np.log(np.where(totals == 0, 1, totals))
    return smoothed
