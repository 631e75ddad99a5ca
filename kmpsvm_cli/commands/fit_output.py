"""The lines that `kmpsvm fit` prints, from the same facts that --json writes."""

import math

import click

from ..datasets.errors import listed
from ..fitting.scores import Facts, tuning_metric
from .console import print_doubts
from .scores_output import aligned, amount, confusion_table, decimals, shown

MOST_INPUTS = 10


def print_table_facts(facts: Facts) -> None:
    click.echo(f"rows: {facts['rows']:,}\nlabel: {facts['label']!r}\ncolumns used: {len(facts['inputs']):,}")
    if facts["classes"]:
        click.echo("classes: " + ", ".join(f"{name!r} ({count:,})" for name, count in facts["classes"].items()))
    print_doubts(facts["notes"], facts["warnings"])


def print_model_facts(facts: Facts) -> None:
    if len(facts["size_curve"]) > 1:
        keys = ["vectors", "inputs", "bytes"] if "bytes" in facts else ["vectors"]
        rows = [[*keys, tuning_metric(facts), ""]]
        for one in facts["size_curve"]:
            rows.append([*(f"{one[key]:,}" for key in keys), decimals(one["score"]), "chosen" if one["chosen"] else ""])
        click.echo(f"sizes tried, with their held-out scores in tuning:\n{aligned(rows)}")
    click.echo(f"vectors: {facts['vectors']}")
    if "bytes" in facts:
        click.echo(f"bytes: {facts['bytes']:,} of {facts['budget']:,}, for the numbers of the int8 header")
    if unused := facts["unused"]:
        click.echo(f"unused inputs ({len(unused):,} of {len(facts['inputs']):,}): {listed(unused)}")


def print_estimate(facts: Facts) -> None:
    if facts["estimate"] is None:
        unit = {"rows": "row", "copies": "distinct row"}.get(facts["scheme"], "group")
        reason = f"no class has a second {unit}" if facts["classes"] else f"there is no second {unit}"
        click.echo(f"cross-validated {_metric(facts)}: unknown, as {reason} to hold out")
        return
    low, high = facts["interval"]
    click.echo(  # Rounding outwards never shows more certainty than there is.
        f"cross-validated {_metric(facts)}: {decimals(facts['estimate'])} ± {max(facts['standard_error'], 0.001):.3f} "
        f"(standard error; {facts['folds']} folds, each tuned afresh)\n"
        f"95% interval: {math.floor(1000 * low) / 1000:.3f} to {math.ceil(1000 * high) / 1000:.3f}\n"
        f"held out: {facts['held_out']}"
    )
    guessing = facts["guessing"]
    if facts["classes"]:
        click.echo(f"mean over classes: {facts['mean_over_classes']:.3f}")
        click.echo(f"always guessing the largest class: {guessing['accuracy']:.3f}")
        click.echo(confusion_table(facts))
    else:
        for key in ("rmse", "mae"):
            click.echo(f"{key.upper()}: {amount(facts[key])} (always guessing the mean: {amount(guessing[key])})")
    _print_importance(facts)


def _print_importance(facts: Facts) -> None:
    rows = [[shown(name), decimals(lost)] for name, lost in facts["importance"].items() if name not in facts["unused"]]
    if rows:
        more = f"\n  and {len(rows) - MOST_INPUTS:,} more, which --json lists" if len(rows) > MOST_INPUTS else ""
        click.echo(f"importance (the {_metric(facts)} lost when an input is scrambled):")
        click.echo(aligned(rows[:MOST_INPUTS]) + more)


def _metric(facts: Facts) -> str:
    return "accuracy" if facts["classes"] else "R²"
