"""Writing the files that the user names, as with `-o`.

An option may replace what the same option wrote before. Any other file needs --force, and an input is never replaced.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from .checksums import header_with_checksum
from .ownership import HEADER_KIND, MODEL_KIND, Ledger, kind_by_checksum, kind_of
from .writing import (
    draft_of,
    followed,
    is_stream,
    refuse_inputs,
    refuse_unwritable,
    remove_drafts,
    set_aside,
    write_atomically,
)


@dataclass(frozen=True)
class OutputKind:
    name: str  # as a ledger has it
    description: str  # ends the sentence "this file is not ..."


MODEL = OutputKind(MODEL_KIND, "a model file as kmpsvm wrote it")
FIT_REPORT = OutputKind("fit-report", "a report as `fit --json` wrote it here")
SIZE_CURVE = OutputKind("size-curve", "a figure as `fit --plot` wrote it here")
PREDICTIONS = OutputKind("predictions", "a table of predictions as `predict` wrote it here")
PREDICTION_REPORT = OutputKind("prediction-report", "a report as `predict --json` wrote it here")
HEADER = OutputKind(HEADER_KIND, "an unedited header from `export`")
ONNX = OutputKind("onnx", "an ONNX file as `export` wrote it here")


@dataclass(frozen=True)
class Outputs:
    """The files that a command may write, as `check_outputs` found before the work."""

    kinds: Mapping[Path, OutputKind]
    force: bool

    def write(self, contents: Mapping[Path, bytes]) -> dict[Path, Path]:
        """Write all of the files or none, in a way that lets a later command tell that they are ours.

        A file that the user saved during the work is set aside. The new name of each such file is returned.
        """
        contents = {
            file: header_with_checksum(data) if self.kinds[file] is HEADER else data for file, data in contents.items()
        }
        kept = {}
        for file, data in contents.items():
            if is_stream(file):
                continue
            kind, target = self.kinds[file], followed(file)
            if not self.force and _is_in_the_way(file, kind):
                kept[file] = set_aside(target)
            remove_drafts(target.parent, target.name.__eq__)
            if kind_by_checksum(data) != kind.name:
                Ledger(target.parent).announce(target.name, data, kind.name)
        write_atomically(contents)
        return kept


def check_outputs(
    outputs: Sequence[tuple[Path | None, OutputKind]],
    inputs: Iterable[Path | None],
    force: bool,
    force_option: str = "--force",
) -> Outputs:
    """Raise OSError unless each output may be written, and can be. Call this before the work, so that none is lost."""
    named = [(file, kind) for file, kind in outputs if file]
    files, given = [file for file, _ in named], [path for path in inputs if path]
    in_the_way = {file: kind for file, kind in named if _is_in_the_way(file, kind)}
    # Whatever else a folder of data holds is an input too, which --force does not replace.
    data_folders = {path.resolve() for path in given if path.is_dir()}
    given += [file for file in in_the_way if data_folders.intersection(file.resolve().parents)]
    refuse_inputs(files, given)
    _refuse_two_names_for_one_file(files)
    for file in files:
        if not file.parent.is_dir():
            raise FileNotFoundError(f"{file}: there is no folder {file.parent}")
        if file in in_the_way and not force:
            raise FileExistsError(
                f"{file}: this file exists, and is not {in_the_way[file].description}; "
                f"choose another name, or give {force_option} to replace it"
            )
    _try_writing([followed(file) for file in files if not is_stream(file)])
    return Outputs(dict(named), force)


def _is_in_the_way(file: Path, kind: OutputKind) -> bool:
    holds_something = file.is_file() and not is_stream(file) and file.stat().st_size > 0
    return holds_something and kind_of(followed(file)) != kind.name


def _refuse_two_names_for_one_file(files: Sequence[Path]) -> None:
    for first, second in combinations(files, 2):
        are_linked = first.is_file() and second.is_file() and first.samefile(second)
        if first.resolve() == second.resolve() or are_linked:
            raise FileExistsError(f"{second}: two outputs would be written to this file; choose another name")


def _try_writing(files: Sequence[Path]) -> None:
    """Making each file's draft also finds what permissions do not tell, such as a name that is too long."""
    refuse_unwritable(files)
    for file in files:
        try:
            draft_of(file).touch()
            draft_of(file).unlink()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(file)) from None
