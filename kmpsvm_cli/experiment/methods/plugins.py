"""A user's own modules. They are read once, and every task runs that very source, in whatever process.

Python keeps one module of each name for the life of a process. But a worker outlives an edit, and two configs may each
have an `own.py`. So a plug-in's modules stand in `sys.modules` only while it is in use, and are put aside in between.
"""

import hashlib
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType


@dataclass(frozen=True)
class Plugin:
    """A module and those of its neighbours that it imports. It has no sources if the module is installed."""

    folder: str  # the config's
    sources: dict[str, bytes] = field(default_factory=dict, hash=False)  # by the module's name
    files: dict[str, str] = field(default_factory=dict, hash=False)

    @cached_property
    def digest(self) -> str:
        """Line ends do not count, since git may change them on checkout."""
        sources = sorted((name, source.replace(b"\r\n", b"\n")) for name, source in self.sources.items())
        return hashlib.sha256(repr(sources).encode()).hexdigest()

    def clashes_with(self, other: "Plugin") -> bool:
        return self != other and (self.folder != other.folder or bool(self.sources.keys() & other.sources.keys()))

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Within this, importing one of these modules gives this source. A thread may have to wait for its turn."""
        with _TURN:
            _TURN.wait_for(lambda: not any(map(self.clashes_with, _IN_USE)))
            importer = _IMPORTERS.setdefault(self, _Importer(self))
            if self not in _IN_USE:
                importer.enter()
            _IN_USE.append(self)
        try:
            yield
        finally:
            with _TURN:
                _IN_USE.remove(self)
                if self not in _IN_USE:
                    importer.leave()
                    _TURN.notify_all()


class _Importer(MetaPathFinder, Loader):
    """Imports one plug-in's modules from its sources, and keeps them while it is not in use."""

    def __init__(self, plugin: Plugin) -> None:
        self.plugin = plugin
        self.own: dict[str, ModuleType] = {}
        self.displaced: dict[str, ModuleType] = {}
        self.present: set[str] = set()

    def enter(self) -> None:
        names = self.plugin.sources.keys() | self.own.keys()
        self.displaced = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        self.present = set(sys.modules)
        sys.modules.update(self.own)
        sys.meta_path.insert(0, self)
        sys.path.append(self.plugin.folder)

    def leave(self) -> None:
        sys.meta_path.remove(self)
        del sys.path[-1 - sys.path[::-1].index(self.plugin.folder)]
        self.own = {name: sys.modules.pop(name) for name in set(sys.modules) - self.present if self._owns(name)}
        sys.modules.update(self.displaced)

    def _owns(self, name: str) -> bool:
        """Also what it imported from its folder by a name that its source does not show."""
        if name.partition(".")[0] in self.plugin.sources:
            return True
        file = getattr(getattr(sys.modules.get(name), "__spec__", None), "origin", None)
        return bool(self.plugin.sources and file and Path(file) == Path(self.plugin.folder, f"{name}.py"))

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self.plugin.sources:
            return None
        file = Path(self.plugin.files[name])
        # On another machine, an equal copy there lets the module find the files beside it.
        copy = None if file.exists() else PathFinder.find_spec(name, path)
        if copy and copy.origin and Path(copy.origin).read_bytes() == self.plugin.sources[name]:
            file = Path(copy.origin)
        within = [str(file.parent)] if file.name == "__init__.py" else None
        return spec_from_file_location(name, file, loader=self, submodule_search_locations=within)

    def exec_module(self, module: ModuleType) -> None:
        source = self.plugin.sources[module.__name__]
        exec(compile(source, str(module.__file__), "exec", dont_inherit=True), vars(module))


_TURN = threading.Condition()
_IN_USE: list[Plugin] = []  # once for each thread that uses it
_IMPORTERS: dict[Plugin, _Importer] = {}
