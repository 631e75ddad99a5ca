"""The `kmpsvm` command. Each subcommand imports its libraries when it runs, so that `--help` is instant."""

import io
import sys

import click

import kmpsvm_cli

from . import datasets, export, fit, plot, predict, report, run, share, verify


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(kmpsvm_cli.__version__, prog_name="kmpsvm")
def main() -> None:
    """Sparse least-squares SVMs by kernel matching pursuit.

    \b
    Reproduce the paper:  kmpsvm run banana && kmpsvm plot results
    Rank on many sets:    kmpsvm run study && kmpsvm report results/study
    Fit your own data:    kmpsvm fit data.csv -o model.json
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack some characters of a name.


for _module in (run, plot, report, verify, share, datasets, fit, predict, export):
    main.add_command(_module.command)
