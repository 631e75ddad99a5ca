"""Why a run did not start or did not finish, and why its results cannot be read."""

from collections.abc import Iterable
from difflib import get_close_matches


class ConfigError(ValueError):
    """A mistake in a config or in how it was run. The message names the place and the cause."""


class RunError(RuntimeError):
    """Work failed. Finished tasks are kept."""


class ResultsError(ValueError):
    """A results folder cannot be read or replaced."""


class Damage(ValueError):
    """What is wrong inside a stored file. Whoever catches this names the file."""


def suggestion(name: object, known: Iterable[str]) -> str:
    known = list(known)
    nearest = get_close_matches(str(name), known, 1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"the choices are: {', '.join(known) or 'none'}"
