"""Finding the source of a user's module, and of the neighbouring modules that it imports."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import invalidate_caches
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from importlib.util import resolve_name
from pathlib import Path

from .plugins import Plugin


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
