"""A fast Naive Bayes text classifier that needs no tuning, behind scikit-learn's interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bayesift._core import DataError, Error, FileError, ModelError, UsageError
from bayesift._core import version as __version__

if TYPE_CHECKING:
    from bayesift._mail import read_mail
    from bayesift._onnx_encoder import OnnxEncoder
    from bayesift.naive_bayes import (
        BernoulliNB,
        CategoricalNB,
        ComplementNB,
        GaussianNB,
        MultinomialNB,
    )
    from bayesift.text import TextClassifier

__all__ = [
    "BernoulliNB",
    "CategoricalNB",
    "ComplementNB",
    "DataError",
    "Error",
    "FileError",
    "GaussianNB",
    "ModelError",
    "MultinomialNB",
    "OnnxEncoder",
    "TextClassifier",
    "UsageError",
    "__version__",
    "read_mail",
]


def __getattr__(name: str) -> Any:
    # Importing scikit-learn takes a second, which each of Spark's workers is spared.
    if name not in __all__:
        raise AttributeError(f"module 'bayesift' has no attribute {name!r}")
    homes = {"read_mail": "_mail", "OnnxEncoder": "_onnx_encoder", "TextClassifier": "text"}
    home = homes.get(name, "naive_bayes")
    globals()[name] = getattr(import_module(f"bayesift.{home}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
