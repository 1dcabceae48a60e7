"""Vectors from columns and from encoders."""

import json
import os
import pickle
import shutil
import zlib
from pathlib import Path

import huggingface_hub
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score

from bayesift import DataError, ModelError, OnnxEncoder, TextClassifier, UsageError
from docs.pages import run_python

NAME = "Xenova/all-MiniLM-L6-v2"
FEW = {
    "The puppy barked": "animals",
    "A kitten purrs": "animals",
    "Horses gallop": "animals",
    "The soup was salty": "food",
    "A slice of pizza": "food",
    "Bread with butter": "food",
}
# These share no word with those.
UNSEEN = {"dogs howling": "animals", "spaghetti for dinner": "food", "wild elephants": "animals"}


def bag(texts):
    """A stand-in for an encoder, which hashes words."""
    matrix = np.zeros((len(texts), 16), np.float32)
    for vector, text in zip(matrix, texts, strict=True):
        for word in text.split():
            vector[zlib.crc32(word.encode()) % 16] += 1
    return matrix


class Counting:
    def __init__(self):
        self.texts = []

    def encode(self, texts):
        self.texts += texts
        return bag(texts).tolist()


@pytest.fixture(scope="module")
def rows(examples):
    texts, labels = map(list, examples)
    return texts, bag(texts), labels


@pytest.fixture(scope="module")
def fitted(rows):
    texts, matrix, labels = rows
    return TextClassifier(vector_column="vector").fit({"text": texts, "vector": matrix}, labels)


@pytest.fixture(scope="module")
def folder():
    """Where the real encoder is. Tests that need it are skipped without access, but fail in CI."""
    try:
        commit = OnnxEncoder(NAME).identity()[0].rpartition("@")[2]
    except UsageError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    return Path(huggingface_hub.hf_hub_download(NAME, "tokenizer.json", revision=commit)).parent


@pytest.mark.parametrize(
    "make",
    [
        lambda texts, matrix: {"text": texts, "vector": matrix.astype(float).tolist()},
        lambda texts, matrix: {"text": texts, "vector": np.asfortranarray(matrix)},
        lambda texts, matrix: pd.DataFrame({"text": texts, "vector": list(matrix)}),
        lambda texts, matrix: pl.DataFrame({"text": texts, "vector": matrix}),
        lambda texts, matrix: pl.DataFrame({"text": texts, "vector": matrix.tolist()}),
        lambda texts, matrix: pa.table({"text": texts, "vector": list(matrix)}),
        lambda texts, matrix: pa.record_batch(
            {"text": texts, "vector": pa.FixedSizeListArray.from_arrays(matrix.ravel(), 16)}
        ),
        lambda texts, matrix: [
            {"text": t, "vector": v} for t, v in zip(texts, matrix, strict=True)
        ],
    ],
)
@pytest.mark.parametrize("name", ["vector", None])
def test_every_kind_of_table_gives_the_same_model(rows, fitted, make, name):
    texts, matrix, labels = rows
    model = TextClassifier(vector_column=name).fit(make(texts, matrix), labels)
    assert model._fitted().model.to_bytes() == fitted._fitted().model.to_bytes()
    wanted = fitted.predict_proba({"text": texts, "vector": matrix})
    assert_array_equal(model.predict_proba(make(texts, matrix)), wanted)


def test_files_and_tables_with_their_labels(rows, fitted, cli, tmp_path):
    texts, matrix, labels = rows
    frame = pd.DataFrame({"vector": list(matrix), "text": texts, "label": labels})
    pq.write_table(pa.table(frame), tmp_path / "rows.parquet")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    wanted = fitted.predict_proba(frame)
    for X in (frame, tmp_path / "rows.parquet", tmp_path / "rows.csv"):
        model = TextClassifier(vector_column="vector").fit(X)
        assert_array_equal(model.predict_proba(X), wanted)
        assert model.score(X) == fitted.score(frame, labels)
    fitted.save(tmp_path / "model.bsm")
    answers = cli.predict(tmp_path / "model.bsm", tmp_path / "rows.csv")
    assert_allclose([each["confidence"] for each in answers], wanted.max(axis=1), atol=1e-3)


def test_a_matrix_alone():
    random = np.random.default_rng(0)
    y = random.integers(3, size=200)
    X = random.normal(size=(200, 8)) + 4 * np.eye(8)[y]
    model = TextClassifier(vector_column="vector")
    assert cross_val_score(model, X, y, cv=2).min() > 0.9
    assert model.fit(X, y).explain({"vector": X[0]}).evidence[0].feature == "(vector)"
    assert model.predict_proba(X[:0]).shape == (0, 3)


def test_bad_vectors_are_named_by_their_row(fitted):
    good = [1.0] * 16
    for bad, complaint in [(None, "missing"), ([1.0], "not 16"), ([np.nan] * 16, "finite")]:
        with pytest.raises(DataError, match=f"row 1: .*{complaint}"):
            fitted.predict({"text": ["a", "b"], "vector": [good, bad]})
    with pytest.raises(DataError, match="2 rows but 1 vectors"):
        fitted.predict({"text": ["a", "b"], "vector": [good]})
    for X in (["a"], {"text": ["a"]}):
        with pytest.raises(UsageError, match="vector of 16 numbers"):
            fitted.predict(X)


def test_an_encoder_fills_the_column(rows, fitted, reviews):
    texts, matrix, labels = rows
    wanted = fitted.predict_proba({"text": texts, "vector": matrix})
    encoder = Counting()
    model = TextClassifier(encoder=encoder).fit(iter(texts), labels)
    assert sorted(encoder.texts) == sorted(set(texts))
    assert_array_equal(model.predict_proba(texts), wanted)
    assert model.predict(["", "good"], min_confidence=0)[0] is None

    model = pickle.loads(pickle.dumps(TextClassifier(encoder=bag).fit(reviews)))
    table = pd.read_csv(reviews)
    for X in (texts, reviews, table):
        assert_array_equal(model.predict_proba(X), wanted)
    assert_array_equal(TextClassifier(encoder=bag).fit(table).predict_proba(texts), wanted)
    assert model.evaluate(reviews).accuracy == model.score(table)
    assert (
        model.report(reviews, by="product")
        .to_frame()
        .equals(model.report(table, by="product").to_frame())
    )
    assert [s.row for s in model.audit(reviews).suspects] == [
        s.row for s in model.audit(texts, labels).suspects
    ]


def test_changes_need_only_the_texts(rows):
    texts, _, labels = rows

    def of(part):
        return TextClassifier(encoder=bag).fit(texts[part], labels[part])

    def content(model):
        return model._fitted().model.to_bytes()

    first, rest, whole = slice(200), slice(200, None), slice(None)
    assert content(of(first).partial_fit(texts[rest], labels[rest])) == content(of(whole))
    assert content(of(rest).merge(of(first))) == content(of(whole))
    assert content(of(whole).forget(texts[rest], labels[rest])) == content(of(first))
    model = of(whole).correct(["I love it"], ["negative"]).compact()
    assert model.predict(["I love it"]) == ["negative"]
    with pytest.raises(ModelError, match="different encoders"):
        of(first).merge(TextClassifier(encoder=Counting()).fit(texts, labels))


def test_unlabelled_rows_need_no_vectors(rows, reviews):
    texts, _, labels = rows
    for unlabelled in (texts[60:], reviews):
        encoder = Counting()
        model = TextClassifier(encoder=encoder).fit(texts[:60], labels[:60], unlabelled=unlabelled)
        assert set(encoder.texts) == set(texts[:60])
        assert model.unlabelled_gain_ is not None


def test_a_file_names_its_encoder_and_runs_nothing(rows, cli, tmp_path):
    texts, matrix, labels = rows
    model, path = TextClassifier(encoder=bag).fit(texts, labels), tmp_path / "model.bsm"
    model.save(path)
    with pytest.raises(UsageError, match=r"from the encoder bag.*set encoder"):
        TextClassifier.load(path).predict(texts)
    assert "from the encoder bag" in cli.error("predict", "-m", path, "-t", "good", status=2)
    wanted = model.predict_proba(texts)
    assert_array_equal(TextClassifier.load(path, encoder=bag).predict_proba(texts), wanted)
    table = {"text": texts, "vector": matrix}
    assert_array_equal(TextClassifier.load(path).predict_proba(table), wanted)
    with pytest.raises(DataError, match="model needs 16"):
        TextClassifier.load(path, encoder=lambda texts: bag(texts)[:, :8]).predict(texts)


@pytest.mark.parametrize(
    ("encoder", "complaint"),
    [
        (7, "encoder is"),
        ("./no/such/folder", "neither a folder"),
        (lambda texts: [[1.0]], "a row for each"),
    ],
)
def test_what_is_no_encoder(encoder, complaint):
    with pytest.raises(ValueError, match=complaint):
        TextClassifier(encoder=encoder).fit(list(FEW), list(FEW.values()))


def test_the_real_encoder_gives_the_published_similarities(folder):
    """They are from the documentation of Sentence Transformers, for the same weights."""
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = OnnxEncoder(NAME).encode(texts)
    wanted = [[1, 0.6660, 0.1046], [0.6660, 1, 0.1411], [0.1046, 0.1411, 1]]
    assert_allclose(vectors @ vectors.T, wanted, atol=1e-3)
    assert_array_equal(OnnxEncoder(NAME).encode(texts[1:2])[0], vectors[1])
    long = OnnxEncoder(NAME).encode(["rain " * 254 + "sun " * 9999, "rain " * 254])
    assert_array_equal(*long)
    assert OnnxEncoder(NAME).encode([]).shape == (0, 384)


def test_the_real_encoder_knows_words_that_the_rows_lack(folder, cli, tmp_path, monkeypatch):
    path = tmp_path / "model.bsm"
    TextClassifier(encoder=NAME).fit(list(FEW), list(FEW.values())).save(path)
    recorded = cli.json("inspect", "-m", path)["columns"]["vector"]
    assert recorded == {"name": "vector", "size": 384, "encoder": f"{NAME}@{folder.name}"}

    # A loaded model looks on this machine and nowhere else.
    download, asked = huggingface_hub.hf_hub_download, []

    def from_an_empty_cache(*arguments, local_files_only, **options):
        asked.append(local_files_only)
        return download(*arguments, **options, local_files_only=True, cache_dir=tmp_path)

    loaded = TextClassifier.load(path)
    with monkeypatch.context() as patch, pytest.raises(UsageError, match="not on this machine"):
        patch.setattr(huggingface_hub, "hf_hub_download", from_an_empty_cache)
        loaded.predict(list(UNSEEN))
    assert asked == [True]
    assert loaded.predict(list(UNSEEN)).tolist() == list(UNSEEN.values())

    own = tmp_path / "encoder"
    shutil.copytree(folder, own, symlinks=False)
    assert TextClassifier.load(path, encoder=own).score(list(UNSEEN), list(UNSEEN.values())) == 1
    (own / "1_Pooling").mkdir()
    (own / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    with pytest.raises(UsageError, match="differ from those that it was trained with"):
        TextClassifier.load(path, encoder=own).predict(list(UNSEEN))


def test_the_examples_of_the_docs(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_python("docs/vectors.md")
