"""`kmpsvm datasets`."""

import click

from .console import print_table


@click.command("datasets")
def command() -> None:
    """List the bundled data sets."""
    import numpy as np

    from ..datasets.bundled import DESCRIPTIONS, load_bundled

    rows = []
    for name, description in DESCRIPTIONS.items():
        dataset = load_bundled(name)
        counts = " / ".join(map(str, np.bincount(dataset.labels[: dataset.n_pool])))
        rows.append((name, dataset.n_pool, dataset.features.shape[1], counts, description))
    print_table(
        "A config names one of these as `dataset: NAME`.", ("name", "rows", "features", "classes", "what"), rows
    )
