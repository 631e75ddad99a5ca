"""A file that was edited by hand gives the same result, or a message with its name and the cause."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest
from projects import write_config

from kmpsvm_cli.core.errors import ResultsError
from kmpsvm_cli.storage.migrations import FORMAT_VERSION
from kmpsvm_cli.storage.results import inspect_tables


def through_pandas(change, **saving):
    def edit(text):
        table = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
        return change(table).to_csv(index=False, **saving).encode()

    return edit


def cell(column, value):
    return through_pandas(lambda table: table.assign(**{column: [value, *table[column][1:]]}))


FAULTS = [
    ("summary", lambda text: text.replace("mean_auc", "AUC").encode(), "no column 'mean_auc'"),
    ("summary", lambda text: text.replace("std_auc", "mean_auc").encode(), "the column 'mean_auc' twice"),
    ("summary", lambda text: text[:-25].encode(), "cut short"),
    ("summary", lambda text: b"", "it is empty"),
    ("summary", lambda text: text.encode("utf-16"), "UTF-8"),
    ("summary", through_pandas(lambda table: table, sep=";"), "semicolons"),
    ("summary", through_pandas(lambda table: table[:0]), "no rows for kmp-sse"),
    ("summary", through_pandas(lambda table: table[1:]), "2 rows for kmp-sse, fixed, but run.json calls for 3"),
    ("summary", through_pandas(lambda table: table[3:]), "no rows for kmp-sse, fixed"),
    ("summary", through_pandas(lambda table: table.iloc[[0, *table.index]]), "line 3: it repeats"),
    ("summary", cell("mean_accuracy", "0,9"), "line 2: mean_accuracy is '0,9': Input should be a valid number"),
    ("summary", cell("mean_accuracy", "89.3"), "'89.3': Input should be less than or equal to 1"),
    ("summary", cell("mean_balanced_accuracy", ""), "line 2: mean_balanced_accuracy is empty"),
    ("summary", cell("mean_n_used", "inf"), "finite number"),
    ("summary", cell("mean_n_used", ""), "mean_n_used is empty"),
    ("summary", cell("standard_error", "-0.1"), "greater than or equal to 0"),
    ("summary", cell("n_sv", "0"), "n_sv is '0'"),
    ("summary", cell("n_sv", ""), "n_sv is empty"),
    ("summary", cell("method", "mine"), "not among the methods"),
    ("summary", cell("setting", "best"), "should be 'fixed', 'tuned'"),
    ("grid", cell("chosen", "maybe"), "valid boolean"),
    ("stops", cell("realizations", "0"), "greater than or equal to 1"),
    ("models", cell("weight", ""), "weight is empty"),
    ("selected", through_pandas(lambda table: table[1:]), "a row for each of the 2 realisations"),
    ("claims", cell("verdict", "true"), "should be 'holds'"),
    ("claims", through_pandas(lambda table: table.iloc[[0, *table.index]]), "is repeated"),
]


@pytest.mark.parametrize("name, edit, cause", FAULTS, ids=[cause for _, _, cause in FAULTS])
def test_a_damaged_table_is_refused_with_its_cause(stored, refusal, name, edit, cause):
    file = stored("plane").folder / f"{name}.csv"
    file.write_bytes(edit(file.read_text()))
    for command in ("plot", "report"):
        message = refusal(command, "results")
        assert str(file) in message and cause in message


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\r\n").replace("False", "FALSE").encode("utf-8-sig"),
        lambda text: (text + ",,,\n\n").encode(),
        through_pandas(lambda table: table[table.columns[::-1]].assign(remark="mine"), quoting=1),
    ],
)
def test_a_table_saved_in_another_form_is_the_same(stored, edit):
    results = stored("plane")
    for file in results.folder.glob("*.csv"):
        before = results.table(file.stem)
        file.write_bytes(edit(file.read_text()))
        pd.testing.assert_frame_equal(results.table(file.stem), before)


def test_a_sorted_summary_is_the_same(stored):
    results = stored("plane")
    file, before = results.folder / "summary.csv", results.table("summary")
    file.write_bytes(through_pandas(lambda table: table.sort_values("mean_auc"))(file.read_text()))
    pd.testing.assert_frame_equal(results.table("summary"), before)


def test_an_edit_that_leaves_a_table_sound_is_warned_of(kmpsvm, unpainted):
    kmpsvm("run", write_config())
    summary, grid = Path("results/small/summary.csv"), Path("results/small/grid.csv")
    summary.write_bytes(summary.read_text().encode("utf-8-sig"))
    assert "warning" not in kmpsvm("plot", "results").stderr
    summary.write_bytes(cell("mean_accuracy", "0.99")(summary.read_text("utf-8-sig")))
    grid.unlink()
    said = kmpsvm("report", "results").stderr
    for text in ("summary.csv has been edited", "grid.csv is missing"):
        assert text in said and text in Path("results/REPORT.md").read_text()


def test_a_removed_verdict_is_refused_in_a_folder_with_no_hashes(stored):
    results = stored("plane", version=1)
    file = results.folder / "claims.csv"
    file.write_text(file.read_text().splitlines()[0])
    with pytest.raises(ResultsError, match="no verdict on the claim"):
        inspect_tables(results)


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"format_version": FORMAT_VERSION + 1}, "newer kmpsvm"),
        ({"format_version": 0}, "format_version"),
        ({"format_version": 2}, "not a record of format 2"),
        ({"notes": [{"kind": "note", "wording": "{gone}"}]}, "lacks one of its facts"),
        ({"metrics": []}, "metrics"),
        ({"metrics": ["precision"]}, "expected some of accuracy"),
        ({"seconds": {"svm": {"tuned": -1}}}, "seconds.svm.tuned"),
        ({"task_seconds": float("inf")}, "task_seconds"),
        ({"config": {"claims": [{"claim": "a", "kind": "size", "paper": "many"}]}}, "claims.0.paper"),
        ({"config": {"methods": ["svm"]}}, "methods"),
    ],
)
def test_a_damaged_record_is_refused_with_its_cause(kmpsvm, refusal, changes, cause):
    kmpsvm("run", write_config(grid=None))
    file = Path("results/small/run.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))
    message = refusal("report", "results")
    assert str(file) in message and cause in message


def test_a_record_that_is_cut_short_or_newer_is_not_run_over(kmpsvm, refusal):
    kmpsvm("run", write_config())
    text = (file := Path("results/small/run.json")).read_text()
    file.write_text(text[:300])
    assert "damaged" in refusal("plot", "results") and "run.json" in refusal("run", "small.yaml")
    file.write_text(json.dumps(json.loads(text) | {"format_version": FORMAT_VERSION + 1}))
    assert "newer kmpsvm" in refusal("run", "small.yaml")
