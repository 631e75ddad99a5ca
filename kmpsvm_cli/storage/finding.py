"""Finding the finished experiments and studies in a folder."""

from pathlib import Path

from .errors import Damage, ResultsError
from .migrations import FORMAT_VERSION
from .results import Results
from .run_record import RUN_FILE, parse_record
from .study import STUDY_FILE, Study, StudyRecord

_DAMAGED = "damaged, or not written by kmpsvm; move it away and run the {} again"


def find_results(folder: Path) -> list[Results]:
    """Every experiment in a folder of results, or in one experiment's or study's. A study's sets are among them."""
    found = []
    for place in _places(folder):
        found += [_experiment(place)] if (place / RUN_FILE).exists() else _study(place).sets
    if not found:
        raise ResultsError(f"{folder}: no finished experiment here (no {RUN_FILE}); `kmpsvm run` makes one")
    return found


def find_studies(folder: Path) -> list[Study]:
    return [_study(place) for place in _places(folder) if not (place / RUN_FILE).exists()]


def _places(folder: Path) -> list[Path]:
    def is_finished(place: Path) -> bool:
        return (place / RUN_FILE).exists() or (place / STUDY_FILE).exists()

    return [folder] if is_finished(folder) else sorted(filter(is_finished, folder.glob("*/")))


def _experiment(folder: Path) -> Results:
    try:
        return Results(folder, parse_record(folder / RUN_FILE))
    except Damage as cause:
        raise ResultsError(f"{folder / RUN_FILE} ({cause}): {_DAMAGED.format('experiment')}") from None


def _study(folder: Path) -> Study:
    """Only the sets that it lists count, whatever other folders are left from earlier runs."""
    file = folder / STUDY_FILE
    try:
        record = StudyRecord.model_validate_json(file.read_bytes())
    except ValueError:
        raise ResultsError(f"{file}: {_DAMAGED.format('study')}") from None
    if record.format_version > FORMAT_VERSION:
        raise ResultsError(f"{file}: format {record.format_version} is from a newer kmpsvm; upgrade to use it")
    present = {place.name: place for place in folder.iterdir() if (place / RUN_FILE).exists()}
    if missing := [name for name in record.sets if name not in present]:
        raise ResultsError(f"{folder / missing[0]}: this set's results are missing; run the study again")
    return Study(folder, record, [_experiment(present[name]) for name in record.sets])
