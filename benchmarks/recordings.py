"""What the real commands score on held-out public recordings, with no option but `--names` and `--window`.

The argument is the folder that `boards_recordings.py` describes. Without it, only the smartwatch is measured.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import boards_recordings
import numpy as np
import pandas as pd
from click.testing import CliRunner
from measure import print_table

from kmpsvm_cli.commands import main

TARGETS = {"Wand": "0.95", "Bearings": "0.96", "Spoken digits": "0.90"}


def write_files(recordings, folder):
    """A CSV file for each recording, named by its class, any person and a counter, under train/ or test/."""
    for number, signal in enumerate(recordings.signals):
        part = Path(folder, "test" if recordings.is_test[number] else "train")
        part.mkdir(exist_ok=True)
        table = pd.DataFrame(np.asarray(signal)).add_prefix("channel")
        person = "" if recordings.people is None else f"_person{recordings.people[number]}"
        table.to_csv(part / f"class{recordings.labels[number]}{person}_{number}.csv", index=False)


def report_of(folder, *arguments):
    report = Path(folder, f"{arguments[0]}-report.json")
    result = CliRunner().invoke(main, list(map(str, [*arguments, "--json", report])), catch_exceptions=False)
    if result.exit_code:
        raise RuntimeError(result.output)
    return json.loads(report.read_text())


def measured(recordings):
    """The estimate's folds are skipped, since they do not change the model."""
    with TemporaryDirectory() as folder:
        write_files(recordings, folder)
        names = "{class}_*.csv" if recordings.people is None else "{class}_{group}_*.csv"
        model, options = Path(folder, "model.json"), ["--names", names, "--window", recordings.window]
        fitted = report_of(folder, "fit", Path(folder, "train"), "-o", model, *options, "--folds", 0)
        predicted = report_of(folder, "predict", model, Path(folder, "test"))
    scores = f"{predicted['labelled_rows']:,}", f"{predicted['accuracy']:.3f}", TARGETS.get(recordings.title, "")
    return recordings.title, recordings.window, ", ".join(fitted["families"]), fitted["vectors"], *scores


if __name__ == "__main__":
    folders = [argument for argument in sys.argv[1:] if Path(argument).is_dir()]
    readers = boards_recordings.wand, boards_recordings.bearings, boards_recordings.digits
    watch = boards_recordings.smartwatch()
    every = [watch, replace(watch, title="Smartwatch, people not named", people=None)]
    every += [read(folder) for folder in folders for read in readers]
    header = "recordings", "window", "families", "vectors", "test windows", "accuracy", "target"
    print_table("Held-out recordings", header, [measured(recordings) for recordings in every])
