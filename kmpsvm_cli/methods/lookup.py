"""From a method's name to the method, and to a version that changes whenever its code does."""

import hashlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
from sklearn.base import clone

from ..core.errors import ConfigError, suggestion
from .method import Method
from .plugins import Plugin, is_own_module, pickled_plugin, read_plugin
from .registry import METHODS
from .scikit_learn import estimator_method, is_estimator

IN_PYTHON = "<python>"  # in place of a module, for a method that was given as an object


def named_object(given: Any) -> tuple[str, Plugin | None]:
    """Return what a config would call a method or an estimator, and its plug-in unless that name will find it."""
    if isinstance(given, type) and not is_own_module(given.__module__):
        return f"{given.__module__}:{given.__name__}", None
    try:
        if isinstance(given, Method):
            name = getattr(given.fit, "__name__", "fit")
        elif isinstance(given, type):
            name = given.__name__
        else:
            name, given = type(given).__name__, clone(given)  # What it has learnt elsewhere is no part of the method.
        return f"{IN_PYTHON}:{name}", pickled_plugin(given)
    except Exception as error:  # Pickling runs the code of whatever the method uses.
        raise ConfigError(
            f"this method cannot be sent to workers ({type(error).__name__}: {error}); put it in a module, and give "
            "its name as module:NAME"
        ) from None


def plugin_of(name: str, folder: Path) -> Plugin | None:
    """Read the module of `module:NAME` as it is at this moment. A built-in method has no plug-in."""
    if name in METHODS:
        return None
    module, colon, _ = name.partition(":")
    if not colon:
        raise ConfigError(f"unknown method {name!r}; {suggestion(name, METHODS)}")
    if module == IN_PYTHON:
        raise ConfigError(
            "this method was given as a Python object, so its code is not stored; put it in a module, and run the "
            'experiment again with its name in place of the object, as in {"method": "module:NAME"}'
        )
    return read_plugin(module, folder)


def find_method(name: str, plugin: Plugin | None) -> tuple[Method, str]:
    """Return the method and its version."""
    return _imported(name, plugin) if plugin else (METHODS[name], str(METHODS[name].version))


@contextmanager
def in_use(name: str, plugin: Plugin | None, version: str) -> Iterator[Method]:
    """Yield the method for a task, and refuse if its code is not that which the task's version names."""
    method, found = find_method(name, plugin)
    if plugin is None:
        yield method
        return
    if found != version:
        raise ConfigError(f"this worker has another version of {name!r}; install the same one there, and restart it")
    threads = numba.get_num_threads()
    numba.set_num_threads(1)  # Our own loops do not use numba's threads, but a user's may.
    try:
        with plugin.importable():
            yield method
    finally:
        numba.set_num_threads(threads)


@cache
def _imported(name: str, plugin: Plugin) -> tuple[Method, str]:
    module, _, attribute = name.partition(":")
    with plugin.importable():
        try:
            method = pickle.loads(plugin.pickled) if plugin.pickled else getattr(import_module(module), attribute)
        except Exception as error:  # The module is the user's, and may raise anything.
            raise ConfigError(f"cannot import {name!r}: {type(error).__name__}: {error}") from None
        if is_estimator(method):
            method = estimator_method(method)
        if not isinstance(method, Method):
            raise ConfigError(f"{name!r} is neither a kmpsvm_cli.Method nor a scikit-learn estimator")
        code = plugin.digest if plugin.sources or plugin.pickled else _installed_version(module)
        return method, f"{method.version}-{code}"


@cache
def _installed_version(module: str) -> str:
    """Return a module's version as it was when first imported, since the process then keeps that code."""
    file = getattr(sys.modules[module], "__file__", None)
    source = Path(file).read_bytes() if file and Path(file).is_file() else b""
    release = getattr(sys.modules[module.partition(".")[0]], "__version__", "")
    return f"{release}-{hashlib.sha256(source).hexdigest()}"
