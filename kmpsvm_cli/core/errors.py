"""What can go wrong with a config, a run, its results or a model. `notice.py` has the error for users' data."""

from collections.abc import Iterable
from difflib import get_close_matches


class ConfigError(ValueError):
    """A mistake in a config or in how it was run. The message names the place and the cause."""


class RunError(RuntimeError):
    """Work failed. Finished tasks are kept."""


class ResultsError(ValueError):
    """A results folder cannot be read or replaced."""


class ModelError(ValueError):
    """A model cannot be fitted, loaded, used or exported."""


class Damage(ValueError):
    """What is wrong inside a stored file. Whoever catches this names the file."""


def suggestion(name: object, known: Iterable[str]) -> str:
    known = list(known)
    nearest = get_close_matches(str(name), known, 1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"the choices are: {', '.join(known) or 'none'}"
