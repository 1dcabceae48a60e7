"""What TextClassifier computes, and how it lives among scikit-learn's tools and threads."""

import doctest
import math
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import bayesift
from bayesift import DataError, ModelError, TextClassifier, UsageError, _options


def textbook(texts, labels, **parameters):
    return TextClassifier("multinomial", **parameters).fit(texts, list(labels))


def bytes_of(model, tmp_path):
    model.save(tmp_path / "saved.bsm")
    return (tmp_path / "saved.bsm").read_bytes()


def many_texts(rows, words=30):
    table = np.random.default_rng(0).integers(20_000, size=(rows, words))
    return [" ".join(f"w{word}" for word in row) for row in table.tolist()], table[:, 0] % 2


def test_the_parameters_are_the_librarys_options():
    parameters = TextClassifier().get_params()
    assert set(parameters) == {*_options.OPTIONS, "encoder", "threads", "max_memory", "progress"}
    for name, option in _options.OPTIONS.items():
        assert parameters[name] in (None, _options.from_text(option, option.default)), name
        assert f"{name} : {option.help.rstrip('.')}" in TextClassifier.__doc__


@pytest.mark.parametrize(
    "parameters",
    [{"alpha": -1}, {"alpha": np.nan}, {"kind": "nope"}, {"min_count": 0.5}, {"threads": -1}],
)
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises(UsageError, match=f"(?<!-){next(iter(parameters))}"):
        TextClassifier(**parameters).fit(["a"], ["x"])


def test_the_example_in_the_docstring_holds():
    (example,) = doctest.DocTestFinder(recurse=False).find(TextClassifier)
    assert doctest.DocTestRunner().run(example) == (0, 2)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_textbook_kind_is_scikit_learns(examples, weighted):
    texts, labels = examples
    weights = np.random.default_rng(0).random(len(texts)) * 3 if weighted else None
    ours = TextClassifier("multinomial", tokens="sklearn", keep_html=True, alpha=0.5)
    theirs = make_pipeline(CountVectorizer(), MultinomialNB(alpha=0.5))
    ours.fit(texts, labels, weights)
    theirs.fit(texts, labels, multinomialnb__sample_weight=weights)
    assert_allclose(ours.predict_log_proba(texts), theirs.predict_log_proba(texts), atol=1e-4)
    shifted = np.roll(labels, 1)
    wanted = theirs.score(texts, shifted, weights)
    assert ours.score(texts, shifted, weights) == pytest.approx(wanted)


def test_worked_numbers():
    model = textbook(["red red blue", "blue blue red"], "ab")
    asked = ["red blue " * 5000 + "red", "red", "", "zzqx", "red\nred", "red red\r\n"]
    assert_allclose(model.predict_proba(asked)[:, 0], [0.6, 0.6, 0.5, 0.5, 9 / 13, 9 / 13], 1e-4)
    assert model.predict(["red", ""], min_confidence=0.55).tolist() == ["a", None]
    assert model.predict_top(["blue"], 5) == [
        [("b", pytest.approx(0.6)), ("a", pytest.approx(0.4))]
    ]
    assert model.predict([]).shape == (0,)
    assert model.predict_proba(iter([])).shape == (0, 2)


def test_options_in_pythons_forms():
    model = textbook(
        ["the cat", "a dog"], [1.0, 2.0], priors={1.0: 0.9, 2.0: 0.1}, stop_words={"dog"}
    )
    assert_allclose(model.predict_proba(["dog"]), [[0.9, 0.1]], 1e-6)
    model = textbook(["the cat", "dog"], "ab", stop_words="english")
    assert_allclose(model.predict_proba(["the"]), 0.5)


def test_updates_give_the_model_of_all_the_rows(tmp_path):
    whole = bytes_of(textbook(["red", "blue", "green"], "acb"), tmp_path)
    model = TextClassifier("multinomial").partial_fit(["red", "blue"], ["a", "c"])
    assert bytes_of(model.partial_fit(["green"], ["b"]), tmp_path) == whole
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert bytes_of(model.partial_fit(["tan"], ["d"]).forget(["tan"], ["d"]), tmp_path) == whole
    merged = textbook(["red"], "a").merge(textbook(["blue"], "c"), textbook(["green"], "b"))
    assert bytes_of(merged, tmp_path) == whole
    with pytest.raises(ModelError, match="keep_html"):
        model.merge(textbook(["red"], "a", keep_html=True))


def test_small_batches_on_a_large_model(tmp_path):
    texts, labels = many_texts(6000)
    model = textbook(texts[:5000], labels[:5000], ngrams=2)
    assert len(bytes_of(model, tmp_path)) > 1_000_000
    for first in range(5000, 6000, 100):
        model.partial_fit(texts[first : first + 100], labels[first : first + 100])
    model = pickle.loads(pickle.dumps(model))
    assert bytes_of(model, tmp_path) == bytes_of(textbook(texts, labels, ngrams=2), tmp_path)


def test_declared_classes_have_columns():
    model = TextClassifier().partial_fit(["red"], [10], classes=[2, 10, 30])
    assert model.classes_.tolist() == [2, 10, 30]
    assert_array_equal(model.predict_proba(["red"]), [[0, 1, 0]])


def test_a_refused_call_changes_nothing(tmp_path):
    model = textbook(["red"], "a")
    before = bytes_of(model, tmp_path)
    with pytest.raises(DataError):
        model.forget(["red red"], ["a"])
    for method in (model.fit, model.partial_fit):
        with pytest.raises(DataError, match="row 5000"):
            method(iter(["blue"] * 5000 + [None]), ["b"] * 5001)
    with pytest.raises(DataError, match="row 0: the weight is -1"):
        model.partial_fit(["blue"], ["b"], sample_weight=[-1])
    assert bytes_of(model, tmp_path) == before


def test_model_files_are_the_command_lines(cli, reviews, examples, tmp_path):
    cli("train", reviews, "-o", tmp_path / "cli.bsm", "--stem", "english")
    assert bytes_of(TextClassifier(stem="english").fit(reviews), tmp_path) == (
        (tmp_path / "cli.bsm").read_bytes()
    )
    loaded = TextClassifier.load(tmp_path / "cli.bsm")
    assert loaded.stem == "english"
    model = TextClassifier(stem="english").fit(*examples)
    model.save(tmp_path / "python.bsm")
    theirs = [row["prediction"] for row in cli.predict(tmp_path / "python.bsm", reviews)]
    assert theirs == model.predict(examples[0]).tolist() == loaded.predict(examples[0]).tolist()
    cli("merge", tmp_path / "cli.bsm", tmp_path / "python.bsm", "-o", tmp_path / "both.bsm")


def test_the_rule_for_letter_case_stops_a_merge_only_where_it_matters(examples):
    texts, labels = examples[0], [label.title() for label in examples[1]]
    folding, keeping = (TextClassifier(keep_label_case=each) for each in (False, True))
    wanted = clone(folding).fit(texts, labels).merge(folding.fit(texts, labels))
    folding.merge(keeping.fit(texts, labels))
    assert_allclose(folding.predict_proba(texts), wanted.predict_proba(texts), atol=1e-5)
    with pytest.raises(ModelError, match="keep_label_case"):
        folding.merge(keeping.fit(["red", "blue"], ["Spam", "spam"]))


def test_a_loaded_model_is_checked_and_outlives_its_file(tmp_path):
    content = bytes_of(textbook(["red", "blue"], "ab"), tmp_path)
    model = TextClassifier.load(tmp_path / "saved.bsm")
    (tmp_path / "saved.bsm").write_bytes(content[:-1])
    assert model.predict(["blue"]).tolist() == ["b"]
    with pytest.raises(ModelError):
        TextClassifier.load(tmp_path / "saved.bsm")
    with pytest.raises(FileNotFoundError):
        TextClassifier.load(tmp_path / "absent.bsm")


def test_scikit_learns_tools(examples, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.path.dirname(bayesift.__path__[0]))
    texts, labels = examples
    scores = cross_val_score(TextClassifier(), texts, labels, cv=3, scoring="neg_log_loss")
    in_parallel = cross_val_score(
        TextClassifier(), texts, labels, cv=3, scoring="neg_log_loss", n_jobs=2
    )
    assert_array_equal(in_parallel, scores)
    assert scores.mean() > -math.log(len(set(labels)))

    pipeline = make_pipeline(FunctionTransformer(np.char.upper), TextClassifier("multinomial"))
    search = GridSearchCV(pipeline, {"textclassifier__max_features": [2, None]}, cv=3)
    assert search.fit(texts, labels).best_params_ == {"textclassifier__max_features": None}
    joblib.dump(search, tmp_path / "search")
    assert_array_equal(joblib.load(tmp_path / "search").predict(texts), search.predict(texts))
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[-1]).predict(texts)
    assert repr(TextClassifier(min_count=2)) == "TextClassifier(min_count=2)"


def test_an_explanation_adds_up_and_points_into_the_text():
    model = textbook(["très good", "bad"], [1, 0])
    text = "😍 Très <i>good</i> & 1 < 2"
    why = model.explain(text)
    assert (why.prediction, why.against) == (1, 0)
    assert {text[each.begin : each.end] for each in why.evidence} == {"Très", "good"}
    odds = why.bias + sum(each.weight for each in why.evidence)
    assert odds == pytest.approx(math.log(why.confidence / (1 - why.confidence)), abs=1e-5)
    assert "1 &lt; 2" in why._repr_html_()


def test_evaluations_and_reports(tmp_path):
    model = textbook(["red", "blue"], [1, 2])
    texts = ["red", "red", "blue", "?"]
    scores = model.evaluate(texts[:3], [1, 2, 2])
    assert scores.confusion == {(1, 1): 1, (2, 1): 1, (2, 2): 1}
    assert scores.classes[2] == pytest.approx((1, 0.5, 2 / 3, 2))
    for X, by in [(texts, list("xxyy")), ({"text": texts, "day": list("xxyy")}, "day")]:
        report = model.report(X, by=by, min_confidence=0.6)
        assert (report.rows, report.unsure, report.counts) == (4, 1, {1: 2, 2: 1})
        assert report.groups == {"x": {1: 2}, "y": {2: 1}}
    for page in (scores, report):
        page.save(tmp_path / "page.html")
        assert "<html" in (tmp_path / "page.html").read_text()
        assert "<html" not in page._repr_html_()


def test_a_compact_copy(examples, tmp_path):
    model = TextClassifier().fit(*examples)
    small = model.compact(20_000)
    assert len(bytes_of(small, tmp_path)) <= 20_000 < len(bytes_of(model, tmp_path))
    assert small.score(*examples) > 0.8
    assert list(model.telling_features()) == model.classes_.tolist()


def test_threads_see_whole_models_and_lose_no_update(tmp_path):
    model, done = textbook(["red"], [0]), threading.Event()

    def watch():
        while not done.is_set():
            assert_allclose(model.predict_proba(["red", "blue"]).sum(axis=1), 1, 1e-6)

    with ThreadPoolExecutor(10) as pool:
        watchers = [pool.submit(watch) for _ in range(8)]
        try:
            list(pool.map(lambda label: model.partial_fit(["blue"], [label]), range(1, 9)))
        finally:
            done.set()
    for watcher in watchers:
        watcher.result()
    whole = textbook(["red"] + ["blue"] * 8, range(9))
    assert bytes_of(model, tmp_path) == bytes_of(whole, tmp_path)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_answers():
    texts, labels = many_texts(5000)
    model = textbook(texts, labels, threads=2)
    wanted = model.predict(texts)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(model.predict(texts), wanted), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


# This would take many minutes, all in one native call.
LONG_WORK = """
import sys, threading
from bayesift import TextClassifier
model = TextClassifier(progress=True).fit(["red", "blue"], [0, 1])
texts = ["red blue " * 20_000] * 2_000_000
threading.Timer(0.5, print, ["another thread ran"], {"flush": True}).start()
try:
    model.predict(texts)
except KeyboardInterrupt:
    print("stopped", model.predict(["blue"]))
"""


def test_long_work_shows_a_bar_lets_threads_run_and_stops_on_ctrl_c():
    environment = {**os.environ, "PYTHONPATH": os.path.dirname(bayesift.__path__[0])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", LONG_WORK], env=environment, **pipes) as child:
        watchdog = threading.Timer(60, child.kill)
        watchdog.start()
        assert child.stdout.readline() == b"another thread ran\n"
        assert b"%" in iter(lambda: child.stderr.read(1), b"")
        child.send_signal(signal.SIGINT)
        assert child.communicate()[0] == b"stopped [1]\n"
        watchdog.cancel()


@pytest.mark.parametrize("limit", ["1KB", 1000])
def test_max_memory_spills_and_changes_nothing(limit, tmp_path, monkeypatch):
    texts = [f"w{number % 7} w{number % 11} w{number}" for number in range(3000)]
    labels = [number % 3 for number in range(3000)]
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    TextClassifier().fit(texts, labels).save(tmp_path / "plain")
    with pytest.raises(bayesift.FileError, match="TMPDIR"):
        TextClassifier(max_memory=limit).fit(texts, labels)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    TextClassifier(max_memory=limit).fit(texts, labels).save(tmp_path / "spilled")
    assert (tmp_path / "spilled").read_bytes() == (tmp_path / "plain").read_bytes()
