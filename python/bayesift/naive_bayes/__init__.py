"""The estimators of `sklearn.naive_bayes`, with the passes over the matrix made natively."""

from bayesift.naive_bayes._categorical import CategoricalNB
from bayesift.naive_bayes._counts import BernoulliNB, ComplementNB, MultinomialNB
from bayesift.naive_bayes._gaussian import GaussianNB

__all__ = ["BernoulliNB", "CategoricalNB", "ComplementNB", "GaussianNB", "MultinomialNB"]
