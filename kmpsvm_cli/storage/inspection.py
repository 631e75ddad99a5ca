"""Whether an experiment's tables belong together, and are still what its run wrote."""

from collections import Counter

import pandas as pd

from .errors import ResultsError
from .ownership import digest
from .results import REMEDY, Results, table_bytes
from .run_record import RUN_FILE

_NEVER_SHOWN = ("sweep", "spot_check", "timings")
_OF_EVERY_SWEEP = ("summary", "stops", "parameters", "selected")


def inspect_tables(results: Results) -> list[str]:
    """Refuses tables that contradict each other. Returns a warning for each that is sound, but edited or missing."""
    tables = {name: results.table(name) for name in results.run.table_names() if name not in _NEVER_SHOWN}
    _check_sweeps(results, {name: tables[name] for name in _OF_EVERY_SWEEP if results.has(name)})
    _check_claims(results, tables["claims"])
    warnings = []
    for name in (name for name in tables if name in results.run.tables and not results.is_as_written(name)):
        if not results.has(name):
            warnings.append(f"{name}.csv is missing, so what it held is not shown")
        # A table that was only saved in another form still has the same values.
        elif digest(table_bytes(name, tables[name], results.run)) != results.run.tables[name]:
            warnings.append(f"{name}.csv has been edited since the run, so what is shown may not be its results")
    return warnings


def _check_sweeps(results: Results, tables: dict[str, pd.DataFrame]) -> None:
    """Of a method that failed, any rows may be lacking."""
    failed = set(results.table("failures")["method"])
    tables = {name: table[~table["method"].isin(failed)] for name, table in tables.items()}
    sweeps = {name: set(zip(table["method"], table["setting"], strict=True)) for name, table in tables.items()}
    for name, own in sweeps.items():
        if lacking := sorted(set().union(*sweeps.values()) - own):
            fault = f"it has no rows for {', '.join(lacking[0])}, which another table has"
            raise ResultsError(f"{results.folder / name}.csv: {fault}; {REMEDY}")
    if "selected" in tables:
        counts = tables["summary"].groupby(["method", "setting"])["realizations"].max()
        if len(wrong := counts[tables["selected"].groupby(["method", "setting"]).size() != counts]):
            fault = f"it needs a row for each of the {wrong.iloc[0]} realisations in summary.csv"
            raise ResultsError(f"{results.folder / 'selected.csv'}: {fault}; {REMEDY}")


def _check_claims(results: Results, claims: pd.DataFrame) -> None:
    """A verdict that is added or removed would change the report's count."""
    made = Counter(claim.claim for claim in results.run.config.claims)
    skipped = [notice.facts.get("claim") for notice in results.run.notices("skipped-claim")]
    judged = Counter(claims["claim"])
    file = results.folder / "claims.csv"
    if extra := list(judged - made):
        raise ResultsError(f"{file}: the claim {extra[0]!r} is repeated, or is not in {RUN_FILE}; {REMEDY}")
    if lacking := [claim for claim in made - judged if claim not in skipped]:
        raise ResultsError(f"{file}: it has no verdict on the claim {lacking[0]!r}; {REMEDY}")
