"""Works out which columns each process reads, and which processes take another's answer."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from learnsim.scenario.faults import Faults, Key
from learnsim.scenario.schema import ProcessSettings
from learnsim.scenario.sections import Sections
from learnsim.world.replay import TableSettings
from learnsim.world.source import SourceSettings
from learnsim.world.specs import Pick


@dataclass(frozen=True)
class Wiring:
    """A process as declared, before a family is expanded."""

    settings: ProcessSettings
    """With its inputs, candidates and outputs filled in."""
    inputs: tuple[str, ...]
    """The lags included."""
    candidates: tuple[str, ...]
    outputs: tuple[str, ...]
    picks: tuple[Pick, ...]
    links: tuple[tuple[int, str, int], ...]


def wire(sections: Sections, faults: Faults) -> dict[str, Wiring]:
    """The wiring of each process that has no fault."""
    sound = {name: own for name, own in sections.processes.items() if own.source in sections.sources}
    offered = {name: _offered(source) for name, source in sections.sources.items()}
    answers = {name: (own.source, own.outputs or offered[own.source][2]) for name, own in sound.items()}
    wirings = {}
    for name, process in sound.items():
        known, key, source = len(faults), ("processes", name), sections.sources[process.source]
        wiring = _wiring(process, offered[process.source], answers)
        _check_links(wiring, answers, key, faults)
        if isinstance(source, TableSettings):
            _check_for_leaks(wiring, source, key, faults)
        else:
            _check_signals(wiring, offered[process.source], answers, key, faults)
        _check_shape(wiring, offered[process.source][2], key, faults)
        if len(faults) == known:
            wirings[name] = wiring
    return wirings


def upstream_first(wirings: Mapping[str, Wiring], faults: Faults) -> dict[str, int]:
    """A rank for each process that puts it after those whose answers it takes."""
    graph = {name: [upstream for _, upstream, _ in wirings[name].links] for name in wirings}
    depths: dict[str, int] = {}
    try:
        for name in TopologicalSorter(graph).static_order():
            depths[name] = 1 + max((depths[upstream] for upstream in graph.get(name, ())), default=0)
    except CycleError as error:
        cycle = error.args[1]
        faults.add(("processes", cycle[0], "inputs"), f"the answers go in a circle: {' → '.join(cycle[:20])}")
    return depths


Offered = tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]
Answers = Mapping[str, tuple[str, tuple[str, ...]]]
"""The source and the outputs of each process."""


def _offered(source: SourceSettings) -> Offered:
    """The names of a source's default inputs, its other signals and its outputs."""
    if isinstance(source, TableSettings):
        return (), (), source.outputs
    layout = source.layout()
    parts = layout.inputs, layout.candidates, layout.outputs
    inputs, others, outputs = (tuple(column.name for column in part) for part in parts)
    return inputs, others, outputs


def _link(name: str, answers: Answers) -> tuple[str, int] | None:
    """The process and the position of the output that an input such as "spot.y1" names."""
    for dot in (place for place, letter in enumerate(name[:201]) if letter == "."):
        process, output = name[:dot], name[dot + 1 :]
        if process in answers and output in answers[process][1]:
            return process, answers[process][1].index(output)
    return None


def _wiring(process: ProcessSettings, offered: Offered, answers: Answers) -> Wiring:
    inputs = offered[0] if process.inputs is None else process.inputs
    taken = set(inputs)
    spare = tuple(name for name in offered[0] + offered[1] if name not in taken)
    candidates = spare if process.candidates is None else process.candidates
    outputs = process.outputs or offered[2]
    links = {place: link for place, name in enumerate(inputs) if (link := _link(name, answers))}
    lags = [Pick(name, lag) for name, own in process.lags.items() for lag in own]
    direct = [Pick(None if place in links else name) for place, name in enumerate(inputs)]
    filled = {"inputs": inputs, "candidates": candidates, "outputs": outputs}
    return Wiring(
        process.model_copy(update=filled | {"hidden": process.layers, "max_neurons": process.neuron_limit}),
        inputs + tuple(f"{name}[-{lag}]" for name, lag in lags),
        candidates,
        outputs,
        (*direct, *lags, *map(Pick, candidates + outputs)),
        tuple((place, *link) for place, link in links.items()),
    )


def _signals(wiring: Wiring) -> Iterable[tuple[str, str, int]]:
    """The key, the column and the lag of each signal that comes from the source."""
    for place, (column, lag) in enumerate(wiring.picks[: -len(wiring.outputs)]):
        if column is not None:
            yield "lags" if lag else "inputs" if place < len(wiring.inputs) else "candidates", column, lag


def _check_links(wiring: Wiring, answers: Answers, key: Key, faults: Faults) -> None:
    for _, upstream, _ in wiring.links:
        if answers[upstream][0] != wiring.settings.source:
            faults.add(
                (*key, "inputs"), f"it takes an answer of {upstream!r}, so the two must share a source"
            )


def _check_signals(wiring: Wiring, offered: Offered, answers: Answers, key: Key, faults: Faults) -> None:
    if wiring.settings.lags:
        faults.add((*key, "lags"), "only a table has earlier rows")
    signals = dict.fromkeys(offered[0] + offered[1])
    for where, name, lag in _signals(wiring):
        if not lag and name not in signals:
            others = (f"{process}.{output}" for process, own in answers.items() for output in own[1])
            faults.unknown((*key, where), "signal", name, [*signals, *(others if where == "inputs" else ())])


def _check_for_leaks(wiring: Wiring, source: TableSettings, key: Key, faults: Faults) -> None:
    from learnsim.world.tables.header import folded

    # A table's columns answer to any letter case, so "CNT" would be the output "cnt".
    outputs = {folded(name): name for name in source.outputs}
    for where, name, lag in _signals(wiring):
        output = outputs.get(folded(name))
        if output and not lag:
            faults.add(
                (*key, where),
                f"{name!r} is an output of the source, and is not known until its truth arrives. "
                "Take earlier values with `lags`, or another process's answer",
            )
        elif output and name not in source.outputs:
            faults.add((*key, where), f"spell {name!r} as the source's outputs do: {output!r}")


def _check_shape(wiring: Wiring, outputs: tuple[str, ...], key: Key, faults: Faults) -> None:
    if not wiring.inputs:
        faults.add((*key, "inputs"), "expected at least one column to answer from")
    for name in sorted(set(wiring.outputs).difference(outputs)):
        faults.unknown((*key, "outputs"), "output", name, outputs)
    for names in (wiring.inputs + wiring.candidates, wiring.outputs):
        if len(set(names)) < len(names):
            faults.add(key, f"{Counter(names).most_common(1)[0][0]!r} is named twice")
