"""What Spark's executors run. It does without scikit-learn and Spark ML, which load slowly."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from bayesift import _core, _options
from bayesift._fitted import Fitted, separator_of
from bayesift._inputs import Input
from bayesift._labels import Labels
from bayesift._parameters import Parameters

# The column of what `count` and `merge` yield.
COUNTS = "counts binary"


@dataclass
class Training:
    """The steps of one fit. Each task starts from nothing, so Spark may run it again."""

    parameters: Parameters
    label_type: str
    # Of the columns of the rows, in order.
    names: list[str]
    vector_size: int = 0

    def count(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        run = _core.Run(None, False)
        trainer = self._start(run)
        for rows in self._rows(batches, run):
            trainer.add(rows)
        yield _export(trainer)

    def merge(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        yield _export(self._sum(batches, _core.Run(None, False)))

    def finish(self, counts: pa.Table) -> _core.Model:
        with _core.Run(None, None) as run:
            return self._sum(counts.to_batches(), run).finish()

    def _start(self, run: _core.Run) -> _core.Trainer:
        settings = _core.Settings.parse(_options.to_texts(vars(self.parameters)))
        return _core.Trainer.start(settings, self._schema(), run)

    def _schema(self) -> _core.Schema:
        schema = _core.Schema()
        schema.text = _options.as_list(self.parameters.text_column)
        schema.numeric = _options.as_list(self.parameters.numeric_columns)
        schema.category = _options.as_list(self.parameters.category_columns)
        vectors = str(self.parameters.vector_column or "")
        schema.vector = _core.VectorColumn(vectors, self.vector_size, "", "")
        schema.label, schema.label_type = str(self.parameters.label_column), self.label_type
        schema.weight_column = str(self.parameters.weight_column or "")
        return schema

    def _sum(self, batches: Iterable[pa.RecordBatch], run: _core.Run) -> _core.Trainer:
        trainer = self._start(run)
        for batch in batches:
            for part in batch["counts"].to_pylist():
                trainer.import_counts(part)
        return trainer

    def _rows(self, batches: Iterable[pa.RecordBatch], run: _core.Run) -> Iterator[_core.Rows]:
        parameters = vars(self.parameters)
        labels = Labels(self.label_type, separator_of(_options.to_texts(parameters)))
        source = Input(parameters, run, labels=labels)
        source.schema, source.tokens = self._schema(), self.parameters.tokens == "given"
        return source.batches(batch.rename_columns(self.names) for batch in batches)


def _export(trainer: _core.Trainer) -> pa.RecordBatch:
    return pa.record_batch({"counts": [trainer.export_counts()]})


def predict(fitted: Fitted, columns: dict[str, pa.Array], parameters: Parameters) -> pa.Array:
    """A struct of the prediction, its probability and that of each class, for each row."""
    run = _core.Run(None, False)
    (rows,) = Input(vars(parameters), run, fitted).batches(columns)
    probabilities = np.exp(fitted.log_probabilities(rows, run))
    classes = pa.array(fitted.classes)
    prediction: Any
    if fitted.multi_label:
        prediction = pa.array(fitted.chosen(rows, None, run), pa.list_(classes.type))
    else:
        prediction = classes.take(probabilities.argmax(axis=1))
    offsets = np.arange(len(rows) + 1, dtype=np.int32) * len(classes)
    fields = {
        "prediction": prediction,
        "confidence": pa.array(probabilities.max(axis=1)),
        "probability": pa.ListArray.from_arrays(offsets, probabilities.ravel()),
    }
    return pa.StructArray.from_arrays(list(fields.values()), list(fields))
