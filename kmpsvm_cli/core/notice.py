"""What a user should be told, kept as facts. It becomes a sentence only where it is shown."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import Formatter

Fact = str | int | float | list[str]
Spelling = Callable[[str], str]

_SECTIONS = {"group": "split.", "scheme": "split.", "task": ""}  # Every other option is a key of `dataset`.
_SWITCHES = {
    "--header": "--header true",
    "--no-header": "--header false",
    "--class-per-file": "--class-per-file true",
    "--keep-case": "--keep-case true",
}

WITHHELD = "[withheld]"  # stands in stored text where a cell of the user's data may have been
_SUBJECT = "subject_"
# Facts of these names count something, such as rows or folds. None may be used for the value of a cell.
_COUNTS = {"count", "rows", "line", "files", "total", "left", "needed", "longest", "asked", "found", "choices", "most"}
# Facts of these names come from the config, a header row or the program's own words, or are the names of classes.
_NAMES = {"column", "columns", "label", "classes", "how", "what", "key", "scheme", "description", "claim", "why"}
_NAMES |= {"method", "methods", "metric", "metrics", "title", "set", "sets", "original"}
_NAMES |= {"parameter", "edges", "beyond", "mean_gain", "most_gain"}


def as_flag(option: str) -> str:
    return option


def as_key(option: str) -> str:
    """`--sheet 2` is `dataset.sheet: 2` in a config."""
    name, _, value = _SWITCHES.get(option, option).removeprefix("--").partition(" ")
    key = _SECTIONS.get(name, "dataset.") + name.replace("-", "_")
    return f"{key}: {value}" if value else key


@dataclass(frozen=True)
class Notice:
    """Code asks about `kind` and `facts`, and never reads the sentence.

    `wording` names facts as `{column!r}`, and the options that settle the matter as `{--keep}` or `{--task regress}`.
    Users' text and numbers belong in the facts, and never in the wording. The console shows every fact. Results hold
    only the counts and names that are listed above, unless `public` says that no fact comes from a cell of the data.
    """

    kind: str
    wording: str
    facts: Mapping[str, Fact] = field(default_factory=dict)
    warning: bool = False  # whether a result may be wrong
    public: bool = False  # whether every fact may be stored, since none comes from a cell or from a data file's name

    @classmethod
    def plain(cls, text: str, kind: str = "note", warning: bool = False, public: bool = False) -> "Notice":
        """Return a notice for a finished sentence, such as a library's."""
        return cls(kind, "{text}", {"text": text}, warning, public)

    @property
    def options(self) -> list[str]:
        return [name for _, name, _, _ in Formatter().parse(self.wording) if name and name.startswith("--")]

    def about(self, subject: str) -> "Notice":
        """Return the same notice, after the name of the file or the data set that it concerns."""
        name = f"{_SUBJECT}{len(self.facts)}"
        return replace(self, wording=f"{{{name}}}: {self.wording}", facts={**self.facts, name: subject})

    def without_cells(self, vouched_for: Collection[str] = ()) -> "Notice":
        """Return the notice as results may hold it, with a mark in place of each fact that may come from a cell."""
        kept = {
            name: fact for name, fact in self.facts.items() if name in vouched_for or self._is_known_to_be_no_cell(name)
        }
        wording = ""
        for words, name, spec, conversion in Formatter().parse(self.wording):
            wording += words.replace("{", "{{").replace("}", "}}")
            if name in kept or name in self.options:
                wording += (
                    "{" + str(name) + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "") + "}"
                )
            elif name:
                wording += WITHHELD
        return replace(self, wording=wording, facts=kept)

    def _is_known_to_be_no_cell(self, name: str) -> bool:
        fact = self.facts[name]
        if name.startswith(_SUBJECT):  # A file's name may hold a cell, such as a patient's name.
            return fact == "test file"
        return self.public or name in _NAMES or (name in _COUNTS and isinstance(fact, int | float))

    def sentence(self, spelling: Spelling = as_flag) -> str:
        shown = {name: listed(fact) if isinstance(fact, list) else fact for name, fact in self.facts.items()}
        return self.wording.format_map(shown | {option: spelling(option) for option in self.options})


class InputError(ValueError):
    """The user's files or options are refused. As text, it names options by their flags."""

    def __init__(self, cause: Notice | str) -> None:
        super().__init__(cause)
        self.notice = cause if isinstance(cause, Notice) else Notice.plain(cause, "error")

    def __str__(self) -> str:
        return self.notice.sentence()


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
