"""`kmpsvm fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .console import note, refusing
from .file_options import INPUT, OUTPUT, check_output, reading_options

if TYPE_CHECKING:
    from ..datasets.dataset import Dataset
    from ..fitting.training import FitSettings


@click.command("fit")
@click.argument("data", type=INPUT)
@click.option("-o", "--output", type=OUTPUT, required=True, metavar="MODEL.json", help="Where to write the model.")
@click.option("--vectors", type=click.IntRange(1, 1000), metavar="N", help="The size.  [default: smallest good one]")
@click.option("--balanced", is_flag=True, help="Weigh every class equally, however rare.")
@click.option(
    "--folds", type=click.IntRange(0, 100), metavar="N", help="For the estimate; 0 skips it.  [default: 5 or 3]"
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", default=0, help="Seeds folds and samples.")
@reading_options
@click.option("--categorical", metavar="COLUMN", multiple=True, help="Take its values as categories, as typed.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave it out.")
@click.option("--keep", metavar="COLUMN", multiple=True, help="Use it although it looks like an ID.")
def command(
    data: Path,
    output: Path,
    vectors: int | None,
    balanced: bool,
    folds: int | None,
    seed: int,
    labels: Path | None,
    **reading: Any,
) -> None:
    """Fit a tiny classifier to a table.

    DATA is CSV or other delimited text, LIBSVM, ARFF, KEEL, .mat or .npz.
    """
    if folds == 1:
        raise click.BadParameter("cross-validation needs 2 or more, and 0 skips it", param_hint="--folds")
    check_output(output, data, labels)
    import numpy as np

    from ..core.columns import MAX_CATEGORIES
    from ..core.problem import OneVsRest
    from ..core.table_model import ModelError, TableModel
    from ..datasets.errors import DataError
    from ..datasets.options import ReadOptions
    from ..datasets.training import read_dataset
    from ..fitting.training import FitSettings
    from ..storage.model_file import model_bytes
    from ..storage.writing import write_atomically

    with refusing(DataError, ModelError):
        dataset, layout = read_dataset(data, ReadOptions(task="classify", **reading), labels)
        counts = zip(dataset.classes, np.bincount(dataset.labels), strict=True)
        click.echo(f"rows: {len(dataset.labels):,}\nlabel: {layout.label!r}\ncolumns used: {len(layout.numeric):,}")
        click.echo("classes: " + ", ".join(f"{name!r} ({count:,})" for name, count in counts))
        for text in dataset.notes:
            note(f"note: {text}")
        for name, count in dataset.features.select_dtypes(exclude="number").nunique().items():
            if count > MAX_CATEGORIES:
                note(f"note: of the {count:,} categories in {name!r}, only the top {MAX_CATEGORIES} are told apart")

        settings = FitSettings(vectors, balanced, seed)
        columns, fitted = settings.fit(dataset.features, dataset.labels)
        model = TableModel(
            fitted,
            OneVsRest(len(dataset.classes)),
            label=layout.label,
            classes=list(dataset.classes),
            file_columns=list(layout.names),
            file_has_names=layout.named,
            columns=columns,
        )
        write_atomically({output: model_bytes(model)})
        click.echo(f"vectors: {model.n_vectors}")
        note(f"wrote {output}")
        if folds != 0:
            _print_estimate(settings, dataset, folds or (5 if len(dataset.labels) <= 5000 else 3))


def _print_estimate(settings: "FitSettings", dataset: "Dataset", folds: int) -> None:
    import numpy as np

    from .progress import progress

    right, tested = np.zeros(len(dataset.labels), dtype=bool), 0  # A class's only row counts as an error.
    with progress("cross-validating", folds, 0) as advance:
        for rows, predicted in settings.held_out(dataset.features, dataset.labels, folds):
            right[rows], tested = predicted == dataset.labels[rows], tested + 1
            advance()
    if not tested:
        click.echo("cross-validated accuracy: unknown, as no class has a second row to hold out")
        return
    counts = np.bincount(dataset.labels)
    click.echo(
        f"cross-validated accuracy: {right.mean():.3f} ± {right.std() / np.sqrt(len(right)):.3f} "
        f"(standard error; {tested} folds, each tuned afresh)\n"
        f"mean over classes: {np.mean(np.bincount(dataset.labels, right) / counts):.3f}\n"
        f"always guessing the largest class: {counts.max() / counts.sum():.3f}"
    )
