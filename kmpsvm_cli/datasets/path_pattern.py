"""The pattern of `--names`, such as '{group}/{class}_*.csv', which picks files and names the fields of their paths."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .errors import refusal

MOST_WILDCARDS = 8  # in one name; the time to find that a name does not match grows as a power of their number
_WILDCARDS = {"{class}": "([^/]+?)", "{group}": "([^/]+?)", "*": "[^/]*"}


class PathFields(NamedTuple):
    """What a file's path says. A field that the pattern does not have is empty."""

    label: str
    group: str


class PathPattern:
    """A field takes as little of one name as it can. If it is named twice, its two parts are joined by `_`."""

    def __init__(self, text: str) -> None:
        self.text = text
        path = text.replace("\\", "/").removeprefix("./")
        pieces = re.split(r"(\{[^{}]*\}|\*)", path)
        if any("{" in piece or "}" in piece for piece in pieces if piece not in _WILDCARDS):
            raise refusal(
                "names", "{--names} {pattern!r}: only {{class}} and {{group}} may stand in braces", pattern=text
            )
        if "**" in path:
            wording = "{--names} {pattern!r}: a * stands within one name, so write */ once for each folder"
            raise refusal("names", wording, pattern=text)
        if any(name.count("*") + name.count("{") > MOST_WILDCARDS for name in path.split("/")):
            wording = "{--names} {pattern!r}: one name may have at most {most} fields and stars"
            raise refusal("names", wording, pattern=text, most=MOST_WILDCARDS)
        self.depth = path.count("/") + 1
        self._fields = [piece for piece in pieces if piece in ("{class}", "{group}")]
        self._expression = re.compile(
            "".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces), re.IGNORECASE
        )
        self.has_class, self.has_group = "{class}" in self._fields, "{group}" in self._fields

    def match(self, parts: Sequence[str]) -> PathFields | None:
        """Return the fields of a path, given as its folders and its name, or None if it does not match."""
        found = self._expression.fullmatch("/".join(parts))
        if not found:
            return None
        values = list(zip(self._fields, found.groups(), strict=True))
        label, group = ("_".join(text for field, text in values if field == name) for name in ("{class}", "{group}"))
        return PathFields(label, group)
