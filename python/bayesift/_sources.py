"""Paths, streams and lazy tables as parts that fit in memory."""

import errno
import os
from collections.abc import Iterator, Mapping, Sized
from itertools import chain, islice
from typing import Any

from bayesift import _columns, _core
from bayesift._columns import Frame
from bayesift._core import DataError, UsageError

_STREAM_BATCH = 4096


def paths_in(X: Any) -> list[str]:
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


def is_read_here(path: str) -> bool:
    """Whether it is of a format that Python reads and the library does not."""
    return _is_parquet(path) or _core.holds_mail(path)


def _is_parquet(path: str) -> bool:
    return path.lower().rstrip("/").endswith((".parquet", ".pq", ".parq"))


def collected(table: Any) -> Any:
    """A Polars LazyFrame is a table only once it has been run."""
    return (
        table.collect() if hasattr(table, "collect_schema") and hasattr(table, "collect") else table
    )


def read_tables(path: str) -> Iterator[Any]:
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


def split_stream(X: Any, y: Any, weights: Any) -> Iterator[tuple[Any, Any, Any]]:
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


def split_pairs(pairs: Any) -> tuple[list[Any], list[Any]]:
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise UsageError("labels are needed: pass y, or (text, label) pairs as X.")
    return [text for text, _ in pairs], [label for _, label in pairs]
