"""A drawing of a process's network at the end of the run."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pandas import DataFrame

from learnsim.errors import InputError
from learnsim.learning.neural.names import BIAS, CONTEXT_NEURON, HIDDEN
from learnsim.results.run import Run
from learnsim_analysis.plots.run.parts import panel
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import FAINT, INK, OUTCOME_COLOURS, TYPE_COLOURS, label, labels
from learnsim_analysis.queries.scenario import model_of, process_row
from learnsim_analysis.text.wording import counted

MOST_DENDRITES = 1000
MOST_NAMED = 36
SIGNS = {"positive weight": OUTCOME_COLOURS["met"], "negative weight": OUTCOME_COLOURS["failed"]}
GROWN = TYPE_COLOURS["adjust"]

Places = dict[str, tuple[float, float]]


@styled()
def network(run: Run, process: str, *, ax: Axes | None = None) -> Figure:
    """Inputs at the left and outputs at the right. A dendrite is wider the larger its weight.

    Examples:
        >>> import learnsim
        >>> figure = network(learnsim.simulate("xor"), "parity")
    """
    row = process_row(run, process)
    dendrites = run.dendrites[run.dendrites["process"] == process]
    if model := model_of(run, process):
        raise InputError(f"{process!r} has the model {model!r}, and no network to draw.")
    if dendrites.empty:
        raise InputError(f"The network of {process!r} has no dendrites to draw.")
    figure, ax = panel(run, f"The network of {label(process, 28)}", network_height(run, process) + 0.8, ax)
    sources, targets = _places(dendrites)
    strongest = dendrites.loc[dendrites["weight"].abs().nlargest(MOST_DENDRITES).index[::-1]]
    _dendrites(ax, strongest, sources, targets)
    grown = _grown(run, process)
    for places in (sources, targets):
        _units(ax, places, grown)
    ax.set(xlim=(-0.24, 1.17), ylim=(1, 0))
    ax.set_axis_off()
    some = f", the strongest {len(strongest):,} drawn" * (len(strongest) < len(dendrites))
    ax.set_title(f"at the end: {counted(row.neurons, 'neuron')}, {counted(row.dendrites, 'dendrite')}{some}")
    keys = [Line2D([], [], color=own, label=name) for name, own in SIGNS.items()]
    keys += [Line2D([], [], marker="o", ls="", mfc=GROWN, mec=INK, mew=0.6, label="grown")] * bool(grown)
    ax.legend(handles=keys, loc="lower right", borderaxespad=0)
    return figure


def network_height(run: Run, process: str) -> float:
    """Inches."""
    units = run.dendrites.loc[run.dendrites["process"] == process, "source"].drop_duplicates()
    hidden = units.map(_hidden_number).astype(bool).sum()
    return float(np.clip(0.1 * max(len(units) - hidden, hidden), 1.7, 0.1 * MOST_NAMED))


def _hidden_number(unit: str) -> int:
    """0 for an input or an output."""
    number = "".join(filter(str.isdecimal, unit))
    return int(number) if number and unit == HIDDEN.format(number) else 0


def _places(dendrites: DataFrame) -> tuple[Places, Places]:
    """Of the units that send, and of those that receive. A neuron stands right of all that feed it."""
    sources, targets = dendrites["source"].unique(), dendrites["target"].unique()
    feeders, depths = dendrites.groupby("target")["source"].unique(), dict[str, int]()
    for unit in sorted(filter(_hidden_number, targets), key=_hidden_number):
        depths[unit] = 1 + max(depths.get(own, 0) for own in feeders[unit])
    columns, last = defaultdict(list), max(depths.values(), default=0) + 1
    for unit, depth in depths.items():
        columns[depth].append(unit)
    hidden: Places = {}
    for depth, units in columns.items():
        # Single neurons in a row would hide each other's dendrites.
        x = depth / last
        hidden |= {units[0]: (x, 0.04 + 0.3 * x**2)} if len(units) == 1 else _column(units, x)
    inputs = sorted((unit for unit in sources if unit not in depths), key=BIAS.__eq__)
    return hidden | _column(inputs, 0), hidden | _column([own for own in targets if own not in depths], 1)


def _column(units: list[str], x: float) -> Places:
    return {unit: (x, (place + 0.5) / len(units)) for place, unit in enumerate(units)}


def _dendrites(ax: Axes, dendrites: DataFrame, sources: Places, targets: Places) -> None:
    weights = dendrites["weight"].to_numpy()
    sizes = abs(weights) / (abs(weights).max(initial=0) or 1)
    lines = [
        [sources[source], targets[target]] for source, target in dendrites[["source", "target"]].to_numpy()
    ]
    positive, negative = SIGNS.values()
    colours = [
        to_rgba(positive if w >= 0 else negative, 0.35 + 0.55 * s)
        for w, s in zip(weights, sizes, strict=True)
    ]
    ax.add_collection(LineCollection(lines, colors=colours, linewidths=0.3 + 2 * sizes))


def _grown(run: Run, process: str) -> set[str]:
    events = run.events[run.events["process"] == process]
    names = {"signal": "{}", "context_neuron": CONTEXT_NEURON, "hidden_neuron": HIDDEN}
    pairs = zip(events["event"], events["detail"], strict=True)
    return {names[event].format(detail) for event, detail in pairs if event in names}


def _units(ax: Axes, places: Places, grown: set[str]) -> None:
    columns = defaultdict(list)
    for unit, (x, _) in places.items():
        columns[x].append(unit)
    for x, units in columns.items():
        fills = [GROWN if {unit, unit.rpartition("=")[0]} & grown else "white" for unit in units]
        size = np.clip(30_000 / len(units) ** 2, 2, 55) if len(units) > 16 else 55
        y = [places[unit][1] for unit in units]
        ax.scatter([x] * len(units), y, size, fills, edgecolors=INK, linewidths=0.6, zorder=3, clip_on=False)
        if x in (0, 1):
            named = units if len(units) <= MOST_NAMED else units[:: -(-len(units) // MOST_NAMED)]
            side = "left" if x else "right"
            for unit, name in zip(named, labels(named, 16 if x else 22), strict=True):
                look: dict[str, Any] = {"color": FAINT if unit == BIAS else INK, "ha": side, "va": "center"}
                ax.annotate(
                    name, places[unit], (7 if x else -7, 0), textcoords="offset points", size=6.5, **look
                )
