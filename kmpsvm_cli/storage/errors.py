"""What goes wrong with stored results."""


class ResultsError(ValueError):
    """A results folder cannot be read or replaced."""
