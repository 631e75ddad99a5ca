"""A user's own modules. They are read once, and every task runs that very source, in whatever process.

Python keeps one module of each name for the life of a process. But a worker outlives an edit, and two configs may each
have an `own.py`. So a plug-in's modules stand in `sys.modules` only while it is in use, and are put aside in between.
"""

import ast
import hashlib
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import invalidate_caches
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from importlib.util import resolve_name, spec_from_file_location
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


def read_plugin(module: str, beside: Path) -> Plugin:
    """From the config's folder, or else from a folder on Python's path that is not one of installed packages."""
    invalidate_caches()
    folders = [beside, *(Path(entry).resolve() for entry in sys.path if not _holds_installed(entry))]
    folder = next((folder for folder in folders if _own_file(module, folder)), None)
    if folder is None:
        return Plugin(str(beside))
    sources, files, wanted = {}, {}, [module]
    while wanted:
        name = wanted.pop()
        if name not in files and (file := _own_file(name, folder)):
            files[name] = str(file)
            sources[name] = file.read_bytes() if file.exists() else b""
            package = name if file.name == "__init__.py" else name.rpartition(".")[0]
            wanted += [name.rpartition(".")[0], *_imported(sources[name], package)]
    return Plugin(str(beside), sources, files)


@cache
def _holds_installed(entry: str) -> bool:
    """Clusters often put such folders on PYTHONPATH."""
    return Path(entry).name in ("site-packages", "dist-packages") or any(Path(entry).glob("*.dist-info"))


def _own_file(name: str, folder: Path) -> Path | None:
    """A package may lack the `__init__.py` that is named here."""
    parts = name.split(".")
    if not all(parts):
        return None
    place = folder.joinpath(*parts)
    files = [file for file in (place / "__init__.py", place.with_name(f"{parts[-1]}.py")) if file.is_file()]
    if not (files or place.is_dir()) or _is_library(parts[0], folder):
        return None
    return files[0] if files else place / "__init__.py"


def _is_library(top: str, folder: Path) -> bool:
    """Whether this name is left to Python's own importing, though the folder has something of that name."""
    if top in sys.stdlib_module_names or top == __name__.partition(".")[0]:
        return True
    is_package = (folder / top / "__init__.py").is_file()
    if is_package and any((folder / top).rglob(f"*{EXTENSION_SUFFIXES[-1]}")):
        return True  # Compiled modules cannot be loaded twice.
    # An installed module hides the user's, and any module hides a plain folder.
    is_plain_folder = not (is_package or (folder / f"{top}.py").is_file())
    rival = PathFinder.find_spec(top, [entry for entry in sys.path if is_plain_folder or _holds_installed(entry)])
    return bool(rival and rival.origin)


def _imported(source: bytes, package: str) -> Iterator[str]:
    """Every name that may be a module, also from imports inside functions. Importing will report a faulty source."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    yield module
                    yield from (f"{module}.{alias.name}" for alias in node.names)
