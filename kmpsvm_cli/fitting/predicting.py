"""What `kmpsvm predict` makes of a model and a later file's rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.encoding import GAP, CategoryColumn
from ..core.table_model import ModelError, TableModel
from ..datasets.errors import listed
from ..datasets.meaning.classes import match_classes
from ..datasets.table import GAPS
from ..datasets.training import gap_notes
from .scores import Facts, class_scores, value_scores

USUALLY_UNFAMILIAR = 0.03  # More than this share of a file is cause for a warning.


@dataclass(frozen=True)
class Request:
    probabilities: bool = False
    threshold: float | None = None
    positive: str | None = None  # the class that the threshold is for; by default the second
    interval: int | None = None  # in per cent
    mark_unfamiliar: bool = False

    def check(self, model: TableModel) -> None:
        """Refuse what this model cannot give."""
        if self.threshold is not None and len(model.classes) != 2:
            has = f"has {len(model.classes)}" if model.classes else "predicts a number"
            raise ModelError(f"--threshold needs a model with two classes, and this one {has}")
        if (self.probabilities or self.threshold is not None) and not model.has_probabilities:
            option = "--probabilities" if self.probabilities else "--threshold"
            raise ModelError(f"{option}: this model has no probabilities; only a kmp-compact classifier gives them")
        if self.positive is not None and self.positive not in model.classes:
            raise ModelError(f"--positive {self.positive!r}: the classes are {listed(model.classes)}")
        if self.interval and model.classes:
            raise ModelError("--interval needs a model that predicts a number; for classes there is --probabilities")
        if self.interval and not model.error_percentiles:
            raise ModelError("--interval needs held-out errors, which `kmpsvm fit` stores unless it has --folds 0")
        if self.interval and self.interval > (widest := len(model.error_percentiles)):
            raise ModelError(f"--interval: the model was fitted to too few rows for more than {widest}%")

    def positive_class(self, model: TableModel) -> str:
        return model.classes[1] if self.positive is None else self.positive


def predictions(model: TableModel, features: pd.DataFrame, request: Request) -> pd.DataFrame:
    table = pd.DataFrame({"prediction": model.predict(features)})
    if request.threshold is not None:
        positive = model.classes.index(request.positive_class(model))
        reached = model.predict_proba(features)[:, positive] >= request.threshold
        table["prediction"] = np.array(model.classes, dtype=object)[np.where(reached, positive, 1 - positive)]
    if request.probabilities:
        table[[f"probability_{name}" for name in model.classes]] = model.predict_proba(features)
    if request.interval:
        reach = model.error_percentiles[request.interval - 1]
        table["lower"], table["upper"] = table["prediction"] - reach, table["prediction"] + reach
    table["unfamiliar"] = model.unfamiliar(features).astype(int)
    return table


def prediction_facts(
    model: TableModel, features: pd.DataFrame, request: Request, table: pd.DataFrame, truth: np.ndarray | None
) -> Facts:
    """All that is said beside the predictions."""
    unfamiliar = table["unfamiliar"].to_numpy()
    notes = _category_notes(model, features) + gap_notes(features.select_dtypes("number"))
    if request.threshold is not None:
        notes.append(f"{request.positive_class(model)!r} is predicted from a probability of {request.threshold:g} up")
    scores, label_notes = ({}, []) if truth is None else _scored(model, table, truth)
    far_notes, warnings = _unfamiliar_doubts(unfamiliar, request.mark_unfamiliar)
    counts = {"rows": len(table), "unfamiliar": int(unfamiliar.sum())}
    return counts | scores | {"notes": notes + label_notes + far_notes, "warnings": warnings}


def _category_notes(model: TableModel, features: pd.DataFrame) -> list[str]:
    notes = []
    for column in model.columns:
        if isinstance(column, CategoryColumn) and not column.unused:
            values = features[column.name]
            if len(new := values[column.positions(values) < 0].unique()):
                notes.append(f"categories of {column.name!r} that the model never saw: {listed(list(new))}")
            if column.fill != GAP and (gaps := values.isna().sum()):
                notes.append(f"gaps in {column.name!r} filled with its commonest category, {column.fill!r}: {gaps:,}")
    return notes


def _unfamiliar_doubts(unfamiliar: np.ndarray, marked: bool) -> tuple[list[str], list[str]]:
    """Notes and warnings. A few such rows turn up in any new file."""
    if not unfamiliar.any():
        return [], []
    rows = np.flatnonzero(unfamiliar) + 1
    places = ", ".join(map(str, rows[:5])) + (", ..." if len(rows) > 5 else "")
    text = (
        f"unfamiliar rows, which lie far from all the training data, so that their predictions are guesses: "
        f"{len(rows):,} of {len(unfamiliar):,} ({'row' if len(rows) == 1 else 'rows'} {places})"
    )
    text += "" if marked else "; --unfamiliar marks them"
    return ([], [text]) if unfamiliar.mean() > USUALLY_UNFAMILIAR else ([text], [])


def _scored(model: TableModel, table: pd.DataFrame, truth: np.ndarray) -> tuple[Facts, list[str]]:
    """The scores on the rows that have a label, and notes."""
    labelled = ~pd.Series(truth).isin(GAPS).to_numpy() if model.classes else ~np.isnan(truth)
    if not labelled.any():
        return {}, []
    table, truth = table[labelled], truth[labelled]
    facts: Facts = {"labelled_rows": len(truth)}
    if not model.classes:
        if "lower" in table:
            facts["covered"] = float(np.mean((table["lower"] <= truth) & (truth <= table["upper"])))
        return facts | value_scores(truth, table["prediction"].to_numpy()), []
    wanted, said = (match_classes(texts, model.classes) for texts in (truth, table["prediction"].to_numpy()))
    right, known = int(np.sum(wanted == said)), wanted >= 0
    scores = class_scores(wanted, said, model.classes)
    unknown = sorted(set(truth[~known]))
    notes = [f"labels that the model never saw count as errors: {listed(unknown)}"] if unknown else []
    return facts | {"right": right, "accuracy": right / len(truth)} | scores, notes
