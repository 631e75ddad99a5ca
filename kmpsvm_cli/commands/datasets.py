"""`kmpsvm datasets`."""

import click

from .console import print_table


@click.command("datasets")
def command() -> None:
    """List the bundled data sets."""
    import numpy as np

    from ..datasets.bundled import NAMED_SETS, load_bundled

    rows = []
    for name, description in NAMED_SETS.items():
        dataset = load_bundled(name)
        counts = " / ".join(map(str, np.bincount(dataset.labels[: dataset.n_pool]))) if dataset.classes else ""
        rows.append((name, dataset.n_pool, dataset.features.shape[1], counts, description))
    print_table(
        "A config names one of these as `dataset: NAME`.", ("name", "rows", "features", "classes", "what"), rows
    )
