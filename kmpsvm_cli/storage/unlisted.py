"""Files that are ours although no ledger lists them: the first release kept none, and a git clone has only a part."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .errors import ResultsError
from .fingerprint import stored_fingerprint
from .ownership import LOCAL, LOCAL_FILES, SHARED, Sources
from .results import Results
from .run_record import RUN_FILE, read_record

# How the first release's files begin. Only the columns before the parameters are given, since those are open-ended.
_TABLE_HEADERS = {
    "sweep": "method,setting,realization,n_sv,n_used,",
    "summary": "method,setting,n_sv,mean_n_used,",
    "grid": "method,realization,criterion,",
    "parameters": "method,setting,realization,",
    "stops": "method,setting,reason,realizations,",
    "claims": "claim,kind,paper,ours,",
    "pairs": "method,setting,n_sv_1,n_sv_2,",
    "variations": "method,setting,log2_lambda,",
    "features": "method,setting,feature,times_chosen,",
    "models": "method,setting,n_sv,",
    "points": "x1,x2,label",
    "timings": "task,stage,solver,realization,",
}
_REPORT_HEADINGS = {"REPORT.md": b"# Reproduction report\n", "REPORT.html": b"<title>kmpsvm: reproduction report<"}


def recognise(folder: Path) -> dict[str, Sources]:
    """The files' names, and the results that each is taken to show."""
    record = read_record(folder / RUN_FILE)
    found: dict[str, Sources] = {RUN_FILE: {}} if record else {}
    if (folder / LOCAL).exists():
        return found
    if record:
        results = Results(folder, record)
        found |= {name: {} for name in _tables(results)}
        shows = {".": stored_fingerprint(results)}
        found |= {f"figures/{name}.{kind}": shows for name in _figures(results) for kind in ("png", "pdf", "svg")}
    if reports := [name for name in _REPORT_HEADINGS if _is_report(folder / name)]:
        found |= dict.fromkeys(reports, shows if record else _experiments_in(folder))
    if (folder / SHARED).exists():
        return {name: found[name] for name in found.keys() & LOCAL_FILES}
    return found


def _beginning(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(400).replace(b"\r\n", b"\n")


def _tables(results: Results) -> Iterator[str]:
    """Those that run.json accounts for, unless something else has been put in their place."""
    for name in _TABLE_HEADERS.keys() & results.run.table_names():
        file, header = results.folder / f"{name}.csv", _TABLE_HEADERS[name].encode()
        if file.is_file() and header.startswith(_beginning(file)[: len(header)]):  # It may be cut short.
            yield file.name


def _figures(results: Results) -> list[str]:
    """Those that the first release drew from these tables."""
    try:
        summary, variations, models = map(results.table, ("summary", "variations", "models"))
        has_rows = {name: not results.table(name).empty for name in ("grid", "pairs", "points")}
    except ResultsError:
        return []
    linear_labels = [label for label, method in results.run.methods.items() if method.linear]
    is_linear = summary["method"].isin(linear_labels)
    kernel, linear = summary[~is_linear], summary[is_linear]
    variations = variations[variations["method"].isin(linear_labels)]
    drawn = {
        "accuracy": not kernel.empty,
        "accuracy-tuned": (kernel.groupby("method")["setting"].nunique() > 1).any(),
        "grid": has_rows["grid"],
        "pairs": has_rows["pairs"],
        "pairs-heat-map": has_rows["pairs"],
        "regions-full": has_rows["points"],
        "regions": has_rows["points"] and models["n_sv"].notna().any(),
        "features": not linear.empty,
        "effect-of-q": (variations.groupby("method")["q"].nunique() > 1).any(),
        "features-chosen": (linear["mean_n_used"] < results.run.data.features).any(),
    }
    return [name for name in drawn if drawn[name]]


def _is_report(file: Path) -> bool:
    if not file.is_file():
        return False
    beginning, heading = _beginning(file), _REPORT_HEADINGS[file.name]
    return heading in beginning if file.suffix == ".html" else beginning.startswith(heading)


def _experiments_in(folder: Path) -> Sources:
    found = {}
    for file in folder.glob(f"*/{RUN_FILE}"):
        with suppress(ResultsError):  # A neighbour in a newer format is no concern of this folder's.
            if record := read_record(file):
                found[file.parent.name] = stored_fingerprint(Results(file.parent, record))
    return found
