"""The first metric against the time that a fit takes."""

from collections.abc import Iterator, Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from ...storage.results import Results
from ..outcomes import at_largest_size, chosen_in_training
from ..wording import error_meaning, first_metric, mean_column, metric_label, title_of
from .drawing import Drawing, Key, add_legend, error_key, key, panels
from .style import marker_size, style_of

SHORTEST = 1e-5  # seconds; a coarse clock gives 0, which a logarithmic axis cannot show


def draw_cost(results: Results) -> Iterator[Drawing]:
    """Draw one model of each method and setting: at its chosen size if sizes were chosen, and else at its largest."""
    models = chosen_in_training(results)
    sizes_were_chosen = not models.empty
    if not sizes_were_chosen:
        models = at_largest_size(results)
    seconds = results.run.seconds
    scored = models.dropna(subset=mean_column(results)).to_dict("records")
    timed = [model for model in scored if model["setting"] in seconds.get(model["method"], {})]
    if not timed:
        return

    figure, (axes,) = panels(1, 1, 3.8)
    keys = [_draw_model(axes, results, model) for model in timed]
    any_tuning = any(_tuning_seconds(results, model) is not None for model in timed)
    if any_tuning:
        keys.append(key("with its tuning", color="0.4", linestyle=":", linewidth=0.9))
    any_sized = results.table("summary")["n_sv"].notna().any()
    if any_sized:
        at_size = "at the chosen size" if sizes_were_chosen else "at the largest size"
        axes.set(xlabel="CPU seconds for one fit, of all its sizes", ylabel=f"{metric_label(results)}\n{at_size}")
    else:
        axes.set(xlabel="CPU seconds for one fit", ylabel=metric_label(results))
    _make_time_logarithmic(axes)
    axes.grid()
    add_legend(figure, [*keys, error_key(results, bars=True)])

    sentences = [f"Mean CPU time of one fit, on {results.run.hardware}. Bars are {error_meaning(results)}"]
    if any_sized:
        chosen_size = "the size that each training set chose; making that choice is not timed"
        sentences.append(
            "A method with a size is timed for its whole path, which gives every size at once, so one small model "
            f"would cost less. It is scored at {chosen_size if sizes_were_chosen else 'its largest size'}."
        )
    if any_tuning:
        sentences.append("A dotted line adds the time of tuning on one training set.")
    # By this name, storage knows to remove it when the times change.
    yield Drawing("cost", f"Test {first_metric(results).title} against fit time", " ".join(sentences), figure)


def _draw_model(axes: Axes, results: Results, model: Mapping[str, Any]) -> Key:
    """Draw one model's score with its error bar, and a dotted line for its tuning. Return its entry in the legend."""
    label, setting, score = model["method"], model["setting"], model[mean_column(results)]
    fit_seconds = max(results.run.seconds[label][setting], SHORTEST)
    style = style_of(results, label, linestyle="", markersize=marker_size(1.4))
    if setting == "fixed":
        style |= {"markerfacecolor": "none", "markersize": marker_size(2)}
    error_ends = first_metric(results).error_ends(score, model["standard_error"])
    axes.vlines(fit_seconds, *error_ends, color=style["color"], linewidth=0.8)
    axes.plot(fit_seconds, score, zorder=3, **style)
    if (tuning := _tuning_seconds(results, model)) is not None:
        times = [fit_seconds, fit_seconds + tuning]
        axes.plot(times, [score, score], ":|", markevery=[1], color=style["color"], linewidth=0.9)
    return key(title_of(results, label, setting), **style)


def _tuning_seconds(results: Results, model: Mapping[str, Any]) -> float | None:
    return results.run.seconds[model["method"]].get("tuning") if model["setting"] == "tuned" else None


def _make_time_logarithmic(axes: Axes) -> None:
    axes.set_xscale("log")
    left, right = axes.get_xlim()
    axes.set_xlim(left / 2, right * 2)
    is_narrow = right < 30 * left  # Powers of ten alone would then give hardly a tick.
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if is_narrow else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
