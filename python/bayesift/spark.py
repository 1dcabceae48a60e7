"""Training and predicting on Spark, as a Spark ML estimator and its model."""

import math
import os
from collections.abc import Iterable, Iterator
from typing import Any, Self

try:
    import pyarrow as pa
    from pyspark.ml import Estimator, Model
except ImportError as error:
    raise ImportError("This needs the extra [spark]: pip install 'pyspark[sql]'") from error
from pyspark.ml.functions import array_to_vector, vector_to_array
from pyspark.ml.linalg import VectorUDT
from pyspark.ml.param import Param, Params
from pyspark.ml.param.shared import HasLabelCol, HasPredictionCol, HasProbabilityCol, HasWeightCol
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWritable,
    DefaultParamsWriter,
)
from pyspark.sql import Column, DataFrame, functions, types
from pyspark.sql.pandas.types import from_arrow_type

import bayesift
from bayesift import _core, _options, _spark_tasks
from bayesift._fitted import Fitted
from bayesift._parameters import Parameters

__all__ = ["TextClassifier", "TextClassifierModel"]

# How many tables of counts one task, or in the end the driver, adds up.
_FAN_IN = 8
_SAVED_PART_BYTES = 1 << 24

_LABEL_TYPES = {
    "boolean": "bool",
    "tinyint": "int8",
    "smallint": "int16",
    "int": "int32",
    "bigint": "int64",
    "float": "float32",
    "double": "float64",
}


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


# The library's options for a model, by the names that they have here.
_MODEL_OPTIONS = {
    _camel_case(name): name for name, option in _options.OPTIONS.items() if not option.is_for_files
}


class _Params(HasLabelCol, HasWeightCol, HasPredictionCol, HasProbabilityCol):
    def __init__(self, **values: Any) -> None:
        super().__init__()
        self._setDefault(
            textCol="text",
            numericCols=[],
            categoryCols=[],
            vectorCol="",
            confidenceCol="confidence",
        )
        self._setDefault(
            **{ours: getattr(Parameters, name) for ours, name in _MODEL_OPTIONS.items()}
        )
        self.setParams(**values)

    def setParams(self, **values: Any) -> Self:
        if unknown := [name for name in values if name not in {each.name for each in self.params}]:
            raise TypeError(f"{type(self).__name__} has no parameter {unknown[0]!r}.")
        self._set(**values)
        return self


def _declare_params() -> None:
    """Gives `_Params` its own parameters, and each of them all a getter and a setter."""
    own = {ours: _options.describe(name) for ours, name in _MODEL_OPTIONS.items()} | {
        "textCol": "The column of texts, or of arrays of tokens.",
        "numericCols": "Columns of numbers to use beside the text.",
        "categoryCols": "Columns of categories to use beside the text.",
        "vectorCol": "A column of vectors or arrays of numbers, such as an encoder gives.",
        "confidenceCol": "The column for the probability of the prediction.",
    }
    for name, text in own.items():
        setattr(_Params, name, Param(Params._dummy(), name, text))
    for name in [*own, "labelCol", "weightCol", "predictionCol", "probabilityCol"]:
        title = name[0].upper() + name[1:]
        setattr(_Params, f"get{title}", lambda self, name=name: self.getOrDefault(name))
        setattr(_Params, f"set{title}", lambda self, value, name=name: self._set(**{name: value}))


_declare_params()


class TextClassifier(_Params, Estimator, DefaultParamsReadable, DefaultParamsWritable):
    """Counts on the executors, adds the parts up in a tree, and makes the model on the driver.

    It takes the options of `bayesift.TextClassifier` in camel case; `explainParams()` lists them.
    """

    def _fit(self, dataset: DataFrame) -> "TextClassifierModel":
        parameters = self._parameters(dataset)
        _core.Settings.parse(_options.to_texts(vars(parameters)))  # Fails before any job starts.
        rows, label_type = self._training_rows(dataset, parameters)
        training = _spark_tasks.Training(parameters, label_type, rows.columns)
        if name := self.getVectorCol():
            first = rows.select(functions.array_size(_column(name))).dropna().first()
            if first is None:
                raise _core.DataError(f'no row has a vector in "{name}". Check vectorCol.')
            training.vector_size = first[0]
        # mapInArrow fails on a name with a dot.
        rows = rows.toDF(*(f"c{index}" for index in range(len(rows.columns))))
        model = TextClassifierModel(training.finish(_count_in_a_tree(rows, training)))
        self._copyValues(model)
        return model

    def _parameters(self, dataset: DataFrame) -> Parameters:
        parameters = Parameters(
            **{name: self.getOrDefault(ours) for ours, name in _MODEL_OPTIONS.items()},
            label_column=self.getLabelCol(),
            weight_column=self.getWeightCol() if self.isDefined("weightCol") else None,
            numeric_columns=self.getNumericCols(),
            category_columns=self.getCategoryCols(),
            vector_column=self.getVectorCol() or None,
        )
        if parameters.keep_label_case is None:
            parameters.keep_label_case = True
        if isinstance(parameters.stop_words, str):
            # The executors may not have the file.
            parameters.stop_words = _core.read_stop_words(parameters.stop_words)
        if _reads_text(parameters.kind) and self.getTextCol():
            parameters.text_column = self.getTextCol()
            if isinstance(_type_of(dataset, self.getTextCol()), types.ArrayType):
                parameters.tokens = "given"
        return parameters

    def _training_rows(self, dataset: DataFrame, parameters: Parameters) -> tuple[DataFrame, str]:
        label = self.getLabelCol()
        found = _type_of(dataset, label)
        several = isinstance(found, types.ArrayType)
        label_type = _LABEL_TYPES.get((found.elementType if several else found).simpleString(), "")
        labels = _column(label)
        if not label_type:
            labels = labels.cast("array<string>" if several else "string")
        others = [*_feature_columns(parameters), *_options.as_list(parameters.weight_column)]
        return dataset.select(
            *_inputs(dataset, dict.fromkeys(others)), labels.alias(label)
        ), label_type


class TextClassifierModel(_Params, Model, DefaultParamsReadable, DefaultParamsWritable):
    """Adds the columns `prediction`, `confidence` and `probability`, a vector over `classes`."""

    def __init__(self, model: _core.Model | None = None) -> None:
        super().__init__()
        self._model: Any = model
        # The context, and the model as broadcast in it.
        self._shipped: tuple[Any, Any] = (None, None)

    @classmethod
    def fromFile(cls, path: str | os.PathLike[str]) -> Self:
        """From an ordinary model file on the driver."""
        model = cls(_core.Model.load(path))
        schema = model._model.schema()
        return model.setParams(
            textCol=next(iter(schema.text), "" if schema.vector.size else "text"),
            numericCols=schema.numeric,
            categoryCols=schema.category,
            vectorCol=schema.vector.name,
        )

    def export(self, path: str | os.PathLike[str]) -> None:
        """Writes an ordinary model file on the driver."""
        self._model.save(path)

    def toLocal(self) -> "bayesift.TextClassifier":
        """The same model for use without Spark, such as to explain a prediction."""
        return bayesift.TextClassifier._of(self._model)

    @property
    def classes(self) -> list[Any]:
        return list(Fitted(self._model).classes.tolist())

    def write(self) -> "_ModelWriter":
        return _ModelWriter(self)

    @classmethod
    def read(cls) -> "_ModelReader":
        return _ModelReader(cls)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        answers = self._answers(dataset)
        outputs = {
            self.getPredictionCol(): answers["prediction"],
            self.getOrDefault("confidenceCol"): answers["confidence"],
            self.getProbabilityCol(): array_to_vector(answers["probability"]),
        }
        outputs.pop("", None)
        if taken := [name for name in outputs if name in dataset.columns]:
            raise _core.UsageError(f'there is a column "{taken[0]}" already. Name another for it.')
        return dataset.withColumns(outputs)

    def _answers(self, dataset: DataFrame) -> Column:
        context = dataset.sparkSession.sparkContext
        fitted, schema = Fitted(self._model), self._model.schema()
        if self._shipped[0] is not context:
            # A worker unpickles a broadcast value once, and keeps it from task to task.
            self._shipped = context, context.broadcast(fitted)
        shipped = self._shipped[1]
        parameters = Parameters(numeric_columns=schema.numeric, category_columns=schema.category)
        if schema.vector.size:
            parameters.vector_column = self.getVectorCol() or schema.vector.name
            if parameters.vector_column not in dataset.columns:
                raise _core.UsageError(f"{schema.vector.need()}. Add it, or set vectorCol.")
        if _reads_text(fitted.options["kind"]) and self.getTextCol():
            parameters.text_column = schema.text if len(schema.text) > 1 else self.getTextCol()
        names = _feature_columns(parameters)

        def predict(*columns: pa.Array) -> pa.Array:
            named = dict(zip(names, columns, strict=True))
            return _spark_tasks.predict(shipped.value, named, parameters)

        label = from_arrow_type(pa.array(fitted.classes).type).simpleString()
        label = f"array<{label}>" if fitted.multi_label else label
        result = f"prediction {label}, confidence double, probability array<double>"
        return functions.arrow_udf(predict, result)(*_inputs(dataset, names))


class _ModelWriter(DefaultParamsWriter):
    """Writes through Spark, so that any of its file systems will do."""

    def saveImpl(self, path: str) -> None:
        super().saveImpl(path)
        content = self.instance._model.to_bytes()
        starts = range(0, len(content), _SAVED_PART_BYTES)
        parts = {"start": starts, "bytes": [content[at : at + _SAVED_PART_BYTES] for at in starts]}
        self.sparkSession.createDataFrame(pa.table(parts)).write.parquet(f"{path}/data")


class _ModelReader(DefaultParamsReader):
    def load(self, path: str) -> TextClassifierModel:
        model: TextClassifierModel = super().load(path)
        parts = self.sparkSession.read.parquet(f"{path}/data").toArrow().sort_by("start")
        model._model = _core.Model.from_bytes(b"".join(parts["bytes"].to_pylist()))
        return model


def _count_in_a_tree(rows: DataFrame, training: _spark_tasks.Training) -> pa.Table:
    counts = rows.mapInArrow(training.count, _spark_tasks.COUNTS)
    tables = rows.rdd.getNumPartitions()
    while tables > _FAN_IN:
        tables = math.ceil(tables / _FAN_IN)
        groups = counts.repartitionById(tables, functions.spark_partition_id() % tables)
        counts = groups.mapInArrow(training.merge, _spark_tasks.COUNTS)
    return counts.toArrow()


def _reads_text(kind: str) -> bool:
    return _core.Settings.parse({"kind": kind}).reads_text


def _feature_columns(parameters: Parameters) -> list[str]:
    groups = parameters.text_column, parameters.numeric_columns, parameters.category_columns
    return [
        name for group in (*groups, parameters.vector_column) for name in _options.as_list(group)
    ]


def _column(name: str) -> Column:
    """Quoted, since a dot in a name would mean a field."""
    return functions.col("`" + name.replace("`", "``") + "`").alias(name)


def _inputs(dataset: DataFrame, names: Iterable[str]) -> Iterator[Column]:
    """The columns of these names. Arrow carries Spark ML's vectors only as arrays."""
    for name in names:
        is_vector = isinstance(_type_of(dataset, name), VectorUDT)
        yield vector_to_array(_column(name), "float32").alias(name) if is_vector else _column(name)


def _type_of(dataset: DataFrame, name: str) -> Any:
    return dataset.select(_column(name)).schema[0].dataType
