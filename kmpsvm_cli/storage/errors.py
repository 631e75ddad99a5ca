"""What goes wrong with stored results."""


class ResultsError(ValueError):
    """A results folder cannot be read or replaced."""


class Damage(ValueError):
    """What is wrong inside a stored file. Whoever catches this names the file."""
