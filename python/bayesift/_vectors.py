"""The vectors of rows as a matrix: read from a column, or made by an encoder."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesift import _columns, _core
from bayesift._core import DataError, UsageError
from bayesift._onnx_encoder import OnnxEncoder

Matrix = NDArray[np.float32]

# What a model calls the vectors that an encoder makes, unless `vector_column` says.
USUAL_NAME = "vector"
_TEXTS_PER_CALL = 512


def read(column: Any, name: str, size: int, rows: _core.Rows, first_row: int) -> Matrix:
    """The vectors in `column`, which is beside `rows`. A `size` of 0 is that of the first."""
    if len(column) != len(rows):
        raise DataError(f'there are {len(rows)} rows but {len(column)} vectors in "{name}".')
    matrix = _at_once(column)
    if matrix is not None and size in (0, matrix.shape[1]):
        return matrix
    # Anything unusual is read, or refused, as a file's cell is.
    cells = [_columns.to_cell(value) or "" for value in _columns.to_list(column)]
    size = size or next(filter(None, map(_core.size_of_vector, cells)), 0)
    if cells and not size:
        raise DataError(f'no cell of "{name}" is a vector. Give each row a list of finite numbers.')
    matrix, wanted = (
        np.empty((len(cells), size), np.float32),
        _core.VectorColumn(name, size, "", ""),
    )
    for row, cell in enumerate(cells):
        if problem := _core.read_vector(cell, rows.text(row), wanted, matrix[row]):
            raise DataError(f"row {first_row + row}: {problem}")
    return matrix


def _at_once(column: Any) -> Matrix | None:
    """None unless every cell is a vector of one size, with finite numbers."""
    try:
        if hasattr(column, "to_numpy"):
            is_arrow = hasattr(column, "to_pylist")
            column = column.to_numpy(zero_copy_only=False) if is_arrow else column.to_numpy()
        if getattr(column, "dtype", None) == np.dtype(object):
            column = list(column)
        with np.errstate(over="ignore"):
            matrix = np.array(column, np.float32, order="C")
    except (TypeError, ValueError):
        return None
    return matrix if matrix.ndim == 2 and matrix.shape[1] and np.isfinite(matrix).all() else None


class Encoder:
    """The parameter `encoder`, for a new model or for one that has `recorded` its vectors."""

    def __init__(
        self, given: Any, threads: int | None, recorded: _core.VectorColumn | None
    ) -> None:
        if isinstance(given, str | os.PathLike):
            is_recorded = recorded and recorded.encoder.rpartition("@")[0] == given
            given = OnnxEncoder(recorded.encoder if recorded and is_recorded else given)
        if isinstance(given, OnnxEncoder):
            given = OnnxEncoder(
                given.name, download=given.download, threads=given.threads or threads
            )
            self.name, self.digest = given.identity()
        else:
            named = given if hasattr(given, "__qualname__") else type(given)
            self.name, self.digest = named.__qualname__, ""
        self._encode = getattr(given, "encode", given)
        if not callable(self._encode):
            raise UsageError(
                f"encoder is a {type(given).__name__}. Pass the name or folder of an ONNX encoder, "
                "an object with `encode`, or a function from a list of texts to a matrix."
            )
        if (
            recorded
            and recorded.encoder_digest
            and self.digest not in ("", recorded.encoder_digest)
        ):
            raise UsageError(
                f'the model needs the encoder "{recorded.encoder}", and the files of "{self.name}" '
                "differ from those that it was trained with. Pass that encoder, or train again."
            )

    def encode(self, rows: _core.Rows, size: int, run: _core.Run) -> Matrix:
        """Each different text is encoded once, and a blank one gets zeros. `size` may be 0."""
        # Tokens that were given are joined by the unit separator.
        texts = [rows.text(row).replace("\x1f", " ") for row in range(len(rows))]
        distinct = sorted({text for text in texts if text.strip()}, key=lambda t: (len(t), t))
        if not (distinct or size):
            raise DataError("there is nothing to encode: every text is empty.")
        parts = []
        for first in range(0, len(distinct), _TEXTS_PER_CALL):
            run.announce(f"encoded {first:,} of {len(distinct):,} texts")
            parts.append(self._checked(distinct[first : first + _TEXTS_PER_CALL], size))
            size = parts[0].shape[1]
        run.announce("")
        places = {text: place for place, text in enumerate(distinct)}
        matrix = np.concatenate([*parts, np.zeros((1, size), np.float32)])
        return matrix[[places.get(text, -1) for text in texts]]

    def _checked(self, texts: list[str], size: int) -> Matrix:
        matrix = _at_once(self._encode(texts))
        if matrix is None or len(matrix) != len(texts):
            raise DataError(
                f"the encoder {self.name} must give a list of {len(texts)} texts a matrix of "
                "finite numbers, with a row for each."
            )
        if size not in (0, matrix.shape[1]):
            raise DataError(
                f"the encoder {self.name} gives vectors of {matrix.shape[1]} numbers, but the "
                f"model needs {size}. Pass the encoder that it was trained with."
            )
        return matrix
