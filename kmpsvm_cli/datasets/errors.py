"""The refusal of a data file or a split."""


class DataError(ValueError):
    """The message names the file, the place and the cause."""
