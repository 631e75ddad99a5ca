"""The question that is asked where paths have several fields: their values, and a pattern for each answer."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import permutations

import pandas as pd

from ..core.notice import Fact, listed
from .errors import DataError, refusal
from .folders import DataFile
from .names import counts_recordings
from .path_pattern import MOST_WILDCARDS, PathPattern

UNCLEAR_PATHS = "unclear-paths"
MOST_FIELDS, MOST_SENSORS, SHOWN_VALUES = 3, 8, 4
_SEPARATORS = re.compile(r"([\s_-]+|(?<!\d)\.|\.(?!\d))")
_LETTERS = re.compile(r"([^\W\d_]+)")  # These part the numbers of a name such as a1s2t3.
_COUNTER = re.compile(r"\D*\d+\)?")
_SIDES = {"train", "training", "test", "testing", "val", "valid", "validation"}


class _Shape:
    """The fields of the paths that are as deep as most, and whose names have as many words as most."""

    def __init__(self, files: Sequence[DataFile]) -> None:
        depth = Counter(len(file.parts) for file in files).most_common(1)[0][0]
        deep = [file for file in files if len(file.parts) == depth]
        self.n_folders = depth - 1
        self.stems = sorted({file.stem for file in deep})
        are_coded = all(re.fullmatch(r"([^\W\d_]+\d+){2,}", stem) for stem in self.stems)
        words = [(_LETTERS if are_coded else _SEPARATORS).split(file.stem, MOST_WILDCARDS - 1) for file in deep]
        length = Counter(map(len, words)).most_common(1)[0][0]
        usual = [(file, name) for file, name in zip(deep, words, strict=True) if len(name) == length]
        self.fields = list(zip(*([*file.parts[:-1], *name[::2]] for file, name in usual), strict=True))
        first, first_name = usual[0]
        self._separators, self.suffix = [*first_name[1::2], ""], first.parts[-1].removeprefix(first.stem)

    def telling_fields(self) -> list[int]:
        """Return the places of the fields that may be a class or a group. Of two that agree, the first stands."""
        places: dict[tuple[int, ...], int] = {}
        for place, values in enumerate(self.fields):
            is_bookkeeping = all(value.lower() in _SIDES or counts_recordings(value) for value in values)
            if 1 < len(set(values)) < len(values) and not is_bookkeeping:
                places.setdefault(tuple(pd.factorize(pd.Series(values))[0]), place)
        last = len(self.fields) - 1
        ends_in_counter = all(_COUNTER.fullmatch(value) for value in self.fields[last])
        return [place for place in places.values() if not (place == last and ends_in_counter)][:MOST_FIELDS]

    def pattern(self, roles: dict[int, str], stem: str | None = None) -> str:
        """Write the pattern with these fields in braces and a star for each other, or with `stem` for the name."""
        pieces = [roles.get(place, "*") for place in range(len(self.fields))]
        folders, words = pieces[: self.n_folders], pieces[self.n_folders :]
        if set(words) == {"*"}:
            stem = stem or (self.stems[0] if len(self.stems) == 1 else "*")
        stem = stem or "".join(word + separator for word, separator in zip(words, self._separators, strict=True))
        return "/".join([*folders, stem + self.suffix])


def which_field(
    files: Sequence[DataFile], cause: str, by_folder: bool = False, folder_separator: str | None = None
) -> DataError:
    """Return the refusal that shows the fields of the paths, with a pattern for each way to take them.

    `folder_separator` parts the class folders' names from a number that may only count them.
    """
    shape = _Shape(files)
    varying = [values for values in shape.fields if len(set(values)) > 1]
    fields = "".join(f"\n  {_some(values)}" for values in varying)
    wording = (
        cause + ". In {example!r} and the others, these fields vary:{fields}\nSay which is which with one of these:"
    )
    facts: dict[str, Fact] = {"example": "/".join(files[0].parts), "fields": fields}
    patterns = _patterns(shape)
    if folder_separator and shape.n_folders == 1:
        patterns[:0] = [f"{{class}}{folder_separator}*/{name}{shape.suffix}" for name in ("{group}", "*")]
    usable = [pattern for pattern in dict.fromkeys(patterns) if _gives_classes(PathPattern(pattern), files)]
    for number, pattern in enumerate(usable):
        wording += f"\n  {{--names}} '{{pattern{number}}}'  ({{meaning{number}}})"
        facts |= {f"pattern{number}": pattern, f"meaning{number}": _meaning(PathPattern(pattern), files)}
    if by_folder and shape.n_folders == 1:
        wording += "\nWithout groups, the short forms are {--class-from folder} or {--class-from name}."
    elif not by_folder:
        wording += "\nTo take each name without its counter as the class, set {--class-from name}."
    return refusal(UNCLEAR_PATHS, wording, **facts)


def _patterns(shape: _Shape) -> list[str]:
    telling = shape.telling_fields()
    in_name = [place for place in telling if place >= shape.n_folders]
    in_folders = [place for place in telling if place < shape.n_folders]
    patterns = [shape.pattern({label: "{class}", group: "{group}"}) for label, group in permutations(telling, 2)]
    if in_folders or len(telling) == 1:
        patterns.append(shape.pattern({telling[0]: "{class}"}))
    if len(in_name) > 1 and not in_folders:
        patterns.append(shape.pattern(dict.fromkeys(in_name, "{class}")))
    if not patterns:
        patterns += [shape.pattern({place: "{class}"}) for place in range(shape.n_folders)]
    if not patterns or (not shape.n_folders and len(telling) == 1):
        patterns.append(shape.pattern({}, "{class}"))
    if in_name and in_folders:  # A few words that recur in every folder may be sensors, of which the user wants one.
        words = sorted(set(shape.fields[in_name[0]]))
        if len(words) <= MOST_SENSORS and not all(map(_COUNTER.fullmatch, words)):
            patterns += [shape.pattern({in_folders[0]: "{class}", in_name[0]: word}) for word in words]
    return patterns


def _gives_classes(pattern: PathPattern, files: Sequence[DataFile]) -> bool:
    return len({fields.label for file in files if (fields := pattern.match(file.parts))}) > 1


def _meaning(pattern: PathPattern, files: Sequence[DataFile]) -> str:
    found = [fields for file in files if (fields := pattern.match(file.parts))]
    text = f"classes {_some([fields.label for fields in found])}"
    if pattern.has_group:
        text += f"; groups {_some([fields.group for fields in found])}"
    return text if len(found) == len(files) else f"{text}; {len(found):,} of the {len(files):,} files"


def _some(values: Sequence[str]) -> str:
    return listed(list(dict.fromkeys(values)), SHOWN_VALUES)
