"""The matrix estimators beside scikit-learn's, and on what that gets wrong."""

import copy
import doctest
import inspect

import numpy as np
import pandas as pd
import pytest
import sklearn.naive_bayes
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import datasets

import bayesift
from bayesift import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB

ALL = [MultinomialNB, ComplementNB, BernoulliNB, GaussianNB, CategoricalNB]
VARIANTS = [
    *((kind, {}) for kind in ALL),
    (MultinomialNB, {"alpha": 0.01, "fit_prior": False}),
    (ComplementNB, {"norm": True}),
    (BernoulliNB, {"binarize": 2.5}),
    (GaussianNB, {"var_smoothing": 0.1}),
    (CategoricalNB, {"min_categories": 20}),
]


def pair(kind, **parameters):
    return kind(**parameters), getattr(sklearn.naive_bayes, kind.__name__)(**parameters)


def assert_agree(ours, theirs, X):
    for name, expected in vars(theirs).items():
        if name in ("classes_", "feature_names_in_"):
            assert_array_equal(getattr(ours, name), expected, strict=True)
        elif name.endswith("_"):
            flat = np.hstack if isinstance(expected, list) else np.asarray
            assert_allclose(flat(getattr(ours, name)), flat(expected), 1e-9, 1e-12, err_msg=name)
    assert_array_equal(ours.predict(X), theirs.predict(X), strict=True)
    for method in ("predict_proba", "predict_log_proba", "predict_joint_log_proba"):
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), 1e-9, 1e-9)


def counts(rows=500, columns=37, classes=7):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=rows)
    return random.poisson(random.random((classes, columns))[y] * 2), y


@pytest.mark.parametrize(("kind", "parameters"), VARIANTS)
@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine, datasets.load_digits])
@pytest.mark.parametrize("weighted", [False, True])
def test_real_data_gives_the_same_results(kind, parameters, load, weighted):
    X, y = load(return_X_y=True)
    weights = np.random.default_rng(1).random(len(y)) * 3 if weighted else None
    assert_agree(*(model.fit(X, y, weights) for model in pair(kind, **parameters)), X)


@pytest.mark.parametrize(("kind", "parameters"), VARIANTS)
def test_batches_give_the_same_results(kind, parameters):
    X, y = counts()
    ours, theirs = pair(kind, **parameters)
    for rows in (slice(0, 3), slice(3, 200), slice(200, 201), slice(201, None)):
        for model in (ours, theirs):
            model.partial_fit(X[rows], y[rows], classes=range(7), sample_weight=1 + y[rows] / 3)
    if kind is CategoricalNB:
        # scikit-learn's is that of the last batch, whatever its tables hold.
        theirs.n_categories_ = np.array([table.shape[1] for table in theirs.category_count_])
    assert_agree(ours, theirs, X)


LAYOUTS = {
    "by column": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[::-1, ::-2][::-1],
    "frame": lambda X: pd.DataFrame(X).add_prefix("x"),
    "lists": np.ndarray.tolist,
    "bool": lambda X: X > 1,
    **{name: lambda X, name=name: X.astype(name) for name in ["f8", ">f8", "i4", "u1", "i2", "u8"]},
}


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_dense_layout(kind, layout):
    X, y = counts()
    X = LAYOUTS[layout](X)
    ours, theirs = pair(kind)
    assert_agree(ours.fit(X, y), theirs.fit(X, y), X)


def with_long_indices(X):
    X = sparse.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


@pytest.mark.parametrize("kind", [MultinomialNB, ComplementNB, BernoulliNB])
@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, with_long_indices])
@pytest.mark.parametrize("classes", [1, 3, 19])
def test_any_sparse_layout(kind, form, classes):
    X, y = counts(classes=classes)
    X[::5] = 0
    ours, theirs = pair(kind)
    assert_agree(ours.fit(form(X), y), theirs.fit(form(X), y), form(X.astype(np.float32)))
    assert_agree(ours, theirs, form(X[:1]))


@pytest.mark.parametrize("kind", ALL)
def test_threads_change_no_bit(kind, monkeypatch):
    X, y = counts(rows=20_000)
    weights = np.random.default_rng(2).random(len(y))
    results = []
    for threads in "127":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        ours, theirs = pair(kind)
        results.append(ours.fit(X, y, weights).predict_log_proba(X))
        assert_array_equal(results[-1], results[0])
    assert_agree(ours, theirs.fit(X, y, weights), X)


@pytest.mark.parametrize(
    "labels", [["b", "a"], np.array(["b", "a"], object), [True, False], [-3, 900], [2.0, 1.0]]
)
def test_any_kind_of_label(labels):
    X, y = counts(classes=2)
    assert_agree(*(model.fit(X, np.asarray(labels)[y]) for model in pair(MultinomialNB)), X)


@pytest.mark.parametrize("kind", ALL)
def test_signatures_are_the_same(kind):
    def parameters(function):
        found = inspect.signature(function).parameters.values()
        return [(each.name, each.kind, each.default) for each in found]

    for method in ("__init__", "fit", "partial_fit", "predict", "predict_proba"):
        ours, theirs = (getattr(model, method) for model in pair(kind))
        assert parameters(ours) == parameters(theirs)


@pytest.mark.parametrize("kind", ALL)
def test_the_example_in_the_docstring_holds(kind):
    (example,) = doctest.DocTestFinder(recurse=False).find(kind)
    assert doctest.DocTestRunner().run(example) == (0, 1)


def test_values_far_from_zero_keep_their_variance():
    X, y = counts()
    assert_allclose(GaussianNB().fit(X + 1e12, y).var_[0], X[y == 0].var(axis=0), atol=1e-7)


def test_constant_columns_give_the_priors():
    model = GaussianNB().fit([[1]] * 4, list("aabb"))
    assert_allclose(model.predict_proba([[1], [2]]), 0.5)


@pytest.mark.parametrize("kind", [MultinomialNB, ComplementNB, BernoulliNB, CategoricalNB])
def test_no_smoothing_gives_certainty_or_the_priors(kind):
    model = kind(alpha=0).fit([[1, 0], [0, 1], [0, 1], [0, 1]], list("abbb"))
    assert_allclose(model.predict_proba([[1, 0], [1, 1]]), [[1, 0], [0.25, 0.75]])


def test_an_unknown_category_is_named():
    model = CategoricalNB().fit([[0, 1], [1, 0]], [0, 1])
    with pytest.raises(ValueError, match="row 1, column 1: category 7"):
        model.predict([[0, 0], [0, 7]])


@pytest.mark.parametrize("kind", ALL)
def test_a_refused_batch_leaves_no_trace(kind):
    X, y = counts()
    model = kind().fit(X, y)
    before = copy.deepcopy(model)
    with pytest.raises(ValueError, match="NaN"):
        model.partial_fit(np.vstack([X[1:], np.full(X.shape[1], np.nan)]), y)
    with pytest.raises(ValueError, match=r"\[99\] in y do not exist"):
        model.partial_fit(X[:2], [0, 99])
    assert_agree(model, before, X)


@pytest.mark.parametrize("alpha", [-1, np.nan, "1"])
def test_a_bad_alpha_is_refused(alpha):
    with pytest.raises(bayesift.UsageError, match="'alpha' parameter"):
        MultinomialNB(alpha=alpha).fit([[1]], [0])
