"""A user's own method. It is read once and travels with its tasks, so each runs that very code, in whatever process.

A method in a module travels as source, and one that was given as a Python object is pickled by value.
"""

import ast
import hashlib
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import invalidate_caches
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from importlib.util import resolve_name
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import cloudpickle

_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Plugin:
    """The code of a user's method. It has neither sources nor a pickle if its module is installed."""

    folder: str = ""  # from which its modules were read
    sources: dict[str, bytes] = field(default_factory=dict, hash=False)  # by name: the module, and those it imports
    files: dict[str, str] = field(default_factory=dict, hash=False)  # of the same, from the folder
    pickled: bytes = b""

    @cached_property
    def digest(self) -> str:
        """A hash of the plug-in's code. Line ends do not count, since git may change them on checkout."""
        sources = sorted((name, source.replace(b"\r\n", b"\n")) for name, source in self.sources.items())
        return hashlib.sha256(self.pickled or repr(sources).encode()).hexdigest()

    def write_to(self, folder: Path) -> None:
        for name, file in self.files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(self.sources[name])

    def is_in(self, folder: Path) -> bool:
        files = {name: folder / file for name, file in self.files.items()}
        return all(file.is_file() and file.read_bytes() == self.sources[name] for name, file in files.items())

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Within this, importing one of these modules gives this source.

        Python keeps one module of each name. But a worker outlives an edit, and two configs may each have an `own.py`.
        So a plug-in's modules stand in `sys.modules` only while it is in use.
        """
        if not self.sources:
            yield
            return
        with _ONE_AT_A_TIME:
            # Where it can, a module runs from the user's own folder, so that it finds the files beside it.
            places = (Path(entry).resolve() for entry in (self.folder, *sys.path))
            folder = next(filter(self.is_in, places), None) or Path(_unpacked(self).name)
            displaced, before = self._take_modules(folder), (sys.path, sys.dont_write_bytecode)
            sys.modules.update(_modules_of(self))
            sys.path = sorted([str(folder), *sys.path], key=lambda entry: not _holds_installed(entry))
            sys.dont_write_bytecode = True  # It would hide an edit that is made within the same second.
            try:
                yield
            finally:
                sys.path, sys.dont_write_bytecode = before
                _modules_of(self).update(self._take_modules(folder))
                sys.modules.update(displaced)

    def _take_modules(self, folder: Path) -> dict[str, ModuleType]:
        """Remove the plug-in's modules from `sys.modules`, and return them.

        They include neighbours that it may import by a name that its source does not show.
        """
        neighbours = {file.stem for file in folder.glob("*.py") if not _is_library(file.stem, folder)}
        top_names = self.sources.keys() | neighbours
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in top_names}


@cache
def _modules_of(plugin: Plugin) -> dict[str, ModuleType]:
    """Return a plug-in's modules, which are kept from one task to the next with whatever numba has compiled."""
    return {}


@cache
def _unpacked(plugin: Plugin) -> TemporaryDirectory[str]:
    copy = TemporaryDirectory(prefix="kmpsvm-plugin-")
    plugin.write_to(Path(copy.name))
    return copy


def read_plugin(module: str, beside: Path) -> Plugin:
    """Read a plug-in's source.

    It comes from the config's folder, or else from a folder on Python's path that is not one of installed packages.
    """
    invalidate_caches()
    folder = next((folder for folder in (beside, *_own_folders()) if _own_file(module, folder)), None)
    if folder is None:
        return Plugin()
    sources, files, wanted = {}, {}, [module]
    while wanted:
        name = wanted.pop()
        if name not in sources and (file := _own_file(name, folder)):
            sources[name] = file.read_bytes() if file.exists() else b""
            if file.exists():
                files[name] = file.relative_to(folder).as_posix()
            package = name if file.name == "__init__.py" else name.rpartition(".")[0]
            wanted += [name.rpartition(".")[0], *_imported(sources[name], package)]
    return Plugin(str(folder), sources, files)


def pickled_plugin(method: object) -> Plugin:
    """Pickle a method with all that it uses of a notebook, a script or the user's modules, as they are now."""
    registered = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            if "." not in name and name not in registered and is_own_module(name):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return Plugin(pickled=cloudpickle.dumps(method))


def is_own_module(name: str) -> bool:
    """Return whether a module that has been imported is the user's, and not an installed one."""
    top = name.partition(".")[0]
    module = sys.modules.get(top)
    if top == "__main__" or getattr(module, "__name__", None) != top:
        return top == "__main__"
    place = next(iter(getattr(module, "__path__", ())), None) or getattr(module, "__file__", None)
    folder = Path(place or "").parent
    return bool(place and not _holds_installed(str(folder)) and _own_file(top, folder))


def _own_folders() -> list[Path]:
    return [Path(entry).resolve() for entry in sys.path if not _holds_installed(entry)]


@cache
def _holds_installed(entry: str) -> bool:
    """Return whether a path entry holds Python's library or packages, which clusters often put on PYTHONPATH."""
    folder = Path(entry)
    is_standard = folder.is_relative_to(sysconfig.get_path("stdlib"))
    return is_standard or folder.name in ("site-packages", "dist-packages") or any(folder.glob("*.dist-info"))


def _own_file(name: str, folder: Path) -> Path | None:
    """Return the file of a user's module in this folder, if any. A package may lack the `__init__.py` so named."""
    parts = name.split(".")
    if not all(parts):
        return None
    place = folder.joinpath(*parts)
    files = [file for file in (place / "__init__.py", place.with_name(f"{parts[-1]}.py")) if file.is_file()]
    if not (files or place.is_dir()) or _is_library(parts[0], folder):
        return None
    return files[0] if files else place / "__init__.py"


def _is_library(top: str, folder: Path) -> bool:
    """Return whether this name is left to Python's own importing, though the folder has something of that name."""
    if top in sys.stdlib_module_names or top in ("__main__", __name__.partition(".")[0]):
        return True
    is_package = (folder / top / "__init__.py").is_file()
    if is_package and any((folder / top).rglob(f"*{EXTENSION_SUFFIXES[-1]}")):
        return True  # Compiled modules cannot be loaded twice.
    # An installed module hides the user's, and any module hides a plain folder.
    is_plain_folder = not (is_package or (folder / f"{top}.py").is_file())
    rival = PathFinder.find_spec(top, [entry for entry in sys.path if is_plain_folder or _holds_installed(entry)])
    return bool(rival and rival.origin)


def _imported(source: bytes, package: str) -> Iterator[str]:
    """Yield every imported name that may be a module, also within functions. Importing will report a faulty source."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    yield module
                    yield from (f"{module}.{alias.name}" for alias in node.names)
