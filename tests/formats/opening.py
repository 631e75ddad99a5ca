import pandas as pd

# Until format 4, claims.csv repeated in sentences what its typed columns and trials.csv hold.
REPEATED_IN_PROSE = ["by_size", "tried"]


def texts(column):
    return column.astype(object).fillna("")


def assert_opens_whole(stored, read):
    """Every cell of a table as it is stored must be in the table as it is read."""
    stored = stored.drop(columns=REPEATED_IN_PROSE, errors="ignore")
    if "on_average" in stored:  # It has become the end of `detail`.
        for on_average, detail in zip(texts(stored.pop("on_average")), texts(read["detail"]), strict=True):
            assert on_average in detail
    if "detail" in stored:
        for start, detail in zip(texts(stored.pop("detail")), texts(read["detail"]), strict=True):
            assert detail.startswith(start)
    pd.testing.assert_frame_equal(read[list(stored)].astype(stored.dtypes), stored)
