"""The tables of docs/migrating.md hold, as they are written there."""

import csv
import re
from pathlib import Path

import pytest
from numpy.testing import assert_allclose
from sklearn import naive_bayes
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.pipeline import make_pipeline

from bayesift import TextClassifier
from docs.pages import table
from docs.shell import Shell

PAGE = "docs/migrating.md"
SETTINGS = table(PAGE, "setting", "`TextClassifier`")
FASTTEXT = table(PAGE, "fastText", "command line", "Python")


@pytest.fixture(scope="module")
def rows(reviews):
    with reviews.open(newline="", encoding="utf-8") as file:
        return [(row["review"], row["sentiment"]) for row in csv.DictReader(file)]


def keywords(code):
    return eval(f"dict({code})", {"ENGLISH_STOP_WORDS": ENGLISH_STOP_WORDS})


@pytest.mark.parametrize(("theirs", "ours"), SETTINGS, ids=lambda code: code[0])
def test_a_setting_gives_the_same_probabilities(rows, theirs, ours):
    texts, labels = zip(*rows[:211], strict=True)
    vectorizer, estimator = CountVectorizer(), naive_bayes.MultinomialNB()
    if theirs[0].endswith("NB()"):
        estimator = eval(theirs[0], vars(naive_bayes).copy())
    else:
        for name, value in keywords(theirs[0]).items():
            (estimator if hasattr(estimator, name) else vectorizer).set_params(**{name: value})
    pipeline = make_pipeline(vectorizer, estimator).fit(texts, labels)
    base = {"kind": "multinomial", "tokens": "sklearn", "keep_html": True}
    model = TextClassifier(**base | keywords(ours[0])).fit(texts, labels)
    asked = [text for text, _ in rows[211:]]
    assert_allclose(model.predict_proba(asked), pipeline.predict_proba(asked), atol=1e-4)


@pytest.mark.filterwarnings("ignore:Your stop_words")
@pytest.mark.parametrize(
    ("vectorizer", "estimator", "matching", "differing"),
    [
        (
            CountVectorizer(),
            naive_bayes.ComplementNB(class_prior=[0.9, 0.1]),
            {"kind": "complement"},
            {"priors": {"negative": 0.9, "positive": 0.1}},
        ),
        (
            CountVectorizer(stop_words=["it", "The", "not good"]),
            naive_bayes.MultinomialNB(),
            {"kind": "multinomial", "stop_words": ["it"]},
            {"stop_words": ["it", "The", "not good"]},
        ),
    ],
    ids=["priors", "stop words"],
)
def test_the_settings_that_differ(rows, vectorizer, estimator, matching, differing):
    texts, labels = zip(*rows, strict=True)
    theirs = make_pipeline(vectorizer, estimator).fit(texts, labels).predict_proba(texts)

    def gap(settings):
        model = TextClassifier(tokens="sklearn", keep_html=True, **settings).fit(texts, labels)
        return abs(model.predict_proba(texts) - theirs).max()

    assert gap(matching) < 1e-4 < gap(matching | differing)


@pytest.fixture
def fasttext_files(rows):
    lines = "".join(f"__label__{label} {text}\n" for text, label in rows)
    for name in ("train.txt", "test.txt"):
        Path(name).write_text(lines, encoding="utf-8")


@pytest.mark.usefixtures("fasttext_files")
def test_the_commands_for_users_of_fasttext():
    with Shell() as shell:
        for _, code, _ in FASTTEXT:
            for command in code:
                is_option = command.startswith("--")
                shell.run(f"bayesift train train.txt -o m {command}" if is_option else command)


@pytest.mark.usefixtures("fasttext_files")
def test_the_python_for_users_of_fasttext(rows):
    names = {"TextClassifier": TextClassifier, "texts": [text for text, _ in rows]}
    for _, _, code in FASTTEXT:
        for line in code:
            is_parameter = re.fullmatch(r"\w+=\w+", line)
            exec(f"TextClassifier({line}).fit('train.txt')" if is_parameter else line, names)
    assert names["model"].classes_.tolist() == ["negative", "positive"]
