"""Made-up recordings for every family of statistics, models of them, and ways to feed them to a header."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from export.models import least_squares
from export.programs import ask, multiplied

from kmpsvm_cli.core.clips import Clips
from kmpsvm_cli.core.events import with_spotter
from kmpsvm_cli.core.statistics import FAMILIES
from kmpsvm_cli.core.windowing import Windowing
from kmpsvm_cli.core.windows import Spans
from kmpsvm_cli.export.formats import ExportOptions, export_header

ROWS = 70  # The quarters of 70 rows differ in length.
STREAMS = [("float", ""), ("int8", ""), ("int8", "_q")]  # each header, and the ending of its functions' names
EVERY_FAMILY = tuple(FAMILIES)


def bursts(count, seed, lengths=(ROWS,)):
    """Clips of three channels in whole numbers. Class 0 is rest, and the others are a burst at a pitch of their own."""
    random = np.random.default_rng(seed)
    labels, clips = np.arange(count) % 3, []
    for label in labels:
        time = np.arange(rows := random.choice(lengths))
        envelope = random.uniform(1500, 3000) * np.exp(-(((time / rows - 0.5) / 0.17) ** 2)) * (label > 0)
        wave = envelope * np.sin(2 * np.pi * 0.07 * label * time + random.uniform(0, 6))
        clips.append(np.outer(wave, [1, (-1) ** label, 0.2]) + random.normal([0, 900, -5000], 30, (rows, 3)))
    table = pd.DataFrame(np.rint(np.vstack(clips)), columns=["a", "b", "c"])
    return table, Spans.end_to_end(np.array([len(clip) for clip in clips])), labels


@cache
def burst_model(families, of_clips=False, lengths=(ROWS,), only=None):
    """A model that uses every statistic of these families, or `only` the columns with these names."""
    table, recordings, labels = bursts(120, 0, lengths)
    windowing = Windowing.learn(table, "file" if of_clips else ROWS, recordings).with_families(families)
    statistics, sources = windowing.statistics(table, recordings), np.arange(len(labels))
    if of_clips:
        clips = Clips.of(windowing, table, recordings)
        copies, copied = clips.shifted_copies(windowing, 0)
        statistics, sources = pd.concat([statistics, copies]), np.concatenate([sources, copied])
    widths = only and [np.sqrt(statistics.shape[1] / len(only)) * (name in only) for name in statistics]
    model = least_squares(statistics, labels[sources], 3, widths=widths)
    model = with_windowing(replace(model, file_columns=[*table, "y"]), windowing)
    return with_spotter(model, clips, labels) if of_clips else model


_HEADERS = {}


def write_header(model, precision="float"):
    """Write model.h. Each header is made only once, as that takes longer than most tests."""
    key = id(model), precision
    if key not in _HEADERS:
        _HEADERS[key] = model, export_header(model, ExportOptions(precision))  # The model is kept, and so its id.
    Path("model.h").write_bytes(_HEADERS[key][1].content)
    return _HEADERS[key][1]


def with_windowing(model, windowing):
    return replace(model, encoding=replace(model.encoding, windowing=windowing))


def as_pushed(readings, entry):
    return multiplied(np.asarray(readings)) if entry else np.asarray(readings)


def statistics_in_c(readings, entry, start=""):
    """The header's statistics of each window. `start` is C that runs before each row."""
    show = "for (unsigned j = 0; j < sizeof s.statistics / sizeof *s.statistics; j++)"
    show += 'printf(" %.9g", 1.0 * s.statistics[j]);'
    push = f"static kmpsvm_stream{entry} s = {{0}}; {start} if (kmpsvm_push{entry}(&s, x) >= 0) {show}"
    return ask(as_pushed(readings, entry), push)
