"""The streaming header on simulated boards, beside emlearn's forest and network on the same features and on an FFT's.

The smartwatch's recordings are always measured. To add the others, give the folder that `boards_recordings.py`
describes as an argument.
"""

import re
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import boards_recordings
import numpy as np
from boards_rivals import INCLUDE_EMLEARN, emlearn, forest_source, simulators
from measure import print_table
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from kmpsvm_cli import CompactKernelClassifier, load_model, save_model
from kmpsvm_cli.core.events import spot_in_readings
from kmpsvm_cli.core.windows import Spans, runs
from kmpsvm_cli.export.c_float import replay
from kmpsvm_cli.export.expansion import expand
from kmpsvm_cli.export.formats import ExportOptions, export_header
from kmpsvm_cli.export.int8.integer_model import integer_model
from kmpsvm_cli.export.stream_plan import WindowReadings

VECTORS, TREES, LEAVES, HIDDEN_UNITS, FFT_BANDS = 16, 20, 32, 16, 24
HEADER = "model", "accuracy", "flash", "RAM", "mean cost of a row", "costliest row"
OUR_ANSWER = r"int32_t outputs\[\d+\];\s+kmpsvm_evaluate\(.*\s+return kmpsvm_decide\(outputs\);"


@dataclass
class Contender:
    name: str
    accuracy: float
    source: str
    call: str
    rows: np.ndarray  # to push on a board
    answers: list[int]  # that those rows must get, other than -1


def measured(contender):
    """A line of the table, where each pair is for the Uno and then the Cortex-M0."""
    figures = []
    for board in ("uno", "m0"):
        with TemporaryDirectory() as folder:
            (header := Path(folder, "model.h")).write_text(contender.source)
            result = simulators.run(board, header, contender.call, contender.rows, folder, [INCLUDE_EMLEARN])
        if board == "uno" and (result.linked or "region" in result.log) and not result.fits:
            figures.append(["no room"] + ["-"] * 3)
            continue
        if not result.fits or [answer for answer in result.answers if answer >= 0] != contender.answers:
            raise RuntimeError(f"{contender.name} does not give Python's answers on {board}:\n{result.log}")
        costs = result.costs[1:]  # The first row may fill tables.
        sizes = result.flash, result.ram + result.stack, round(costs.mean()), round(costs.max())
        figures.append([f"{size:,}" for size in sizes])
    return contender.name, f"{contender.accuracy:.3f}", *map("; ".join, zip(*figures, strict=True))


def as_readings(windows):
    return WindowReadings(np.vstack(windows), Spans.end_to_end(np.array([len(window) for window in windows])))


class Comparison:
    """Our model of some recordings, and its rivals. The last test window is also the one that runs on the boards."""

    def __init__(self, recordings):
        self.recordings = recordings
        estimator = CompactKernelClassifier(VECTORS, quantiles=False, window=recordings.window)
        with TemporaryDirectory() as folder:
            save_model(estimator.fit(*recordings.part(test=False)), Path(folder, "model.json"))
            self.model = load_model(Path(folder, "model.json"))
        self.expansion = expand(self.model)
        self.integer = integer_model(self.expansion)
        self.training, self.labels = recordings.windows(test=False)
        windows, self.truth = recordings.windows(test=True)
        rows = self.expansion.window
        self.shown = min((window for window in windows if len(window) >= rows), key=len)[:rows]
        self.tests = [*windows, self.shown]

    def header(self, precision):
        return export_header(self.model, ExportOptions(precision)).content.decode()

    def counts(self, readings):
        return self.integer.inputs.entry.multiplied(readings)

    def contender(self, name, predictions, source, call, rows):
        return Contender(name, np.mean(predictions[:-1] == self.truth), source, call, rows, [predictions[-1]])

    def ours(self):
        tests, decide = as_readings(self.tests), self.model.problem.predictions
        in_integers = decide(self.integer.outputs(self.integer.inputs.multiplied(tests)))
        source = self.header("int8") + "static kmpsvm_stream_q s;\n"
        yield self.contender("16 vectors, int8", in_integers, source, "kmpsvm_push_q(&s, x)", self.counts(self.shown))
        in_floats = decide(replay(self.expansion, self.expansion.plan.exact_statistics(tests), "float"))
        source = self.header("float") + "static kmpsvm_stream s;\n"
        yield self.contender("16 vectors, float", in_floats, source, "kmpsvm_push(&s, x)", self.shown)
        if self.model.windowing.spotter:
            yield self.spotting()

    def spotting(self):
        """Each test event lies at a random place between rests, which hold its first and last readings with some noise.

        The accuracy is the share of events that get exactly the one right answer.
        """
        random, rows, right = np.random.default_rng(0), self.expansion.window, []
        events = np.flatnonzero(~np.isin(self.truth, self.model.windowing.spotter.rest_classes))
        noise = np.quantile([np.diff(clip[: rows // 10], axis=0).std(axis=0) for clip in self.training], 0.25, axis=0)
        for clip, label in ((self.tests[k], self.truth[k]) for k in events):
            before, after = (noise * random.normal(size=(random.integers(rows, 2 * rows), len(noise))) for _ in "12")
            stream = np.vstack([clip[0] + before, clip, clip[-1] + after])
            answers = spot_in_readings(self.model, stream, runs(len(stream))).labels.tolist()
            right.append(answers == [label])
            if right[-1] and sum(right) == 1:
                shown, wanted = self.counts(stream[len(before) - rows // 2 : len(before) + len(clip) + rows]), answers
        source = self.header("int8") + "static kmpsvm_spotter_q s;\n"
        return Contender("16 vectors, int8, spotting", np.mean(right), source, "kmpsvm_spot_q(&s, x)", shown, wanted)

    def on_our_statistics(self):
        """A rival takes the place of the vectors in our int8 header."""
        X, tests = (self.integer.inputs.multiplied(as_readings(part)) for part in (self.training, self.tests))
        host = re.sub(OUR_ANSWER, "return classify(s->statistics);", self.header("int8"))
        for name, source, predictions in rivals(X, self.labels, tests):
            source += host + "static kmpsvm_stream_q s;\n"
            call = "kmpsvm_push_q(&s, x)"
            yield self.contender(f"{name}, our statistics", predictions, source, call, self.counts(self.shown))

    def on_an_fft(self):
        fft = FftFeatures(self.recordings.frame, 4 if self.recordings.window == "file" else 1)
        X, tests = (np.array([fft.of(self.counts(one)) for one in part]) for part in (self.training, self.tests))
        for name, source, predictions in rivals(X, self.labels, tests):
            source += fft.source(*self.shown.shape)
            yield self.contender(f"{name}, FFT", predictions, source, "fft_push(x)", self.counts(self.shown))


@dataclass
class FftFeatures:
    """For each part of a window and each channel: the logarithm of its frames' power in some bands, and its mean."""

    frame: int
    parts: int

    @property
    def edges(self):
        return np.unique(np.rint(np.geomspace(1, self.frame // 2, FFT_BANDS + 1)).astype(int))

    def of(self, counts):
        n_frames = len(counts) // self.frame
        frames = counts[: n_frames * self.frame].reshape(n_frames, self.frame, -1).swapaxes(1, 2)
        power = np.abs(np.fft.rfft(frames)[..., : self.frame // 2]) ** 2
        bands, means = np.add.reduceat(power, self.edges[:-1], axis=2), frames.mean(axis=2, keepdims=True)
        parts = [self.parts * np.arange(n_frames) // n_frames == part for part in range(self.parts)]
        found = [np.hstack([256 * np.log1p(bands[part].mean(axis=0)), means[part].mean(axis=0)]) for part in parts]
        return np.ravel(found).astype(np.int16)

    def source(self, rows, channels):
        sizes = {"WINDOW": rows, "CHANNELS": channels, "FRAME": self.frame, "PARTS": self.parts}
        sizes |= {"BANDS": len(self.edges) - 1, "EDGES": "{" + ", ".join(map(str, self.edges)) + "}"}
        macros = "".join(f"#define {name} {value}\n" for name, value in sizes.items())
        return f"#define M_PI 3.14159265f\n{macros}{Path(__file__).with_name('boards_fft.h').read_text()}"


def rivals(X, labels, tests):
    """For a forest and a network: its name, C source that defines `classify` for int16 features, and its answers."""
    count, classify = X.shape[1], "static int classify(const int16_t *features) { %s }\n"
    forest = RandomForestClassifier(TREES, max_leaf_nodes=LEAVES, random_state=0).fit(X, labels)
    votes = sum(np.eye(labels.max() + 1)[tree.predict(tests).astype(int)] for tree in forest.estimators_)
    body = f"return net_predict(features, {count});"
    yield "forest", forest_source(forest, TREES) + classify % body, votes.argmax(axis=1)

    scaler = StandardScaler().fit(X)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network = MLPClassifier((HIDDEN_UNITS,), solver="lbfgs", alpha=1.0, random_state=0)
        network.fit(scaler.transform(X), labels)
    first_layer = network.coefs_[0] / scaler.scale_[:, None]  # It takes over the scaling.
    weights = [first_layer, network.coefs_[1]]
    biases = [network.intercepts_[0] - scaler.mean_ @ first_layer, network.intercepts_[1]]
    source = emlearn.net.c_generate_net_loadable(["relu", "identity"], weights, biases, "net")
    body = f"float x[{count}]; for (int j = 0; j < {count}; j++) x[j] = features[j]; return net_predict(x, {count});"
    yield "network", source + classify % body, network.predict(scaler.transform(tests))


def print_windows(folder=None):
    others = (boards_recordings.wand, boards_recordings.bearings, boards_recordings.digits) if folder else ()
    for recordings in [boards_recordings.smartwatch(), *(read(folder) for read in others)]:
        comparison = Comparison(recordings)
        title = f"{recordings.title}: {comparison.expansion.n_inputs} of {comparison.model.windowing.description}"
        title += f", {len(comparison.truth):,} test windows of {comparison.expansion.window:,} rows"
        contenders = [*comparison.ours(), *comparison.on_our_statistics(), *comparison.on_an_fft()]
        print_table(title, HEADER, [measured(contender) for contender in contenders])


if __name__ == "__main__":
    print_windows(*[argument for argument in sys.argv[1:] if Path(argument).is_dir()])
