"""Estimators and pipelines that a dict gives as objects score as they do in scikit-learn itself."""

import numpy as np
import pytest
from projects import make_plan
from sklearn.base import clone
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kmpsvm_cli import KernelPath, Method, run_experiment
from kmpsvm_cli.core.errors import ConfigError

CONFIG = {"dataset": "banana", "split": {"train": 80}}


def accuracy_in_scikit_learn(estimator):
    plan = make_plan(CONFIG | {"methods": {"svc": SVC}})
    training, test, _ = plan.realization(0).encoded(plan.dataset)
    return clone(estimator).fit(training.X, training.labels).score(test.X, test.labels)


def test_a_configured_estimator_runs_as_it_is_and_is_not_called_tuned():
    results = run_experiment(CONFIG | {"methods": {"svc": SVC(C=3, gamma=0.7)}}, jobs=1)
    assert results.summary["mean_accuracy"].item() == pytest.approx(accuracy_in_scikit_learn(SVC(C=3, gamma=0.7)))
    method = results.run.methods["svc"]
    assert method.setting_in_words("tuned") == "defaults" and "at its defaults" in method.tuning


def test_a_pipeline_is_tuned_over_the_parameters_of_its_steps():
    pipeline = make_pipeline(Nystroem(n_components=20, random_state=1), RidgeClassifier())
    entry = {"method": pipeline, "ridgeclassifier__alpha": 0.01, "grid": {"nystroem__gamma": [1e-4, 1.0]}}
    results = run_experiment(CONFIG | {"methods": {"pipeline": entry}}, jobs=1)
    assert results.parameters["nystroem__gamma"].item() == 1 and not results.run.methods["pipeline"].at_defaults
    chosen = clone(pipeline).set_params(nystroem__gamma=1.0, ridgeclassifier__alpha=0.01)
    assert results.summary["mean_accuracy"].item() == pytest.approx(accuracy_in_scikit_learn(chosen))
    assert pipeline.get_params()["nystroem__gamma"] is None


def test_a_step_without_a_seed_is_given_one_and_stored_tasks_follow_the_settings():
    def run(components, **options):
        methods = {"pipeline": make_pipeline(Nystroem(n_components=components), RidgeClassifier())}
        results = run_experiment(CONFIG | {"methods": methods}, jobs=1, **options)
        return results.run.tasks_computed, results.summary["mean_accuracy"].item()

    _, accuracy = run(5)
    assert run(5) == (0, accuracy) and run(5, recompute=True) == (1, accuracy) and run(6)[0] == 1


@pytest.mark.parametrize(
    "entry, cause",
    [
        (StandardScaler(), "neither a classifier nor a regressor"),
        ({"method": make_pipeline(SVC()), "grid": {"svc__c": [1]}}, "did you mean 'svc__C'"),
        ({"method": make_pipeline(SVC()), "grid": {"svc": [SVC(), SVC(C=2)]}}, "in the estimator itself"),
    ],
)
def test_a_mistake_is_refused_before_the_run(entry, cause):
    with pytest.raises(ConfigError, match=cause):
        make_plan(CONFIG | {"methods": {"mine": entry}})


def test_a_method_may_say_that_it_has_no_options():
    def fit(X, y, request):
        return KernelPath(X, y[:, None].astype(float), np.zeros(1), 1.0)

    method = Method(fit, parameters=(), sized=False, options=None)
    assert run_experiment(CONFIG | {"methods": {"mine": method}}, jobs=1).summary["mean_accuracy"].item() > 0.7
