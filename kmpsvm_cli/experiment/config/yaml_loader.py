"""YAML as people mean it: plain numbers, no repeated keys, no tags, and bounded size."""

import re
from typing import Any

import yaml

from ...core.errors import ConfigError

MAX_BYTES = 2**17
MAX_DEPTH = 20
MAX_VALUES = 50_000  # with aliases expanded

_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]{1,18}",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _AsTyped:
    """A number whose text is what was typed, so that a field that wants text gets 007 or 1.50, not 7 or 1.5."""

    typed: str

    def __str__(self) -> str:
        return self.typed


class _TypedInt(_AsTyped, int):
    pass


class _TypedFloat(_AsTyped, float):
    pass


def _number(_: Any, node: Any) -> Any:
    plain, keeping_text = (int, _TypedInt) if node.tag.endswith("int") else (float, _TypedFloat)
    value = plain(node.value)  # 010 is ten, not octal
    if str(value) != node.value:
        value = keeping_text(value)
        value.typed = node.value
    return value


class _Loader(yaml.SafeLoader):
    """YAML 1.1, which PyYAML follows, reads 1e-3 as text and -10:10 as a base-60 number. These are 1.2's rules.

    ruamel.yaml follows 1.2, but also reads dates and tags, and does not bound aliases, so it would be no shorter.
    """

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (PyYAML's own way to start afresh)

    def __init__(self, stream: str | bytes) -> None:
        super().__init__(stream)
        self.depth = 0
        self.extents: dict[yaml.Node, tuple[int, int]] = {}  # each finished node's count of values and its height

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()

        def refuse(problem: str, mark: Any = event.start_mark) -> yaml.YAMLError:
            return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)

        if getattr(event, "tag", None):
            raise refuse(f"tags such as {event.tag} are not allowed")
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise refuse(f"nested more than {MAX_DEPTH} deep")
        node: Any = super().compose_node(parent, index)
        self.depth -= 1
        if isinstance(event, yaml.AliasEvent):
            if node not in self.extents:
                raise refuse("this alias contains itself")
            return node

        children = [] if isinstance(node, yaml.ScalarNode) else node.value
        if isinstance(node, yaml.MappingNode):
            seen = set()
            for key, _ in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise refuse("a key must be a plain name", key.start_mark)
                if key.value in seen:
                    raise refuse(f"the key {key.value!r} appears twice", key.start_mark)
                meaning = _number(self, key) if key.tag.endswith(("int", "float")) else key.value
                if meaning in seen:
                    raise refuse(f"the key {key.value} is the same number as another; put it in quotes", key.start_mark)
                seen |= {key.value, meaning}
            children = [value for _, value in node.value]
        count = 1 + sum(self.extents[child][0] for child in children)
        height = 1 + max((self.extents[child][1] for child in children), default=0)
        if count > MAX_VALUES or height > MAX_DEPTH:
            raise refuse(f"with aliases expanded, more than {MAX_VALUES:,} values or {MAX_DEPTH} levels")
        self.extents[node] = count, height
        return node


for _name, _pattern in _PLAIN_SCALARS.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_name}", re.compile(f"(?:{_pattern})$"), None)
_Loader.add_constructor("tag:yaml.org,2002:int", _number)
_Loader.add_constructor("tag:yaml.org,2002:float", _number)


def load_yaml(source: str | bytes) -> Any:
    if len(source) > MAX_BYTES:
        raise ConfigError(f"larger than the limit of {MAX_BYTES // 1024} KiB")
    try:
        return yaml.load(source, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        raise ConfigError(f"{place}{error.problem or error.context}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise ConfigError(f"not YAML text in UTF-8: {str(error).splitlines()[0]}") from None
