"""Whatever a user passes as X, y and weights, as batches of native rows."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from bayesift import _columns, _core, _options, _sources, _vectors
from bayesift._columns import Frame
from bayesift._core import DataError, UsageError
from bayesift._fitted import Fitted
from bayesift._label_cells import LabelCells
from bayesift._labels import Labels
from bayesift._selection import Selection

_COLUMN_ROLES = (
    "text_column",
    "label_column",
    "label_columns",
    "weight_column",
    "numeric_columns",
    "category_columns",
    "vector_column",
)


class Input:
    """The rows of one call, to be read once.

    Without `fitted` they are for a new model, and `schema` and `tokens` say what they are once the
    first batch is read. With `labels` they are labelled, and it learns the labels' type.
    """

    def __init__(
        self,
        parameters: Mapping[str, Any],
        run: _core.Run,
        fitted: Fitted | None = None,
        labels: Labels | None = None,
    ) -> None:
        self._parameters, self._run, self._labels = parameters, run, labels
        self._model = fitted.model if fitted else None
        self.schema = self._model.schema() if self._model else None
        self.tokens = fitted.takes_tokens if fitted else None
        self._rows_read = 0
        # Whether an encoder is to make the vectors of rows that come without.
        self._has_encoder = parameters["encoder"] is not None and (
            self.schema is None or self.schema.vector.size != 0
        )
        self._found_text: list[str] = []
        # What the library takes from a table that holds its labels.
        self._choice: _core.Schema | None = None
        # For the batch that was yielded last, its values in each of the columns `by`.
        self.groups: list[list[str]] = []

    @cached_property
    def settings(self) -> _core.Settings:
        return _core.Settings.parse(_options.to_texts(self._parameters))

    @cached_property
    def _label_cells(self) -> LabelCells | None:
        return LabelCells(self._labels, self._parameters, self._model) if self._labels else None

    @cached_property
    def _encoder(self) -> _vectors.Encoder:
        if not self._model and (kind := self._parameters["kind"]) not in ("auto", "nbsvm"):
            raise UsageError(f'kind "{kind}" cannot learn from an encoder. Use "auto" or "nbsvm".')
        recorded = self._model.schema().vector if self._model else None
        return _vectors.Encoder(self._parameters["encoder"], self._parameters["threads"], recorded)

    def reader(self, X: Any, y: Any = None, weights: Any = None) -> _core.Reader | None:
        """The library's own reader, if `X` names files that it reads."""
        paths = _sources.paths_in(X)
        if not paths:
            return None
        if weights is not None or not (y is None or isinstance(y, str)):
            raise UsageError("a file has its own labels and weights. Name their columns.")
        if all(map(_sources.is_read_here, paths)):
            return None
        self._name_label_column(y)
        labelled = self._labels is not None
        if self._has_encoder and self._parameters["vector_column"] is not None:
            # A file may bring its vectors. Any fault but their lack comes up again below.
            with suppress(DataError, UsageError):
                return _core.Reader.open(paths, self.settings, self._model, labelled)
        settings = self.settings.without_vectors() if self._has_encoder else self.settings
        return _core.Reader.open(paths, settings, self._model, labelled)

    def must_encode(self, reader: _core.Reader) -> bool:
        """Whether its rows lack their vectors, and so must come through `load`."""
        return self._has_encoder and not reader.schema().vector.size

    def load(self, reader: _core.Reader, by: Sequence[str] = ()) -> _core.Rows:
        """All the rows of `reader`, as one batch."""
        rows, self.groups = reader.load(list(by), self._run)
        warn_of(reader)
        self.schema = self.schema or reader.schema()
        if self.must_encode(reader):
            self._add_vectors(rows, None)
        return rows

    def batches(
        self, X: Any, y: Any = None, weights: Any = None, by: Sequence[str] = ()
    ) -> Iterator[_core.Rows]:
        """At least one. `y` may name a column of `X`. `by` names columns of a table in memory."""
        if reader := self.reader(X, y, weights):
            yield self.load(reader)
            return
        y = self._name_label_column(y)
        if paths := _sources.paths_in(X):
            X = chain.from_iterable(map(_sources.read_tables, paths))
        X, y = _sources.collected(X), _sources.collected(y)
        is_whole = isinstance(X, Sized) or hasattr(X, "__arrow_c_array__")
        # The answers to a table in memory must stay in step with its rows.
        selection = self._selection() if paths or self._labels else None
        parts = [(X, y, weights)] if is_whole else _sources.split_stream(X, y, weights)
        for part, labels, amounts in parts:
            if isinstance(part, bytes | set | frozenset) or hasattr(part, "nnz"):
                raise UsageError(f"X is a {type(X).__name__}, where a sequence of texts is needed.")
            frame = self._as_frame(part)
            if frame is not None and len(frame) and selection:
                frame, labels, amounts = selection.apply(frame, labels, amounts)
                if not len(frame):
                    continue
            yield self._batch(part, frame, labels, amounts, by)
            if not is_whole:
                self._run.announce(f"{self._rows_read:,} rows")
        if not is_whole:
            self._run.announce("")
        if selection:
            selection.finish()

    def unlabelled(self, X: Any, schema: _core.Schema) -> Iterator[_core.Rows]:
        """Only the texts of `X`, if it is given, from the text columns of `schema`."""
        if X is None:
            return
        paths = _sources.paths_in(X)
        if paths and not all(map(_sources.is_read_here, paths)):
            reader = _core.Reader.open_unlabelled(paths, self.settings, schema)
            yield reader.load([], self._run)[0]
            warn_of(reader)
            return
        of_labelled_rows = dict.fromkeys(("encoder", "vector_column", "where"))
        source = Input({**self._parameters, **of_labelled_rows}, self._run)
        source.schema, source.tokens = _core.Schema(), self.tokens
        source.schema.text = schema.text
        yield from source.batches(X)

    def _selection(self) -> Selection | None:
        skip_rows = self._parameters["skip_rows"] or 0
        return (
            Selection(self.settings, skip_rows) if skip_rows or self._parameters["where"] else None
        )

    def _name_label_column(self, y: Any) -> Any:
        if not isinstance(y, str):
            return y
        self._parameters = {**self._parameters, "label_column": y}
        return None

    def _batch(
        self, X: Any, frame: Frame | None, y: Any, weights: Any, by: Sequence[str]
    ) -> _core.Rows:
        if frame is None:
            if self._labels is not None and y is None:
                X, y = _sources.split_pairs(_columns.to_list(X))
            if by:
                raise UsageError(f'X has no columns, so it cannot be split by "{by[0]}".')
            rows = self._of_texts(X)
            if self.schema is not None:
                numbers = np.full(len(rows) * len(self.schema.numeric), np.nan)
                rows.set_columns(numbers, [""] * (len(rows) * len(self.schema.category)))
        else:
            if self.schema is None:
                self.schema = self._choose(frame) if y is None else self._by_type(frame, y)
            rows = self._of_frame(frame, self.schema)
            self.groups = [_columns.to_categories(frame[name]) for name in by]
        if self._label_cells:
            self._label(rows, self._label_cells, frame, y, weights)
        # Encoding is slow, so it comes after all that may be refused.
        self._add_vectors(rows, frame)
        self._rows_read += len(rows)
        return rows

    def _vectors_in(self, frame: Frame | None) -> str:
        """The name of the column of `frame` that the vectors are read from, if they are."""
        named = self._parameters["vector_column"]
        if named is None and not self._has_encoder and self.schema:
            named = self.schema.vector.name or None
        if frame is None or named is None:
            return ""
        try:
            return frame.find(str(named))
        except UsageError:
            if self._has_encoder or self._model:
                return ""
            raise

    def _add_vectors(self, rows: _core.Rows, frame: Frame | None) -> None:
        is_new = not self._model and self._rows_read == 0
        known = self.schema.vector if self.schema and not is_new else None
        size, named = known.size if known else 0, self._parameters["vector_column"]
        if self._model and not size:
            return
        name = self._vectors_in(frame)
        if frame is not None and name:
            matrix = _vectors.read(frame[name], name, size, rows, self._rows_read)
        elif self._has_encoder:
            matrix = self._encoder.encode(rows, size, self._run)
        elif known and size:
            raise UsageError(f"{known.need()}. Pass a table with that column, or set encoder.")
        elif named is not None:
            raise UsageError(f'X has no columns, so no vectors in "{named}". Pass a table.')
        else:
            return
        rows.set_vectors(matrix)
        if not is_new:
            return
        if self.schema is None:
            self.schema = _core.Schema()
            self.schema.text = ["text"]
        made_by = (self._encoder.name, self._encoder.digest) if self._has_encoder else ("", "")
        name = name or str(named or _vectors.USUAL_NAME)
        self.schema.vector = _core.VectorColumn(name, matrix.shape[1], *made_by)

    def _as_frame(self, X: Any) -> Frame | None:
        if (name := self._name_of_bare_vectors(X)) is not None:
            return Frame.of({name: X})
        if isinstance(X, Mapping) and any(np.isscalar(cell) for cell in X.values()):
            X = [X]
        if hasattr(X, "get_message"):
            X = list(X)  # A mailbox.
        first = X[0] if isinstance(X, list | tuple) and X else None
        if hasattr(first, "get_payload"):
            from bayesift._mail import record_of

            return Frame.of({"text": [record_of(message)["text"] for message in X]})
        if isinstance(first, Mapping):
            X = _columns.as_table(X)
        elif _columns.holds_tokens([first]) and not self.settings.reads_text:
            X = np.array(X, object)
        return Frame.of(X)

    def _name_of_bare_vectors(self, X: Any) -> str | None:
        """A matrix of numbers is the vectors themselves, for a model that reads nothing else."""
        if not (isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "fiu"):
            return None
        named, schema = self._parameters["vector_column"], self.schema
        if schema is None:
            return None if named is None else str(named)
        has_others = schema.text or schema.numeric or schema.category
        return str(named or schema.vector.name) if schema.vector.size and not has_others else None

    def _label(
        self, rows: _core.Rows, cells: LabelCells, frame: Frame | None, y: Any, weights: Any
    ) -> None:
        if frame is not None and y is None:
            cells.attach_from(frame, self._choose(frame), rows)
        else:
            cells.attach(y, rows)
        if frame is not None and weights is None:
            named = self._parameters["weight_column"]
            learned = self.schema and self.schema.weight_column
            if named or (learned and learned in frame):
                weights = frame[str(named or learned)]
        if weights is not None:
            weights = weights if isinstance(weights, Sized) else list(weights)
            rows.set_weights(_columns.to_numbers(weights, "sample_weight", self._rows_read))

    def _of_texts(self, column: Any) -> _core.Rows:
        texts = _columns.to_strings(column)
        if self.tokens is None:
            self.tokens = _columns.holds_tokens(texts)
        return _core.Rows(texts, self.tokens, self._rows_read)

    def _of_frame(self, frame: Frame, schema: _core.Schema) -> _core.Rows:
        size = len(frame)
        texts = [frame[name] for name in self._text_columns(frame, schema)]
        rows = self._of_texts(texts[0] if len(texts) == 1 else self._joined(texts, size))
        numbers = np.empty((size, len(schema.numeric)))
        for index, name in enumerate(schema.numeric):
            numbers[:, index] = _columns.to_numbers(frame[name], name, self._rows_read)
        categories = np.empty((size, len(schema.category)), object)
        for index, name in enumerate(schema.category):
            categories[:, index] = _columns.to_categories(frame[name])
        rows.set_columns(numbers, categories.ravel().tolist())
        return rows

    def _joined(self, columns: list[Any], size: int) -> list[str]:
        if not columns:
            return [""] * size
        lists = [_columns.to_list(column) for column in columns]
        for texts in lists:
            _core.Rows(texts, False, self._rows_read)  # Names the row of a missing one.
        return list(map("\n".join, zip(*lists, strict=True)))

    def _text_columns(self, frame: Frame, schema: _core.Schema) -> list[str]:
        if named := _options.as_list(self._parameters["text_column"]):
            return named
        is_mixed = schema.numeric or schema.category or len(schema.text) > 1
        if is_mixed or (schema.text[0] in frame if schema.text else schema.vector.name):
            return schema.text
        vectors = self._vectors_in(frame)
        if len(others := [name for name in frame.names if name != vectors]) == 1:
            return others
        if not self._found_text:
            sought = _core.Schema(schema)
            sought.vector = _core.VectorColumn("", 0, "", "")
            found = _core.find_text_columns(frame.sample_as_csv(vectors=vectors), sought)
            self._found_text = [frame.names[index] for index in found]
        if not self._found_text:
            raise UsageError(f"which of {frame.names} is the text? Set text_column.")
        return self._found_text

    def _choose(self, frame: Frame) -> _core.Schema:
        """The columns that the command line would take from the same table in a file."""
        if self._choice is None and self.schema and not self._model:
            self._choice = self.schema
        if self._choice is None:
            named = {
                name for role in _COLUMN_ROLES for name in _options.as_list(self._parameters[role])
            }
            vectors = self._vectors_in(frame)
            sample = frame.sample_as_csv(
                [name for name in frame.index if name in {*named, "label"}], vectors
            )
            settings = self.settings if vectors else self.settings.without_vectors()
            self._choice = _core.choose_columns(sample, settings, self._model)
        return self._choice

    def _by_type(self, frame: Frame, y: Any) -> _core.Schema:
        """The columns named, or else all but that of `y`. The text columns need no naming."""
        named = {
            role: [frame.find(name) for name in _options.as_list(self._parameters[role])]
            for role in ("text_column", "numeric_columns", "category_columns", "weight_column")
        }
        vectors = self._vectors_in(frame)
        taken = [*chain(*named.values()), vectors, *_core.columns_of_conditions(self.settings)]
        if getattr(y, "name", None) in frame.names and _columns.are_equal(frame[y.name], y):
            taken.append(y.name)
        rest = [name for name in frame.names if name not in taken]
        only = {"gaussian": "numeric", "categorical": "category"}.get(self._parameters["kind"])
        roles = {name: only or frame.role_of(name) for name in rest}
        schema = _core.Schema()
        schema.weight_column = "".join(named["weight_column"])
        schema.text = named["text_column"] or [name for name in rest if roles[name] == "text"]
        schema.numeric, schema.category = named["numeric_columns"], named["category_columns"]
        if not (named["text_column"] or schema.numeric or schema.category):
            schema.numeric = [name for name in rest if roles[name] == "numeric"]
            schema.category = [name for name in rest if roles[name] == "category"]
            found = [name for name in rest if roles[name] == "vector"]
            if len(found) > 1 and not (vectors or self._has_encoder):
                raise UsageError(f"which of {found} has the vectors? Set vector_column.")
            vectors = vectors or "".join(found[:1])
        schema.vector = _core.VectorColumn(vectors, 0, "", "")
        return schema


def warn_of(reader: _core.Reader) -> None:
    for note in reader.notes():
        warnings.warn(note, stacklevel=4)


def files_in(X: Any) -> frozenset[str]:
    """The absolute paths of the files that `X` names."""
    return frozenset(map(os.path.abspath, _sources.paths_in(X)))
