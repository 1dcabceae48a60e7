"""The parameters of `TextClassifier`: the command line's options, spelled out for editors."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from bayesift import _options

Columns = str | int | Sequence[str | int]


@dataclass(eq=False, repr=False)
class Parameters:
    """A test holds these to the library's declarations, which also give their help."""

    kind: str = "auto"
    _: KW_ONLY
    alpha: float = 1.0
    priors: str | Mapping[Any, float] = "data"
    ngrams: int | None = None
    presence: bool = False
    presence_at_predict: bool = False
    denominator: str = "words"
    unknown: str = "ignore"
    min_count: int = 1
    max_features: int | None = None
    multi_label: bool = False
    label_separator: str = "|"
    keep_label_case: bool | None = None

    tokens: str = "unicode"
    keep_html: bool = False
    strip_urls: bool = False
    locale: str | None = None
    stop_words: str | os.PathLike[str] | Collection[str] | None = None
    lemmatize: bool = False
    lemmatize_verbs: bool = False
    stem: str | None = None

    text_column: Columns | None = None
    label_column: str | int | None = None
    label_columns: Columns | None = None
    label_from_file_name: bool = False
    whole_labels: bool = False
    weight_column: str | int | None = None
    numeric_columns: Columns | None = None
    category_columns: Columns | None = None
    vector_column: str | int | None = None
    input_format: str = "auto"
    delimiter: str | None = None
    quote: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    where: str | Sequence[str] | None = None
    skip_rows: int | None = None
    skip_bad_rows: bool = False

    encoder: Any = None
    threads: int | None = None
    max_memory: int | str | None = None
    progress: bool | None = None


def documentation() -> str:
    """A section for a docstring."""
    described = {name: _options.describe(name) for name in _options.OPTIONS} | {
        "encoder": "What makes a vector of each text: the name or folder of an ONNX sentence "
        "encoder, an object with `encode`, or a function from a list of texts to a matrix.",
        "threads": "How many to use. By default $OMP_NUM_THREADS, or else every core.",
        "max_memory": 'For counting, in bytes or as "1GB". By default half of what there is.',
        "progress": "Whether long work shows a bar. By default, on a terminal or in a notebook.",
    }
    lines = (f"    {name} : {text}\n" for name, text in described.items())
    return "\n    Parameters\n    ----------\n" + "".join(lines)
