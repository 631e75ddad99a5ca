"""What a user should be told, kept as facts. It becomes a sentence only where it is shown."""

from collections.abc import Callable, Mapping, Sequence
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
    Users' text belongs in the facts, where a brace is only a brace.
    """

    kind: str
    wording: str
    facts: Mapping[str, Fact] = field(default_factory=dict)
    warning: bool = False  # whether a result may be wrong

    @classmethod
    def plain(cls, text: str, kind: str = "note", warning: bool = False) -> "Notice":
        """For a finished sentence, such as a library's."""
        return cls(kind, "{text}", {"text": text}, warning)

    @property
    def options(self) -> list[str]:
        return [name for _, name, _, _ in Formatter().parse(self.wording) if name and name.startswith("--")]

    def about(self, subject: str) -> "Notice":
        """The same, after the name of the file or the data set that it concerns."""
        return replace(self, wording=subject.replace("{", "{{").replace("}", "}}") + ": " + self.wording)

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
