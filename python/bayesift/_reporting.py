"""Feeds rows, with their groups and weights, to a native report."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from bayesift import _columns, _core
from bayesift._columns import Frame
from bayesift._core import DataError, UsageError
from bayesift._fitted import Fitted, Thresholds
from bayesift._inputs import Input, warn_of


def report_on(
    X: Any,
    parameters: Mapping[str, Any],
    fitted: Fitted,
    run: _core.Run,
    *,
    by: Any,
    every: str | None,
    date_order: str | None,
    weights: Any,
    min_confidence: float | None,
    thresholds: Thresholds,
) -> _core.Report:
    # The column that weighed the training rows has no say in a report.
    weight_column = weights if isinstance(weights, str) else None
    source = Input({**parameters, "weight_column": weight_column}, run, fitted)
    names, given = _split_columns(by, X)
    settings = {
        "by": "\n".join(names),
        "every": every or "auto",
        "date-order": date_order or "auto",
    }
    # A file is streamed, unless there are groups to go beside its rows.
    reader = None if given else source.reader(X, None, None if weight_column else weights)
    if reader and source.must_encode(reader):
        report = _core.Report(fitted.model, settings, None, min_confidence, thresholds)
        rows = source.load(reader, names)
        report.add(rows, list(chain.from_iterable(zip(*source.groups, strict=True))), run)
        return report
    report = _core.Report(fitted.model, settings, reader, min_confidence, thresholds)
    if reader:
        report.read(reader, run)
        warn_of(reader)
        return report

    if weight_column:
        if (frame := Frame.of(X)) is None:
            raise UsageError(f'X has no columns, so it cannot be weighed by "{weight_column}".')
        weights = frame[weight_column]
    beside = [("by", column) for column in given]
    if weights is not None:
        weights = _columns.to_numbers(_columns.to_list(weights), "sample_weight", 0)
        beside.append(("sample_weight", weights))
    done = 0
    for rows in source.batches(X, by=[] if given else names):
        start, done = done, done + len(rows)
        if any(len(values) < done for _, values in beside):
            continue
        if weights is not None:
            rows.set_weights(weights[start:done])
        columns = [column[start:done] for column in given] or source.groups
        report.add(rows, list(chain.from_iterable(zip(*columns, strict=True))), run)
    for name, values in beside:
        if len(values) != done:
            raise DataError(f"there are {done} rows but {len(values)} values in {name}.")
    return report


def _split_columns(by: Any, X: Any) -> tuple[list[str], list[list[str]]]:
    """The names of the columns to split by, and their values unless they are columns of `X`."""
    if by is None or isinstance(by, str):
        return [by] if by else [], []
    if (frame := Frame.of(by)) is not None:
        return frame.names, [_columns.to_categories(frame[name]) for name in frame.names]
    is_short = isinstance(by, list | tuple) and len(by) in (1, 2)
    if is_short and all(isinstance(item, str) for item in by) and _has_columns(X, by):
        return list(by), []
    are_columns = is_short and all(hasattr(c, "__len__") and not isinstance(c, str) for c in by)
    columns = by if are_columns else [by]
    defaults = ["group", "subgroup"]
    names = [str(getattr(c, "name", None) or d) for c, d in zip(columns, defaults, strict=False)]
    return names, [_columns.to_categories(column) for column in columns]


def _has_columns(X: Any, names: Any) -> bool:
    """Whether one or two strings name columns, and are not the groups of one or two rows."""
    if (frame := Frame.of(X)) is not None:
        return len(frame) != len(names) or all(name in frame.names for name in names)
    if isinstance(X, str) or not hasattr(X, "__len__") or len(X) != len(names):
        return True
    first = next(iter(X))
    return isinstance(first, Mapping) and all(name in first for name in names)
