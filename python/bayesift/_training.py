"""What starts from labelled rows alone: a new model, or an audit."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from bayesift import _core, _options, results
from bayesift._fitted import Fitted, separator_of
from bayesift._inputs import Input, warn_of
from bayesift._labels import Labels


def train(
    parameters: Mapping[str, Any],
    X: Any,
    y: Any,
    weights: Any,
    run: _core.Run,
    *,
    classes: Any = None,
    unlabelled: Any = None,
) -> Fitted:
    labels = _new_labels(parameters)
    source = Input(parameters, run, labels=labels)
    reader = source.reader(X, y, weights)
    if reader and source.must_encode(reader):
        rows = source.load(reader)
        schema = source.schema or reader.schema()
        trainer = _core.Trainer.start(reader.settings(), schema, run)
        trainer.add(rows)
    elif reader:
        schema = reader.schema()
        trainer = _core.Trainer.start(reader.settings(), schema, run)
        trainer.add_files(reader, run)
        warn_of(reader)
    else:
        settings, schema, batches = _opened(parameters, source, labels, X, y, weights)
        trainer = _core.Trainer.start(settings, schema, run)
        for rows in batches:
            trainer.add(rows)
    for rows in source.unlabelled(unlabelled, schema):
        trainer.add_unlabelled(rows)
    model = trainer.finish()
    # A file may turn out to have several labels a row.
    labels.type, labels.separator = labels.type or "", separator_of(_core.option_values(model))
    if classes is not None:
        labels.declare(classes)
    return Fitted(model, labels)


def audit(
    parameters: Mapping[str, Any], X: Any, y: Any, weights: Any, run: _core.Run
) -> results.Audit:
    labels = _new_labels(parameters)
    source = Input(parameters, run, labels=labels)
    if reader := source.reader(X, y, weights):
        rows = source.load(reader)
        settings, schema = reader.settings(), source.schema or reader.schema()
    else:
        settings, schema, batches = _opened(parameters, source, labels, X, y, weights)
        rows = _core.concatenate(list(batches))
    return results.audit_of(_core.audit(rows, settings, schema, run), rows, labels, source.tokens)


def _new_labels(parameters: Mapping[str, Any]) -> Labels:
    return Labels(separator=separator_of(_options.to_texts(parameters)))


def _opened(
    parameters: Mapping[str, Any], source: Input, labels: Labels, X: Any, y: Any, weights: Any
) -> tuple[_core.Settings, _core.Schema, Iterable[_core.Rows]]:
    """The batches of data in memory, and the settings and columns that the first one tells."""
    batches = source.batches(X, y, weights)
    first = next(batches)
    schema = source.schema or _core.Schema()
    schema.label_type = labels.type or ""
    texts = {"keep-label-case": "true"} | _options.to_texts(parameters)
    if labels.separator is not None:  # The first rows may have turned it on.
        texts["multi-label"] = "true"
    if source.tokens:
        texts["tokens"] = "given"
    return _core.Settings.parse(texts), schema, chain([first], batches)
