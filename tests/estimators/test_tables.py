"""The compact estimators on tables with gaps, text and categories, and on recordings."""

import numpy as np
import pandas as pd
import pytest
from fit_tables import recordings
from samples import ROOT
from sklearn.model_selection import cross_val_score

from kmpsvm_cli import CompactKernelClassifier, CompactKernelRegressor, load_model, save_model

PUMPS = ROOT / "examples" / "pumps.csv"


def test_a_frame_gives_the_model_that_its_file_does(kmpsvm):
    rows = pd.read_csv(PUMPS).drop(columns="id")
    rows.loc[::7, "seal"], rows.loc[::11, "temperature"] = None, np.nan
    rows.to_csv("rows.csv", index=False)
    kmpsvm("fit", "rows.csv", "--vectors", 2, "--folds", 0, "-o", "fitted.json")
    X, wanted = rows.drop(columns="status"), load_model("fitted.json").predict_proba(rows)
    for frame in (X, X.convert_dtypes().astype({"seal": "category"}).set_index(X.index[::-1])):
        estimator = CompactKernelClassifier(2).fit(frame, rows["status"])
        np.testing.assert_allclose(estimator.predict_proba(frame), wanted)
    assert list(X.columns[estimator.unused_features_]) == load_model("fitted.json").unused
    save_model(estimator, "saved.json")
    fitted, saved = (
        kmpsvm("predict", name, "rows.csv", "--probabilities").stdout for name in ("fitted.json", "saved.json")
    )
    assert saved == fitted


def test_a_gap_is_a_category_and_numbered_categories_have_no_order():
    codes = np.resize([1, 2, 3, np.nan], 80)
    X, y = pd.DataFrame({"code": pd.Categorical(codes)}), np.resize([0.0, 9.0, 1.0, 5.0], 80)
    estimator = CompactKernelRegressor(4).fit(X, y)
    predicted = estimator.predict(pd.DataFrame({"code": [1, 2, 3, None, 77]}))
    assert predicted[:4] == pytest.approx(y[:4], abs=0.3) and np.isfinite(predicted[4])


def test_a_column_of_flags_is_read_back_from_its_file(kmpsvm):
    X = pd.DataFrame({"on": np.arange(40) % 2 == 0, "level": np.arange(40) % 7 * 1.5})
    save_model(CompactKernelClassifier(2).fit(X, np.where(X["on"], "a", "b")), "model.json")
    X[:2].to_csv("rows.csv", index=False)
    assert kmpsvm("predict", "model.json", "rows.csv").stdout.split()[1:] == ["a,0", "b,0"]


@pytest.mark.parametrize(
    "column, cause",
    [(pd.date_range("2020", periods=4), "datetime"), ([1, "a", 2, 3], "mixed"), ([1, np.inf, 2, 3], "infinity")],
)
def test_a_column_with_no_one_meaning_is_refused(column, cause):
    with pytest.raises(ValueError, match=cause):
        CompactKernelClassifier(2).fit(pd.DataFrame({"a": column}), [0, 1, 0, 1])


def test_recordings_are_learnt_by_their_windows_and_saved_with_them():
    X, y = recordings(0, each=4)
    estimator = CompactKernelClassifier(3, window=40)
    assert cross_val_score(estimator, X, y, cv=2).mean() > 0.9
    save_model(estimator.fit(X, y), "model.json")
    new, truth = recordings(1, each=1)
    assert list(estimator.predict(new)) == truth
    assert list(load_model("model.json").predict(new[0])) == [truth[0]] * 3
    with pytest.raises(ValueError, match=r"X\[1\] is shorter"):
        estimator.predict([new[0], new[1][:39]])
    with pytest.raises(ValueError, match="list of recordings"):
        estimator.predict(new[0])
