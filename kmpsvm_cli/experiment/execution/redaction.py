"""Keeping the cells of a user's data out of results, which are committed, shared and published.

The classes' names, the columns' names and whatever the config spells out may be stored. A cell could get into results
in four ways: by a note, by a failure's message, by the name of a category's feature, and by the name of a data file.
"""

import re
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import pandas as pd

from ...core.notice import WITHHELD, Notice
from ...datasets.dataset import Dataset
from ...storage.run_record import UNNAMED_FILE, RunRecord
from ..plan import Plan
from ..task_results import FitResult, Result

_WORD = re.compile(rf"[^\s{re.escape(string.punctuation)}]+")
_ERROR_TYPE = re.compile(r"([A-Za-z_]+: )?")
_RUN_OF_MARKS = re.compile(rf"-?{re.escape(WITHHELD)}([\s.,_+-]*{re.escape(WITHHELD)})*")
_SHORTEST_PIECE = 4  # letters that must match, for a word to count as part of a cell's word or as holding one


def is_private(plan: Plan) -> bool:
    """Tell whether a plan's data is the user's. The bundled sets are public."""
    return plan.config.dataset.name is None


class CategoryAliases:
    """Stand-ins for the names of features such as `site=north`, which becomes `site=[category 2]`.

    The number is the category's place among the column's values, in alphabetical order.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    @cached_property
    def _aliases(self) -> dict[str, str]:
        aliases = {}
        for name, cells in self.dataset.features.select_dtypes(exclude="number").items():
            categories = sorted({str(cell).strip() for cell in cells.dropna().unique()})
            for number, category in enumerate(categories, start=1):
                aliases[f"{name}={category}"] = f"{name}=[category {number}]"
        return aliases

    @cached_property
    def _true_names(self) -> dict[str, str]:
        return {alias: name for name, alias in self._aliases.items()}

    def stored_name(self, feature: str) -> str:
        """Return a column's name as it is, and a category's alias. Any other name is withheld."""
        is_column_or_its_gap = feature.removesuffix("=") in self.dataset.features or feature in self.dataset.features
        return feature if is_column_or_its_gap else self._aliases.get(feature, WITHHELD)

    def hidden_in(self, result: Result) -> Result:
        return _with_renamed_features(result, lambda name: self._aliases.get(name, name))

    def restored_in(self, result: Result) -> Result:
        return _with_renamed_features(result, lambda alias: self._true_names.get(alias, alias))


def _with_renamed_features(result: Result, renamed: Callable[[str], str]) -> Result:
    """Rename the features that a result names. Most name none, and the data's categories are then never listed."""
    if not isinstance(result, FitResult) or result.features is None:
        return result
    return replace(result, features=tuple(map(renamed, result.features)))


class Redaction:
    """Takes the cells out of the record and the tables of one experiment, or of a study with a plan for each set."""

    def __init__(self, plans: Sequence[Plan]) -> None:
        self.plans = [plan for plan in plans if is_private(plan)]

    def tables(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        tables = dict(tables)
        if self.plans and len(failures := tables.get("failures", pd.DataFrame())):
            messages = {error: self.message(error) for error in failures["error"].unique()}
            tables["failures"] = failures.assign(error=failures["error"].map(messages))
        if self.plans and len(features := tables.get("features", pd.DataFrame())):
            aliases = CategoryAliases(self.plans[0].dataset)
            tables["features"] = features.assign(feature=features["feature"].map(aliases.stored_name))
        return tables

    def record(self, record: RunRecord) -> RunRecord:
        if not self.plans:
            return record
        notes = [note for note in map(self._note, record.notes) if note.wording != WITHHELD]
        record = record.model_copy(update={"notes": notes, "holds_cells": False})
        if record.sets:
            return record
        data_files = _with_unnamed_files(record.origin.data_files, self.plans[0])
        return record.model_copy(update={"origin": record.origin.model_copy(update={"data_files": data_files})})

    def message(self, error: str) -> str:
        """Return an error's message without its numbers, and without the words that the data holds too.

        A method is given nothing but the data set, so what is left cannot come from a cell.
        """
        text = _ERROR_TYPE.sub("", error, count=1)
        marked = _WORD.sub(lambda word: WITHHELD if self._may_be_cell(word[0].casefold()) else word[0], text)
        return error.removesuffix(text) + _RUN_OF_MARKS.sub(WITHHELD, marked)

    def _note(self, note: Notice) -> Notice:
        if "error" not in note.facts:
            return note.without_cells()
        note = replace(note, facts={**note.facts, "error": self.message(str(note.facts["error"]))})
        return note.without_cells(vouched_for={"error"})

    def _may_be_cell(self, word: str) -> bool:
        if word in self._words or any(character.isdigit() for character in word):
            return True
        # A library may cut a long cell short, or join it to other text.
        starts = range(len(word) - _SHORTEST_PIECE + 1)
        pieces = (word[start:end] for start in starts for end in range(start + _SHORTEST_PIECE, len(word) + 1))
        return len(word) >= _SHORTEST_PIECE and (word in self._all_words or not self._words.isdisjoint(pieces))

    @cached_property
    def _words(self) -> set[str]:
        """The words of every text cell, and of the names of the files that the rows came from."""
        texts: set[str] = set()
        for plan in self.plans:
            for _, cells in plan.dataset.features.select_dtypes(exclude="number").items():
                texts.update(map(str, cells.dropna().unique()))
            if len(plan.files) > 1:
                texts.update(file.stem for file in plan.files if file not in _spelt_out_files(plan))
        return {word for text in texts for word in _WORD.findall(text.casefold())}

    @cached_property
    def _all_words(self) -> str:
        return " ".join(self._words)


def _with_unnamed_files(data_files: Mapping[str, str | None], plan: Plan) -> dict[str, str | None]:
    """Number the files that were found in a folder, since their names may be those of people."""
    folders = [path for path in plan.config.dataset.paths.values() if (plan.folder / path).is_dir()]
    if not folders:
        return dict(data_files)
    spelt_out = {file.resolve() for file in _spelt_out_files(plan)}
    stored = {}
    for number, (name, sha256) in enumerate(data_files.items(), start=1):
        unnamed = PurePosixPath(folders[0], UNNAMED_FILE.format(number)).as_posix()
        stored[name if (plan.folder / name).resolve() in spelt_out else unnamed] = sha256
    return stored


def _spelt_out_files(plan: Plan) -> set[Path]:
    return {plan.folder / path for path in plan.config.dataset.paths.values()}
