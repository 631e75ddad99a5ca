from types import SimpleNamespace

import numpy as np
import pytest
from projects import table, write_config
from scipy.stats import sem

from kmpsvm_cli.experiment.analysis.claims import judge_claims
from kmpsvm_cli.experiment.analysis.sweeps import Sweep
from kmpsvm_cli.experiment.config.schema import Claim

LUCK = np.array([[-0.03], [-0.01], [0.01], [0.03]])  # of the split, which all methods share
NOISE = np.array([[1], [-1], [-1], [1]]) * 1e-4
CURVES = {
    "rising": LUCK + np.array([0.70, 0.80, 0.90]),
    "above": LUCK + NOISE + np.array([0.702, 0.802, 0.902]),
    "peaked": NOISE + np.array([0.60, 0.95, 0.90]),
    "level": np.array([[0, 0.3, 0.1], [0, 0.2, 0.2], [0, 0.1, 0.3], [0, 0, 0]]),  # The last sum rounds up.
}


def judged(**claim):
    sweeps = []
    for label, accuracy in CURVES.items():
        results = [{"accuracy": row, "n_used": np.array([5, 10, 12])} for row in accuracy]
        sweeps.append(Sweep(SimpleNamespace(label=label, sizes=(5, 10, 20)), "fixed", [None] * 4, results=results))
    return judge_claims([Claim(claim="text", **claim)], sweeps)


@pytest.mark.parametrize(
    "claim, ours, verdict",
    [
        ({"kind": "accuracy", "method": "peaked", "size": 10, "paper": 0.953}, 0.95, "holds"),
        ({"kind": "accuracy", "method": "peaked", "size": 10, "paper": 0.94}, 0.95, "does not hold"),
        ({"kind": "accuracy", "method": "rising", "size": 10, "paper": 0.80}, 0.80, "inconclusive"),
        ({"kind": "size", "method": "rising", "paper": 13}, 12, "holds"),
        ({"kind": "size", "method": "rising", "paper": 8}, 12, "does not hold"),
        ({"kind": "peak", "method": "peaked", "paper": 10}, 10, "holds"),
        ({"kind": "peak", "method": "rising", "paper": 10}, 20, "does not hold"),
        ({"kind": "peak", "method": "level", "paper": 10}, 10, "inconclusive"),
        ({"kind": "falls", "method": "peaked", "size": 10, "sizes": [20]}, 0.05, "holds"),
        ({"kind": "falls", "method": "rising", "size": 10, "sizes": [20]}, -0.1, "does not hold"),
        ({"kind": "leads", "method": "above", "against": "rising", "sizes": [5, 20]}, 0.002, "holds"),
        ({"kind": "leads", "method": "peaked", "against": "rising", "sizes": [10, 20]}, 0.075, "holds"),
        (
            {"kind": "leads", "method": "peaked", "against": "rising", "sizes": [5, 10], "every_size": True},
            -0.1,
            "does not hold",
        ),
        ({"kind": "similar", "method": "rising", "against": "above", "sizes": [5, 20]}, -0.002, "holds"),
        (
            {"kind": "similar", "method": "rising", "against": ["above", "peaked"], "sizes": [10]},
            -0.15,
            "does not hold",
        ),
    ],
)
def test_verdicts(claim, ours, verdict):
    (row,) = judged(**claim).itertuples()
    assert (row.ours, row.verdict) == (pytest.approx(ours), verdict)


def test_a_best_size_is_marked_as_chosen_on_the_test_rows():
    assert judged(kind="accuracy", method="peaked", paper=0.95)["chosen_on_test"].item()
    assert not judged(kind="accuracy", method="peaked", paper=0.95, size=10)["chosen_on_test"].item()


@pytest.mark.parametrize("left_out", [{"method": "absent"}, {"size": 7}, {"setting": "tuned"}])
def test_a_claim_about_what_was_not_run_is_skipped(left_out):
    assert judged(**{"kind": "accuracy", "method": "peaked", "paper": 0.9} | left_out).empty


def test_a_run_writes_the_paired_standard_error(kmpsvm):
    claim = {"claim": "=1+1", "kind": "leads", "method": "kmp-sse", "against": "lssvm", "sizes": [5]}
    kmpsvm("run", write_config(claims=[claim]), "--set", "split.realizations=4")
    sweep = table("sweep")
    ours, full = (
        sweep.query(rows)["accuracy"].to_numpy() for rows in ("setting == 'fixed' and n_sv == 5", "method == 'lssvm'")
    )
    (row,) = table("claims").itertuples()
    assert (row.ours, row.standard_error) == pytest.approx((np.mean(ours - full), sem(ours - full)))
    assert row.claim == "'=1+1"
