"""Whatever a user passes as X, y and weights, as batches of native rows."""

import errno
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from bayesift import _columns, _core, _options
from bayesift._columns import Frame
from bayesift._core import DataError, UsageError
from bayesift._fitted import Fitted, separator_of
from bayesift._labels import Labels, as_given

_STREAM_BATCH = 4096
_COLUMN_ROLES = (
    "text_column",
    "label_column",
    "label_columns",
    "weight_column",
    "numeric_columns",
    "category_columns",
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
        self._rows_seen = 0
        self._found_text: list[str] = []
        # What the library takes from a table that holds its labels.
        self._choice: _core.Schema | None = None
        # Only the first labels of a new model can make it multi-label.
        self._may_turn_multi_label = labels is not None and labels.type is None
        # For the batch that was yielded last, its values in each of the columns `by`.
        self.groups: list[list[str]] = []

    @cached_property
    def settings(self) -> _core.Settings:
        return _core.Settings.parse(_options.to_texts(self._parameters))

    def reader(self, X: Any, y: Any = None, weights: Any = None) -> _core.Reader | None:
        """The library's own reader, if `X` names files that it reads."""
        paths = _paths_in(X)
        if not paths:
            return None
        if weights is not None or not (y is None or isinstance(y, str)):
            raise UsageError("a file has its own labels and weights. Name their columns.")
        if all(_is_parquet(path) or _core.holds_mail(path) for path in paths):
            return None
        self._name_label_column(y)
        return _core.Reader.open(paths, self.settings, self._model, self._labels is not None)

    def batches(
        self, X: Any, y: Any = None, weights: Any = None, by: Sequence[str] = ()
    ) -> Iterator[_core.Rows]:
        """At least one. `y` may name a column of `X`. `by` names columns of a table in memory."""
        if reader := self.reader(X, y, weights):
            rows = reader.load(self._run)
            warn_of(reader)
            yield rows
            return
        y = self._name_label_column(y)
        if paths := _paths_in(X):
            X = chain.from_iterable(map(_read_tables, paths))
        X, y = _collected(X), _collected(y)
        is_whole = isinstance(X, Sized) or hasattr(X, "__arrow_c_array__")
        # The answers to a table must stay in step with its rows.
        selects = bool(paths) or self._labels is not None
        for part, labels, amounts in (
            [(X, y, weights)] if is_whole else _split_stream(X, y, weights)
        ):
            if isinstance(part, bytes | set | frozenset) or hasattr(part, "nnz"):
                raise UsageError(f"X is a {type(X).__name__}, where a sequence of texts is needed.")
            frame = self._as_frame(part)
            if frame is not None and selects:
                frame, labels, amounts = self._selected(frame, labels, amounts)
                if not len(frame) and self._rows_seen:
                    continue
            yield self._batch(part, frame, labels, amounts, by)
            if not is_whole:
                self._run.announce(f"{self._rows_read:,} rows")
        if not is_whole:
            self._run.announce("")
        self._tell_of_selection()

    def _selected(self, frame: Frame, y: Any, weights: Any) -> tuple[Frame, Any, Any]:
        """Without the rows that `skip_rows` and `where` leave out."""
        skipped, size = self._parameters["skip_rows"], len(frame)
        if not (skipped or self._parameters["where"]):
            return frame, y, weights
        names = _core.columns_of_conditions(self.settings)
        cells = [_columns.to_categories(frame[name]) for name in names]
        met = _core.meet_conditions(names, cells, self.settings) if names else [True] * size
        kept = [row for row in range(max(0, (skipped or 0) - self._rows_seen), size) if met[row]]
        self._rows_seen += size
        y, weights = (
            each if each is None or isinstance(each, Sized) else list(each) for each in (y, weights)
        )
        if any(each is not None and len(each) != size for each in (y, weights)):
            raise DataError(f"there are {size} rows, but not as many labels or weights.")
        y, weights = (None if each is None else _columns.take(each, kept) for each in (y, weights))
        return frame.take(kept), y, weights

    def _tell_of_selection(self) -> None:
        if self._rows_seen and not self._rows_read:
            raise DataError(f"where and skip_rows leave none of the {self._rows_seen:,} rows.")
        left_out = self._rows_seen - (self._parameters["skip_rows"] or 0) - self._rows_read
        if left_out > 0:
            warnings.warn(
                f"where left out {left_out:,} rows and kept {self._rows_read:,}.", stacklevel=4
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
                X, y = _split_pairs(_columns.to_list(X))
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
        if self._labels is not None:
            self._label(rows, self._labels, frame, y, weights)
        self._rows_read += len(rows)
        return rows

    def _as_frame(self, X: Any) -> Frame | None:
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

    def _label(
        self, rows: _core.Rows, labels: Labels, frame: Frame | None, y: Any, weights: Any
    ) -> None:
        if frame is not None and y is None:
            self._label_from(frame, rows, labels)
        else:
            labels.attach(y, rows, self._read_cells)
        if frame is not None and weights is None:
            named, learned = (
                self._parameters["weight_column"],
                self.schema and self.schema.weight_column,
            )
            if named or (learned and learned in frame):
                weights = frame[str(named or learned)]
        self._may_turn_multi_label = False
        if weights is not None:
            weights = weights if isinstance(weights, Sized) else list(weights)
            rows.set_weights(_columns.to_numbers(weights, "sample_weight", self._rows_read))

    def _label_from(self, frame: Frame, rows: _core.Rows, labels: Labels) -> None:
        choice = self._choose(frame)
        if not choice.label_columns:
            y = frame[choice.label]
            first = _columns.to_list(y[:1])
            # As in a file, lists need no parameter to say that they are lists.
            if labels.separator is None and first and isinstance(first[0], list | np.ndarray):
                y = [_columns.to_cell(value) for value in _columns.to_list(y)]
            return labels.attach(y, rows, self._read_cells)
        if choice.label:
            frame[choice.label]  # Refuses a name that several columns have.
        columns = [_columns.to_categories(frame[name]) for name in choice.label_columns]
        cells = list(zip(*columns, strict=True))
        given = list(dict.fromkeys(cells))
        distinct = [list(column) for column in zip(*given, strict=True)] or columns
        read = self._read(
            choice.label_columns, distinct, not choice.label, lambda at: cells.index(given[at])
        )
        return labels.attach(list(map(dict(zip(given, read, strict=True)).get, cells)), rows, None)

    def _read_cells(self, given: list[str], cells: Any) -> list[str]:
        read = self._read(
            ["y"], [given], False, lambda at: _columns.to_list(cells).index(given[at])
        )
        kept, model = as_given(given, read), self._model
        if model is None:
            return kept
        pairs = zip(kept, read, strict=True)
        return [old if model.find_class(new) is None else new for old, new in pairs]

    def _read(
        self,
        names: list[str],
        columns: list[list[str]],
        are_named: bool,
        row_of: Callable[[int], int],
    ) -> list[str]:
        """The labels that the library reads in some different rows of cells."""
        read = _core.read_labels(names, columns, are_named, self.settings, self._model)
        cells = read.cells
        if len(cells) < len(columns[0]):
            read.raise_problem(self._rows_read + row_of(len(cells)))
        if read.multi_label and self._labels and self._labels.separator is None:
            if not self._may_turn_multi_label:
                raise DataError("y has several labels a row, or none. Pass multi_label=True.")
            self._parameters = {**self._parameters, "multi_label": True}
            self._labels.separator = separator_of(_options.to_texts(self._parameters))
            del self.settings
        for note in read.notes:
            warnings.warn(note, stacklevel=2)
        return cells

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
        if is_mixed or (schema.text and schema.text[0] in frame):
            return schema.text
        if len(frame.names) == 1:
            return frame.names
        if not self._found_text:
            found = _core.find_text_columns(frame.sample_as_csv(), schema)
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
            sample = frame.sample_as_csv(
                [name for name in frame.index if name in {*named, "label"}]
            )
            self._choice = _core.choose_columns(sample, self.settings, self._model)
        return self._choice

    def _by_type(self, frame: Frame, y: Any) -> _core.Schema:
        """The columns named, or else all but that of `y`. The text columns need no naming."""
        named = {
            role: [frame.find(name) for name in _options.as_list(self._parameters[role])]
            for role in ("text_column", "numeric_columns", "category_columns", "weight_column")
        }
        taken = [*chain(*named.values()), *_core.columns_of_conditions(self.settings)]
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
        return schema


def warn_of(reader: _core.Reader) -> None:
    for note in reader.notes():
        warnings.warn(note, stacklevel=4)


def files_in(X: Any) -> frozenset[str]:
    """The absolute paths of the files that `X` names."""
    return frozenset(map(os.path.abspath, _paths_in(X)))


def _paths_in(X: Any) -> list[str]:
    """A string is a path, but a list of strings is texts: several paths must be Path objects."""
    several = isinstance(X, list | tuple) and X and isinstance(X[0], os.PathLike)
    if not (several or isinstance(X, str | os.PathLike)):
        return []
    paths = [os.path.expanduser(path) for path in (X if several else [X])]
    for path in paths:
        if not os.path.exists(path):
            hint = "No such file (texts are passed in a list, even a single one)"
            raise FileNotFoundError(errno.ENOENT, hint, path[:200])
    return paths


def _is_parquet(path: str) -> bool:
    return path.lower().rstrip("/").endswith((".parquet", ".pq", ".parq"))


def _collected(table: Any) -> Any:
    """A Polars LazyFrame is a table only once it has been run."""
    return (
        table.collect() if hasattr(table, "collect_schema") and hasattr(table, "collect") else table
    )


def _read_tables(path: str) -> Iterator[Any]:
    if _is_parquet(path):
        return _read_parquet(path)
    from bayesift._mail import read_mail

    records = read_mail(path)
    parts = iter(lambda: list(islice(records, _STREAM_BATCH)), [])
    return (Frame.of(_columns.as_table(part)) for part in parts)


def _read_parquet(path: str) -> Iterator[Any]:
    try:
        import pyarrow.dataset
    except ImportError as error:
        raise ImportError("Parquet needs the extra [parquet]: pip install pyarrow") from error
    table = pyarrow.dataset.dataset(path, format="parquet", partitioning="hive")
    yield from filter(len, table.to_batches(batch_size=16 * _STREAM_BATCH, batch_readahead=2))


def _split_stream(X: Any, y: Any, weights: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Batches of a stream of rows or of tables, each with its labels and weights."""
    stream = iter(X)
    head = list(islice(stream, 1))
    stream = chain(head, stream)
    of_tables = bool(head) and not isinstance(head[0], Mapping) and Frame.of(head[0]) is not None
    parts = stream if of_tables else iter(lambda: list(islice(stream, _STREAM_BATCH)), [])
    beside = [
        None if each is None else iter(_columns.to_list(each) if isinstance(each, Sized) else each)
        for each in (y, weights)
    ]
    for part in parts if head else [[]]:
        labels, amounts = (each and list(islice(each, len(part))) for each in beside)
        yield part, labels, amounts
    if any(each and list(islice(each, 1)) for each in beside):
        raise DataError("there are more labels or weights than rows.")


def _split_pairs(pairs: Any) -> tuple[list[Any], list[Any]]:
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise UsageError("labels are needed: pass y, or (text, label) pairs as X.")
    return [text for text, _ in pairs], [label for _, label in pairs]
