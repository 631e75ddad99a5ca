"""The first metric against the time that a fit takes."""

from collections.abc import Iterator

from matplotlib.ticker import LogLocator, NullFormatter

from ...storage.results import Results
from ..outcomes import at_largest_size, chosen_in_training
from ..wording import error_meaning, first_metric, mean_column, metric_label, title_of
from .drawing import Drawing, add_legend, error_key, key, panels
from .style import marker_size, style_of

SHORTEST = 1e-5  # seconds; a coarse clock gives 0, which a logarithmic axis cannot show


def draw_cost(results: Results) -> Iterator[Drawing]:
    summary, models = results.table("summary"), chosen_in_training(results)
    at_size = "at the chosen size"
    which = "the size that each training set chose; making that choice is not timed"
    if models.empty:
        models, which = at_largest_size(results), "its largest size"
        at_size = "at the largest size"
    seconds = results.run.seconds
    rows = models.dropna(subset=mean_column(results)).to_dict("records")
    rows = [row for row in rows if row["setting"] in seconds.get(row["method"], {})]
    if not rows:
        return
    figure, (axes,) = panels(1, 1, 3.8)
    keys, any_tuning = [], False
    for row in rows:
        label, setting, mean = row["method"], row["setting"], row[mean_column(results)]
        fit = max(seconds[label][setting], SHORTEST)
        style = style_of(results, label, linestyle="", markersize=marker_size(1.4))
        if setting == "fixed":
            style |= {"markerfacecolor": "none", "markersize": marker_size(2)}
        ends = first_metric(results).error_ends(mean, row["standard_error"])
        axes.vlines(fit, *ends, color=style["color"], linewidth=0.8)
        axes.plot(fit, mean, zorder=3, **style)
        if setting == "tuned" and "tuning" in seconds[label]:
            with_tuning = fit + seconds[label]["tuning"]
            axes.plot([fit, with_tuning], [mean, mean], ":|", markevery=[1], color=style["color"], linewidth=0.9)
            any_tuning = True
        keys.append(key(title_of(results, label, setting), **style))
    if any_tuning:
        keys.append(key("with its tuning", color="0.4", linestyle=":", linewidth=0.9))
    any_sized = summary["n_sv"].notna().any()
    timed = "one fit, of all its sizes" if any_sized else "one fit"
    axes.set(xscale="log", xlabel=f"CPU seconds for {timed}", ylabel=metric_label(results))
    if any_sized:
        axes.set_ylabel(f"{metric_label(results)}\n{at_size}")
    left, right = axes.get_xlim()
    axes.set_xlim(left / 2, right * 2)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if right < 30 * left else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid()
    add_legend(figure, [*keys, error_key(results, bars=True)])
    sentences = [f"Mean CPU time of one fit, on {results.run.hardware}. Bars are {error_meaning(results)}"]
    if any_sized:
        sentences.append(
            "A method with a size is timed for its whole path, which gives every size at once, so one small model "
            f"would cost less. It is scored at {which}."
        )
    if any_tuning:
        sentences.append("A dotted line adds the time of tuning on one training set.")
    # By this name, storage knows to remove it when the times change.
    yield Drawing("cost", f"Test {first_metric(results).title} against fit time", " ".join(sentences), figure)
