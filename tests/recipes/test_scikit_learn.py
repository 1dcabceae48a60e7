"""Each textbook kind, through the command, gives scikit-learn's labels and probabilities."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, naive_bayes
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import OrdinalEncoder

TEXT_KINDS = {
    "multinomial": naive_bayes.MultinomialNB,
    "complement": naive_bayes.ComplementNB,
    "bernoulli": naive_bayes.BernoulliNB,
}
IMDB_ACCURACY = {"multinomial": 0.8136, "complement": 0.8136, "bernoulli": 0.82576}
SKLEARN_TOKENS = ["--tokens", "sklearn", "--keep-html"]

with_and_without_weights = pytest.mark.parametrize(
    "weighted", [False, True], ids=["plain", "weighted"]
)
on_bundled_sets = pytest.mark.parametrize("name", ["iris", "wine", "digits"])


def random_weights(count):
    return np.random.default_rng(0).uniform(0.1, 3, count).round(3)


@pytest.fixture
def compare(cli, tmp_path):
    """Trains the command on a frame and `peer` on its matrix; returns the labels both predict."""

    def run(peer, train, test, options, weighted):
        (train_frame, train_matrix), (test_frame, test_matrix) = train, test
        weights = random_weights(len(train_frame)) if weighted else None
        peer.fit(train_matrix, train_frame["label"].astype(str), sample_weight=weights)
        if weighted:
            train_frame = train_frame.assign(weight=weights)
            options = [*options, "--weight-column", "weight"]
        model = tmp_path / "model"
        cli(
            "train",
            "-",
            "--label-column",
            "label",
            *options,
            "-o",
            model,
            stdin=train_frame.to_csv(index=False),
        )
        rows = tmp_path / "test.csv"
        test_frame.to_csv(rows, index=False)
        answers = cli.predict(model, rows, "--keep", "none", "--top", len(peer.classes_))

        labels = [answer["prediction"] for answer in answers]
        assert labels == list(peer.predict(test_matrix))
        ours = pd.DataFrame(
            [{top["label"]: top["probability"] for top in answer["top"]} for answer in answers]
        )
        np.testing.assert_allclose(
            ours[peer.classes_], peer.predict_proba(test_matrix), rtol=0, atol=1e-4
        )
        return labels

    return run


def with_counts(train, test, **options):
    """Each frame beside the matrix that CountVectorizer makes of its texts."""
    vectorizer = CountVectorizer(**options)
    return (train, vectorizer.fit_transform(train["text"])), (
        test,
        vectorizer.transform(test["text"]),
    )


def read_set(data_set, name):
    return [
        pd.read_csv(data_set(name, part), names=["text", "label"], header=0, na_filter=False)
        for part in ("train", "test")
    ]


@pytest.fixture(scope="module")
def imdb(data_set):
    return with_counts(*read_set(data_set, "imdb"))


def bundled(name):
    """The columns of one of scikit-learn's own sets, and their labels."""
    features, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    return pd.DataFrame(features).add_prefix("x"), labels


@with_and_without_weights
@pytest.mark.parametrize("kind", TEXT_KINDS)
def test_text_kinds_on_imdb(compare, imdb, kind, weighted):
    labels = compare(TEXT_KINDS[kind](), *imdb, ["--kind", kind, *SKLEARN_TOKENS], weighted)
    if not weighted:
        test_frame, _ = imdb[1]
        assert np.mean(test_frame["label"] == labels) == pytest.approx(
            IMDB_ACCURACY[kind], abs=1e-6
        )


@pytest.mark.parametrize("name", ["de_germeval2018", "th_wisesight", "banking77"])
def test_pairs_presence_and_smoothing_in_other_scripts_and_many_classes(compare, data_set, name):
    train, test = (frame[frame["text"].str.strip() != ""] for frame in read_set(data_set, name))
    options = [
        "--kind",
        "multinomial",
        "--ngrams",
        2,
        "--presence",
        "--alpha",
        0.3,
        *SKLEARN_TOKENS,
    ]
    parts = with_counts(train, test[::4], ngram_range=(1, 2), binary=True)
    compare(naive_bayes.MultinomialNB(alpha=0.3), *parts, options, weighted=False)


@with_and_without_weights
@on_bundled_sets
@pytest.mark.parametrize("kind", TEXT_KINDS)
def test_text_kinds_on_measurements_spelled_as_words(compare, kind, name, weighted):
    columns, labels = bundled(name)
    counts = (8 * (columns - columns.min()) / (columns.max() - columns.min())).fillna(0).astype(int)
    texts = ["row " + " ".join(np.repeat(columns.columns, row)) for row in counts.to_numpy()]
    frame = pd.DataFrame({"text": texts, "label": labels})
    compare(TEXT_KINDS[kind](), *with_counts(frame[::2], frame[1::2]), ["--kind", kind], weighted)


@with_and_without_weights
@on_bundled_sets
def test_gaussian(compare, name, weighted):
    columns, labels = bundled(name)
    train, test = ((columns.assign(label=labels)[half::2], columns[half::2]) for half in range(2))
    compare(naive_bayes.GaussianNB(), train, test, ["--kind", "gaussian"], weighted)


@with_and_without_weights
@on_bundled_sets
def test_categorical(compare, name, weighted):
    columns, labels = bundled(name)
    columns = columns.round()
    # The training rows are asked again, since scikit-learn refuses a value that it has not seen.
    rows = columns.assign(label=labels), OrdinalEncoder().fit_transform(columns)
    compare(naive_bayes.CategoricalNB(), rows, rows, ["--kind", "categorical"], weighted)
