"""The class and the group that each file's path gives, where the paths can be taken in only one way.

A path's fields are its folders, and the words of its name. `idle/take2.csv` and `idle_subject3_2.csv` each have one
field that can be the class. `ann_idle_2.csv` has two, so the user is asked.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from .classes import class_key
from .errors import refusal
from .folders import DataFile
from .names import PERSON, counts_recordings
from .path_questions import which_field

SEPARATOR = r"[\s_.-]+"
STAMP_DIGITS = 6  # A number this long is a date or a serial number, and no setting such as a speed.
_SIDES = re.compile(r"train(ing)?|test(ing)?|val(id|idation)?", re.IGNORECASE)
_SUBJECT = re.compile(rf"(?<![^\W_])(?:{PERSON.pattern})[\s_-]?\d+(?![^\W_])", re.IGNORECASE)
_DATE = r"\d{4}-?\d\d-?\d\d([\sT_-]\d\d[-_:]?\d\d([-_:]?\d\d)?Z?)?"
_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_LAST_COUNTER = re.compile(rf"[\s_.-]*\(?({_DATE}|{_UUID}|\d+)\)?$")
_FIRST_COUNTER = re.compile(rf"({_DATE}|\d+){SEPARATOR}")
# What follows a dot is an ID if it mixes digits and letters, as in idle.8f3a. A format's name may come first.
_DOTTED_ID = re.compile(
    r"(\.\d+)?\.(json|cbor|csv|wav)\..*|\.[0-9a-f]{8,}(\..*)?$|(?<=\D)\.(\w+\.ingestion-.*|[a-z]*\d+[a-z][a-z\d]*(\..*)?$)"
)
_COPY = re.compile(r"[\s_-]+copy( \(?\d+\)?)?$", re.IGNORECASE)  # as a file manager names one
_BETWEEN_WORDS = re.compile(r"[\s_-]+|(?<!\d)\.|\.(?!\d)|(?<=\d)(?=[^\W\d_])|(?<=[a-z])(?=[A-Z])")


class Name(NamedTuple):
    body: str  # a file's name without its subject and its counter
    counter: str


def split_name(stem: str) -> Name:
    """Split a file's name into its body and its counter.

    The body is `idle` in idle_3, idle3, 03-idle, idle (2), idle_subject3_1 and idle.8f3a.
    """
    stem = _COPY.sub("", stem)
    if _SUBJECT.search(stem):
        stem = re.sub(r"([\s_.-])[\s_.-]+", r"\1", _SUBJECT.sub("", stem)).strip(" .-")
    counter = _DOTTED_ID.search(stem) or _LAST_COUNTER.search(stem) or _FIRST_COUNTER.match(stem)
    if not counter:
        return Name(stem.strip("_"), "")
    body = stem[: counter.start()] + stem[counter.end() :]
    return Name(body.strip(" _-"), counter[0].strip(" _.-()"))


def classes_by_path(files: Sequence[DataFile], source: str | None) -> list[str]:
    """Return each file's class. `source` is "folder" or "name", if the user has said which."""
    names = _names(files)
    bodies = [name.body for name in names]
    levels = class_folders(files)
    if source == "name":
        return bodies
    if source == "folder":
        classes = levels[0] if levels else [""] * len(files)
        if _has_a_file_for_each_sensor(files, classes):
            raise which_field(files, "each recording seems to have a file for each sensor", by_folder=True)
        return classes
    if not levels:
        if _has_two_fields(bodies) or _merges_settings(names):
            raise which_field(files, "more than one part of these names may be the class")
        return bodies
    if (separator := _counted_classes_separator(levels[0])) is not None:
        raise which_field(
            files, "the folders' numbers may be part of the class", by_folder=True, folder_separator=separator
        )
    for other in (*levels[1:], bodies):
        if not _follows(other, levels[0]) and len(set(other)) < len(files):
            raise which_field(files, "more than one part of these paths may be the class", by_folder=True)
    if "" in levels[0]:
        wording = (
            "{file} is in no class's folder; move it, or pick the files with {--names}, or set {--class-from name}"
        )
        raise refusal("files", wording, file=str(files[levels[0].index("")].path))
    return levels[0]


def groups_by_path(files: Sequence[DataFile]) -> list[str] | None:
    """Return each file's group, from the pattern or a field such as `subject3`. One that has none is alone."""
    groups = [file.fields.group if file.fields else "" for file in files]
    if not all(groups):
        subjects = [_SUBJECT.search("/".join(file.parts)) for file in files]
        # subject3 and Subject_03 are one person.
        groups = [re.sub(r"[\s_-]*0*(\d+)$", r"\1", subject[0]) if subject else "" for subject in subjects]
    if 2 * sum(map(bool, groups)) <= len(groups):
        return None
    return [class_key(group) or "/".join(file.parts) for group, file in zip(groups, files, strict=True)]


def class_folders(files: Sequence[DataFile]) -> list[list[str]]:
    """Return the levels of folders that may be the classes, from the top. Each has a name for every file."""
    levels = [list(level) for level in zip_longest(*(file.parts[:-1] for file in files), fillvalue="")]
    varying = [level for level in levels if len(set(level)) > 1 and not all(map(_is_side_or_subject, level))]
    worded = [level for level in varying if not all(map(_is_counted, level))]
    if worded or len({name.body for name in _names(files)}) > 1:
        return worded
    return [level for level in varying if not any(map(counts_recordings, level))]


def _is_side_or_subject(folder: str) -> bool:
    return not folder or bool(_SIDES.fullmatch(folder) or _SUBJECT.fullmatch(folder))


def _is_counted(folder: str) -> bool:
    """Return whether a folder's name is a date, or a word and a number that count recordings, as in take2."""
    return not folder or bool(re.fullmatch(_DATE, folder)) or counts_recordings(folder)


def _are_random_ids(words: Sequence[str]) -> bool:
    """Return whether these words, one from each file's name, are IDs such as 3f9a01bc."""
    all_differ = len(words) > 2 and len(set(words)) == len(words)
    are_long = all(len(word) >= STAMP_DIGITS for word in words)
    mix_digits_and_letters = any(re.search(r"\d\D", word) for word in words)
    return all_differ and are_long and mix_digits_and_letters


def _names(files: Sequence[DataFile]) -> list[Name]:
    """Split the files' names, and give each body the spelling that it first has."""
    names = [split_name(file.stem) for file in files]
    ends = [re.split(SEPARATOR, file.stem)[-1] for file in files]
    have_several_words = all(re.search(SEPARATOR, file.stem) for file in files)
    if have_several_words and _are_random_ids(ends):
        names = [Name(file.stem.removesuffix(end).strip(" _.-"), "") for file, end in zip(files, ends, strict=True)]
    spellings: dict[str, str] = {}
    keys = [class_key(name.body) if len(name.body) > 1 else name.body for name in names]
    return [Name(spellings.setdefault(key, name.body), name.counter) for key, name in zip(keys, names, strict=True)]


def _follows(values: Sequence[Hashable], keys: Sequence[Hashable]) -> bool:
    """Return whether files that have the same key always have the same value."""
    return len(set(zip(keys, values, strict=True))) == len(set(keys))


def _has_two_fields(bodies: Sequence[str]) -> bool:
    """Return whether the names' words divide the files in more than one way, as those of ann_idle and bob_wave_left
    may.

    Names of unequal length, such as idle, rpm_900 and rpm_1800, are one field unless their parts recur crosswise.
    """
    words = [_BETWEEN_WORDS.split(body) for body in set(bodies)]
    are_alike = len(set(map(len, words))) == 1
    for cut in range(1, max(map(len, words))):
        heads = [tuple(name[:cut]) for name in words if len(name) > cut]
        tails = [tuple(name[cut:]) for name in words if len(name) > cut]
        if len(set(heads)) > 1 and len(set(tails)) > 1:
            recurring = not _follows(tails, heads), not _follows(heads, tails)
            if all(recurring) or (are_alike and any(recurring)):
                return True
    return False


def _merges_settings(names: Sequence[Name]) -> bool:
    """Return whether files would share a class although their numbers do not count them, as in rpm_900 and rpm_1800."""
    numbers = {int(name.counter) for name in names if name.counter.isdecimal() and len(name.counter) < STAMP_DIGITS}
    counts = {number for number in numbers if number <= 2 or not numbers.isdisjoint((number - 1, number + 1))}
    by_body: dict[str, set[int]] = defaultdict(set)
    for name in names:
        if name.counter.isdecimal() and int(name.counter) in numbers:
            by_body[name.body].add(int(name.counter))
    return any(len(found) > 1 and found.isdisjoint(counts) for found in by_body.values())


def _counted_classes_separator(folders: Sequence[str]) -> str | None:
    """If the folders are several names with counters, as walk_1, walk_2 and sit_1 are, return their separator."""
    found = [match for folder in set(folders) if (match := re.fullmatch(r"(.+?)([\s_-]?)(\d+)", folder))]
    counted = {(match[1], int(match[3])) for match in found}
    counts_on = any((name, number + 1) in counted for name, number in counted)
    are_several = len(found) == len(set(folders)) and len({name for name, _ in counted}) > 1
    return found[0][2] if counts_on and are_several else None


def _has_a_file_for_each_sensor(files: Sequence[DataFile], classes: Sequence[str]) -> bool:
    """Return whether each class has several folders, which all hold the same two or more uncounted names."""
    contents: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for file in files:
        contents[file.parts[:-1]].add(file.stem)
    first, *others = contents.values()
    are_alike = all(names == first for names in others) and len(contents) > len(set(classes))
    return are_alike and len({split_name(stem).body for stem in first}) > 1


def known_classes(files: Sequence[DataFile], classes: Sequence[str]) -> list[str]:
    """Return the class of each later file whose folders or name give exactly one of these, and otherwise nothing."""
    known, found = {class_key(name): name for name in classes}, []
    for file in files:
        if file.fields and file.fields.label:
            found.append(known.get(class_key(file.fields.label), ""))
            continue
        folder, body = file.path.absolute().parent.name, split_name(file.stem).body
        words = [folder, *file.parts[:-1], file.stem, body, split_name(body).body]
        matches = {known[key] for key in map(class_key, words) if key in known and not key.isdigit()}
        if not matches and len(files) > 1:  # A lone number is as likely to be a counter as a class.
            matches = {known[key] for key in map(class_key, (folder, body)) if key in known}
        if len(matches) > 1 and class_key(folder) in known:
            matches = {known[class_key(folder)]}
        found.append(matches.pop() if len(matches) == 1 else "")
    return found
