import pickle

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer
from sklearn.utils.estimator_checks import check_estimator

import ranvier
from ranvier import DRNClassifier

QUICK = {"tune": False, "members": 2, "steps": 300}
XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array(["same", "different", "different", "same"])


def test_the_defaults_pass_scikit_learns_checks():
    outcomes = [result["status"] for result in check_estimator(DRNClassifier(), on_skip=None)]
    assert outcomes.count("passed") > 40
    assert set(outcomes) <= {"passed", "skipped"}


def test_it_works_in_a_pipeline_and_a_parallel_search():
    features, labels = load_iris(return_X_y=True)
    pipeline = make_pipeline(QuantileTransformer(n_quantiles=20), DRNClassifier(**QUICK))
    search = GridSearchCV(pipeline, {"drnclassifier__max_delay": [0.01, 12]}, cv=3, n_jobs=2).fit(features, labels)
    assert search.best_params_ == {"drnclassifier__max_delay": 12}
    assert search.best_score_ > 0.9
    restored = pickle.loads(pickle.dumps(search))
    np.testing.assert_array_equal(restored.predict_proba(features), search.predict_proba(features))


def test_a_pickle_of_another_format_is_refused():
    state = DRNClassifier().__getstate__() | {"_ranvier_format": 2}
    with pytest.raises(ranvier.InputError, match="format 2"):
        DRNClassifier().__setstate__(state)


@pytest.mark.parametrize("method", ["gradient", "evolve"])
def test_one_neuron_for_each_class_learns_xor_and_shows_why(method):
    classifier = DRNClassifier(method=method, neurons=1, members=1).fit(*XOR)
    assert classifier.score(*XOR) == 1
    assert classifier.delays_.shape == (1, 2, 1, 3, 4)
    responses = classifier.responses(XOR[0][1], np.arange(-20, 60))
    np.testing.assert_allclose((responses**2).sum(axis=2), classifier.energies(XOR[0])[1], rtol=1e-3, atol=1e-3)


def test_a_saved_model_predicts_the_same():
    features, labels = load_iris(return_X_y=True, as_frame=True)
    for table in (features, features.to_numpy()):
        classifier = DRNClassifier(**QUICK).fit(table, labels)
        classifier.save("model.json")
        loaded = DRNClassifier.load("model.json")
        np.testing.assert_array_equal(loaded.predict_proba(table), classifier.predict_proba(table))
        np.testing.assert_array_equal(loaded.predict(table), classifier.predict(table).astype(str))


def test_the_seed_decides_the_delays():
    delays = [DRNClassifier(**QUICK, random_state=seed).fit(*XOR).delays_ for seed in (3, np.int64(3), 4, None)]
    assert [np.array_equal(delays[0], each) for each in delays[1:]] == [True, False, False]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"batch": 40}, "multiple of 32"), ({"neurons": -1}, "neurons must be"), ({"method": "adam"}, "gradient, evolve")],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        DRNClassifier(**settings).fit(*XOR)


def test_the_bit_network_learns_what_its_capacity_allows():
    learnt = ranvier.learn_bits("0110100", max_delay=8)
    assert (learnt.bits, learnt.patterns, len(learnt.delays)) == (7, ["0110100"], 9)
    capacity = ranvier.bit_capacity(3)
    assert [row.max_delay for row in capacity] == [1, 2, 3]
    assert capacity[0].average_bits < capacity[2].average_bits
