"""A metric that someone adds works everywhere, and changes nothing that does not name it."""

import numpy as np
from projects import table, write_config

from kmpsvm_cli.evaluation.metrics import METRICS, MeanAbsoluteError, Metric
from kmpsvm_cli.storage.layout import STUDY_TABLES, TABLES


class Doubt(Metric):
    title = "doubt"
    higher_is_better = False
    needs_scores = True
    is_mean = True

    def row_scores(self, outcome):
        if outcome.scores is None:
            return np.full(outcome.predicted.shape, np.nan)
        return -outcome.scores.max(axis=2)


def test_a_method_that_cannot_give_a_loss_is_tuned_for_the_fewest_errors(kmpsvm, monkeypatch):
    monkeypatch.setitem(METRICS, "doubt", Doubt())
    grid = {"log2_lambda": [-2, 10], "log2_C": [4]}
    kmpsvm("run", write_config(dataset="iris", metrics=["doubt"], grid=grid, methods={"lssvm": {}}))
    assert set(table("parameters")["log2_lambda"]) == {-2}


def test_results_from_before_a_metric_was_added_are_still_verified(kmpsvm, monkeypatch):
    kmpsvm("run", write_config(dataset="diabetes", task="regress", methods={"lssvm": {}}))
    monkeypatch.setitem(METRICS, "another", MeanAbsoluteError())
    assert "agrees." in kmpsvm("verify", "results", "--jobs", 1).stdout


def test_no_metric_is_named_like_a_column():
    columns = {column for layout in [*TABLES.values(), *STUDY_TABLES.values()] for column in layout}
    assert METRICS.keys() & columns == {"accuracy"}  # The drawn models' column is that metric.
