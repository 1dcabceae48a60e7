"""scikit-learn's own tests and checks, run against our estimators."""

import importlib.util
import sys
from unittest import mock

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from bayesift import naive_bayes

LEFT_OUT = {
    "test_gnb_check_update_with_no_data": "tests the private helper _update_mean_variance",
    "test_gnb_array_api_compliance": "tests the array API; the kernels read NumPy arrays",
}


def installed_tests():
    """Those of test_naive_bayes.py, loaded so that what it imports from sklearn is ours."""
    spec = importlib.util.find_spec("sklearn.tests.test_naive_bayes")
    module = importlib.util.module_from_spec(spec)
    with mock.patch.dict(sys.modules, {"sklearn.naive_bayes": naive_bayes}):
        spec.loader.exec_module(module)
    assert module.GaussianNB is naive_bayes.GaussianNB
    tests = {name: test for name, test in vars(module).items() if name.startswith("test_")}
    assert len(tests) > 30
    return {name: test for name, test in tests.items() if name not in LEFT_OUT}


globals().update(installed_tests())


@pytest.fixture(params=[0, 42])
def global_random_seed(request):
    return request.param


@pytest.fixture(params=["float32", "float64"])
def global_dtype(request):
    return request.param


def without_array_api(test):
    (mark,) = test.pytestmark
    cases = [case for case in mark.args[1] if "array_api" not in repr(case)]
    test.pytestmark = [pytest.mark.parametrize(mark.args[0], cases, **mark.kwargs).mark]
    return test


@without_array_api
@parametrize_with_checks([getattr(naive_bayes, name)() for name in naive_bayes.__all__])
def test_check_estimator(estimator, check):
    check(estimator)
