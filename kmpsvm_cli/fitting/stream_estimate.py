"""How well a model of clips spots events in a stream, which is made of clips that the model never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.clips import Clips
from ..core.events import spot_in_readings
from ..core.table_model import TableModel
from ..core.windows import Spans, runs

HOW_MADE = (
    "held-out clips in a random order, with one to two windows of made-up rest between them, which glides from one "
    "clip to the next with the noise of their quiet parts"
)


@dataclass(frozen=True)
class StreamTally:
    """What a model answered in one made-up stream."""

    events: int  # the clips of classes other than rest
    right: int  # the events that got exactly one answer, which was their class
    missed: int  # the events that got no answer
    false_events: int  # the answers during rest, and any after an event's first
    rows: int
    rest_classes: tuple[str, ...]


def spot_held_out(model: TableModel, clips: Clips, class_names: Sequence[str], seed: int) -> StreamTally:
    """Try a model that has a spotter on a stream of these clips. `class_names` has the true class of each clip."""
    assert model.windowing and model.windowing.spotter
    stream = clips.stream(seed)
    found = spot_in_readings(model, stream.readings, runs(len(stream.readings)))
    rest_classes = tuple(model.classes[label] for label in model.windowing.spotter.rest_classes)
    is_event = ~np.isin(class_names, rest_classes)
    owners = _clips_under(found.windows, stream.clips)
    answers = np.array(model.classes)[found.labels]

    counts = np.bincount(owners[owners >= 0], minlength=len(clips))
    named = np.zeros(len(clips), dtype=bool)
    named[owners[(owners >= 0) & (answers == np.asarray(class_names)[owners])]] = True
    return StreamTally(
        events=int(is_event.sum()),
        right=int(np.sum(is_event & named & (counts == 1))),
        missed=int(np.sum(is_event & (counts == 0))),
        false_events=len(answers) - int(np.sum(is_event & (counts > 0))),
        rows=len(stream.readings),
        rest_classes=rest_classes,
    )


def _clips_under(windows: Spans, clips: Spans) -> np.ndarray:
    """Return, for each window, the clip that covers at least half of it or lies at least half within it, or -1."""
    starts = np.maximum(windows.firsts[:, None], clips.firsts)
    ends = np.minimum((windows.firsts + windows.lengths)[:, None], clips.firsts + clips.lengths)
    shares = (ends - starts) / np.minimum(windows.lengths[:, None], clips.lengths)
    return np.where(shares.max(axis=1) >= 0.5, shares.argmax(axis=1), -1)


@dataclass(frozen=True)
class StreamEstimate:
    """The tallies of all the folds together."""

    total: StreamTally

    @classmethod
    def of(cls, tallies: Sequence[StreamTally]) -> "StreamEstimate | None":
        """Return the estimate from the folds' tallies, or None if no event was held out."""
        total = StreamTally(
            events=sum(tally.events for tally in tallies),
            right=sum(tally.right for tally in tallies),
            missed=sum(tally.missed for tally in tallies),
            false_events=sum(tally.false_events for tally in tallies),
            rows=sum(tally.rows for tally in tallies),
            rest_classes=tuple(sorted({name for tally in tallies for name in tally.rest_classes})),
        )
        return cls(total) if total.events else None

    @property
    def share(self) -> float:
        """The share of events that were found once and named rightly."""
        return self.total.right / self.total.events

    def false_a_minute(self, seconds_a_row: float | None) -> float | None:
        return 60 * self.total.false_events / (self.total.rows * seconds_a_row) if seconds_a_row else None

    def as_json(self, seconds_a_row: float | None = None) -> dict[str, Any]:
        total = self.total
        return {
            "estimate": self.share,
            "events": total.events,
            "right": total.right,
            "missed": total.missed,
            "false_events": total.false_events,
            "false_a_minute": self.false_a_minute(seconds_a_row),
            "rows": total.rows,
            "rest_classes": list(total.rest_classes),
            "made": HOW_MADE,
        }

    def lines(self, seconds_a_row: float | None = None) -> list[str]:
        """Return what `fit` prints. Without the time that a row takes, false events are counted against the rows."""
        total, rate = self.total, self.false_a_minute(seconds_a_row)
        false_events = f"{total.false_events:,} in {total.rows:,} rows" if rate is None else f"{rate:.2g} a minute"
        lines = [
            f"in a stream: {total.right:,} of {total.events:,} events ({self.share:.3f}) are found once and named "
            f"rightly; false events: {false_events}",
            f"  the stream: {HOW_MADE}",
        ]
        if total.rest_classes:
            lines.append(f"  taken as rest, and never announced: {', '.join(map(repr, total.rest_classes))}")
        return lines
