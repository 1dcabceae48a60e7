"""Every form of input gives what a plain list gives, and a bad one names its row."""

import datetime
import enum
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

from bayesift import DataError, TextClassifier, UsageError, _core

COLUMNS = {
    "tuple": tuple,
    "generator": lambda values: (value for value in values),
    "numpy objects": lambda values: np.array(values, object),
    "numpy column": lambda values: np.array(values, object)[:, np.newaxis],
    "pandas objects": lambda values: pd.Series(values, range(len(values), 0, -1), object),
    "pandas strings": lambda values: pd.Series(values, dtype="string[pyarrow]"),
    "pandas arrow": lambda values: pd.Series(values, dtype=pd.ArrowDtype(pa.string())),
    "pandas categories": lambda values: pd.Series(values, dtype="category"),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow large": lambda values: pa.array(values, pa.large_string()),
    "arrow views": lambda values: pa.array(values, pa.string_view()),
    "arrow sliced": lambda values: pa.array([None, "x", "y", *values])[3:],
    "arrow chunks": lambda values: pa.chunked_array([values[:1], [], values[1:]], pa.string()),
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}
FRAMES = [pd.DataFrame, pl.DataFrame, pa.table, dict]
ASKED = ["", "ok", "très bien 天气 😍", "it broke after a week, terrible", "I love it"]


@pytest.fixture(scope="module")
def expected(examples):
    return TextClassifier().fit(*map(list, examples)).predict_proba(ASKED)


@pytest.mark.parametrize("form", COLUMNS)
def test_any_column(form, examples, expected):
    column = COLUMNS[form]
    model = TextClassifier().fit(*(column(list(each)) for each in examples))
    assert_array_equal(model.predict_proba(column(ASKED)), expected)


def test_numpy_strings(examples, expected):
    model = TextClassifier().fit(*map(np.array, examples))
    assert_array_equal(model.predict_proba(np.array(ASKED)), expected)


@pytest.mark.parametrize("form", COLUMNS)
def test_a_missing_text_or_label_names_its_row(form):
    column = COLUMNS[form]
    with pytest.raises(DataError, match="row 2: the text is missing"):
        TextClassifier().fit(column(["a", "b", None]), ["x", "y", "z"])
    with pytest.raises(DataError, match="row 1: the label is missing"):
        TextClassifier().fit(["a", "b", "c"], column(["x", None, "z"]))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (["a", np.nan], "xy", "row 1: the text is missing"),
        (["a", 7], "xy", "row 1: the text has type int"),
        (["a", "\ud800"], "xy", "row 1: the text holds half of a surrogate"),
        ([["a"], "b"], "xy", "row 1: the text has type str, where a list of tokens"),
        (["a", "b"], np.array([1, np.nan]), "row 1: the label is missing"),
        (["a", "b"], pd.array([None, 1], "Int64"), "row 0: the label is missing"),
        (["a", "b"], ["x", ""], "row 1: the label is empty"),
        (["a", "b"], [1, "y"], "mixes strings"),
        (["a", "b"], [["x"], ["y"]], "multi_label=True"),
        (["a", "b"], "xyz", "2 rows but 3 labels"),
        (iter("ab"), "xyz", "more labels"),
        (iter(["a"] * 5000 + [None]), "x" * 5001, "row 5000: the text is missing"),
        ([], [], "no labelled rows"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(DataError, match=message):
        TextClassifier().fit(X, list(y) if isinstance(y, str) else y)


def test_arrow_strings_are_not_copied():
    content = bytearray(b"red")
    offsets = pa.py_buffer(np.array([0, 3], np.int32))
    rows = _core.Rows(pa.StringArray.from_buffers(1, offsets, pa.py_buffer(content)), False, 0)
    content[:] = b"tan"
    assert rows.text(0) == "tan"


def test_a_generator_is_streamed():
    alive = peak = 0

    class Text(str):
        def __del__(self):
            nonlocal alive
            alive -= 1

    def pairs():
        nonlocal alive, peak
        for row in range(60_000):
            alive += 1
            peak = max(peak, alive)
            yield Text(f"word{row % 2}"), row % 2

    assert TextClassifier().fit(pairs()).predict(["word1"]).tolist() == [1]
    assert peak < 20_000


def test_a_bare_string_is_not_taken_for_texts():
    with pytest.raises(FileNotFoundError, match="texts are passed in a list"):
        TextClassifier().fit(["a"], ["x"]).predict("one text")


def test_tokens_are_taken_as_they_are():
    model = TextClassifier("multinomial").fit([["New York", "a"], ("new", "york")], ["x", "y"])
    assert_allclose(model.predict_proba([["New York"], [], ["New"]])[:, 0], [2 / 3, 0.5, 0.5])
    assert model.predict(pl.Series([["york"]])).tolist() == ["y"]
    assert model.explain(["so", "New York"]).evidence[0].feature == "New York"
    with pytest.raises(DataError, match="list of tokens"):
        model.predict(["New York"])


@pytest.mark.parametrize(
    "labels",
    [
        [10, 2],
        [True, False],
        [1.0, 0.5],
        np.array([200, 7], np.uint8),
        np.array([0.3, 0.1], np.float32),
        ["10", "02"],
        ["Spam", "spam"],
        ["None", "NaN"],
        ["very good", "very bad"],
    ],
)
def test_labels_come_back_as_they_came(labels, tmp_path):
    model = TextClassifier().fit(["red", "blue"], labels)
    model.save(tmp_path / "model.bsm")
    wanted = np.array(labels, object if isinstance(labels[0], str) else None)
    for each in (model, pickle.loads(pickle.dumps(model)), model.load(tmp_path / "model.bsm")):
        assert_array_equal(each.predict(["red", "blue"]), wanted, strict=True)
        assert_array_equal(each.classes_, np.sort(wanted))
        assert each.classes_[each.predict_proba(["red"]).argmax()] == labels[0]


Colour = enum.Enum("Colour", "RED BLUE")


@pytest.mark.parametrize(
    "labels",
    [list(Colour), [datetime.date(2020, 1, day) for day in (2, 1)], [(1, 2), (0, 1)], [" a", "b "]],
)
def test_labels_that_no_file_could_hold(labels):
    model = TextClassifier().fit(["red", "blue"], labels)
    assert model.predict(["red", "blue"]).tolist() == labels
    assert model.score(["red", "blue"], labels) == 1


def test_later_labels_widen_the_type_or_are_refused():
    model = TextClassifier().fit(["a", "b"], np.array([0, 1], np.uint8))
    assert model.score(["a", "b"], [False, True]) == 1
    assert model.partial_fit(["c"], [300]).classes_.tolist() == [0, 1, 300]
    assert model.partial_fit(["d"], [0.5]).classes_.tolist() == [0, 0.5, 1, 300]
    with pytest.raises(DataError, match='the label "x"'):
        model.partial_fit(["e"], ["x"])


def test_the_labels_column_is_not_learned_from():
    table = pd.DataFrame({"text": ["red", "blue"], "label": ["a", "b"]})
    model = TextClassifier().fit(table, table.label)
    assert model.predict({"text": "red", "label": "b b b"}).tolist() == ["a"]


def test_several_labels_a_row():
    texts = ["cat", "dog", "cat dog", "fish"] * 20
    sets = [["c"], ["d"], ["c", "d"], []] * 20
    model = TextClassifier(multi_label=True).fit(texts, sets)
    assert list(map(sorted, model.predict(texts))) == sets
    assert model.score(texts[:4], [["c"], ["c", "d"], ["d", "c"], ["d"]]) == 0.5
    table = np.array([[1, 0, 0], [0, 0, 1], [1, 0, 1], [0, 0, 0]] * 20)
    assert_array_equal(model.fit(texts, table).predict(texts), table)


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_with_its_labels(frame, examples, expected):
    texts, labels = map(list, examples)
    table = frame({"id": list(range(len(texts))), "body": texts, "mood": labels})
    for model in (TextClassifier().fit(table), TextClassifier().fit(table, "mood")):
        asked = frame({"note": ["x"] * len(ASKED), "Body": ASKED})
        assert_array_equal(model.predict_proba(asked), expected)
        assert model.score(table) == model.score(texts, labels)


@pytest.mark.parametrize("frame", FRAMES)
def test_mixed_columns_are_the_command_lines(frame, cli, tmp_path):
    columns = {
        "title": ["fine", "fine", "poor", "fine"],
        "body": ["it works", "it broke", "it broke", "works"],
        "price": [1.5, 9.0, None, 2.5],
        "shop": [1, 2, 2, None],
    }
    labels = list("abba")
    pd.DataFrame({**columns, "label": labels}, dtype=object).to_csv(tmp_path / "t.csv", index=False)
    options = ["--text-column=title,body", "--numeric-columns=price", "--category-columns=shop"]
    cli("train", tmp_path / "t.csv", "-o", tmp_path / "m.bsm", "--kind=multinomial", *options)
    theirs = [row["confidence"] for row in cli.predict(tmp_path / "m.bsm", tmp_path / "t.csv")]
    model = TextClassifier("multinomial", numeric_columns="price", category_columns=["shop"])
    for each in (model.fit(frame(columns), labels), model.load(tmp_path / "m.bsm")):
        assert_allclose(each.predict_proba(frame(columns)).max(axis=1), theirs, atol=1e-4)


def test_columns_are_used_by_their_types():
    table = pd.DataFrame({"text": ["same"] * 4, "size": [1, 2, 8, 9], "red": [True, False] * 2})
    model = TextClassifier("multinomial").fit(table, list("aabb"))
    assert model.predict(table).tolist() == list("aabb")
    features = {each.feature.split("=")[0] for each in model.explain(table.iloc[0]).evidence}
    assert features >= {"size"}
    with pytest.raises(UsageError, match='no column "size"'):
        model.predict(table[["text", "red"]])


def test_a_matrix_of_numbers():
    X, y = load_iris(return_X_y=True)
    ours = TextClassifier("gaussian").fit(X, y).predict_proba(X.tolist())
    assert_allclose(ours, GaussianNB().fit(X, y).predict_proba(X), atol=1e-4)


def test_files_and_streams_of_frames(reviews, examples, expected, tmp_path):
    pq.write_table(pa.table(pd.read_csv(reviews)), tmp_path / "r.parquet", row_group_size=100)
    for source in (reviews, str(reviews), [reviews], tmp_path / "r.parquet"):
        model = TextClassifier().fit(source)
        assert_array_equal(model.predict_proba(ASKED), expected)
        assert_array_equal(model.predict(source), model.predict(examples[0]))
        assert model.score(source) == model.score(*examples)
    model = TextClassifier().fit(pd.read_csv(reviews, chunksize=100), "sentiment")
    assert_array_equal(model.predict_proba(ASKED), expected)


def test_a_published_parquet_file(data):
    (path,) = (data / "wild").glob("*.parquet")
    truths = json.loads((data / "wild/truth.json").read_text())
    (truth,) = (each for each in truths if each["file"] == path.name)
    scores = TextClassifier().fit(path).evaluate(path)
    assert {str(label): each.support for label, each in scores.classes.items()} == truth["labels"]


def test_skipped_rows_are_warned_of(tmp_path):
    (tmp_path / "t.csv").write_text("text,label\nred,a\nblue,b\ngreen,\n")
    with pytest.raises(DataError, match=r"line 4.*skip_bad_rows"):
        TextClassifier().fit(tmp_path / "t.csv")
    with pytest.warns(UserWarning, match="line 4"):
        TextClassifier(skip_bad_rows=True).fit(tmp_path / "t.csv")
