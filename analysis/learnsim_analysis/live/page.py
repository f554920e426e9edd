"""The Solara page: Mesa's controller, the controls, and the panels."""

from collections.abc import Callable
from typing import Any, ClassVar

import solara
from mesa.visualization.solara_viz import ModelController
from mesa.visualization.utils import update_counter

from learnsim.errors import InputError
from learnsim.policies.settings import POLICIES
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.live.controls import Controls, amplitudes, speeds
from learnsim_analysis.live.panels import panels
from learnsim_analysis.live.watched import Watched
from learnsim_analysis.report.templating import render
from learnsim_analysis.text.wording import number


class Shown:
    """Solara finds `Page` by its name and calls it with nothing, so the server leaves these here."""

    scenario: ClassVar[Scenario]
    arguments: ClassVar[list[str]]


@solara.component  # type: ignore[untyped-decorator]
def Page() -> None:
    base = Shown.scenario
    model = solara.use_reactive(solara.use_memo(lambda: Watched(base, Controls.of(base)), []))
    fault, set_fault = solara.use_state("")
    stride = solara.use_reactive(1)
    controls = model.value.controls

    def change(**changes: Any) -> None:
        if (wanted := model.value.controls._replace(**changes)) != model.value.controls:
            try:
                model.value = Watched(base, wanted)
                set_fault("")
            except InputError as error:
                set_fault(str(error))

    solara.Title(f"{base.name} · learnsim")
    with solara.Div(classes=["live"]):
        solara.HTML(
            unsafe_innerHTML=solara.use_memo(lambda: render("live/templates/top.html", base=base), [])
        )
        with solara.Div(classes=["controls"]):
            with solara.Div(classes=["buttons"]):
                # The key gives each new run a new controller, which is neither playing nor at its end.
                ModelController(
                    model,
                    model_parameters=solara.use_memo(
                        lambda: {"base": base, "controls": controls}, [controls]
                    ),
                    render_interval=stride,
                    play_interval=solara.use_reactive(100),
                    use_threads=solara.use_reactive(False),
                ).key(repr(controls))
            solara.Select("Intervals per step", value=stride, values=[1, 5, 25, 100, 1000], dense=True)
            dials(controls, change)
        if fault:
            solara.Error(fault)
        Panels(model.value)


def dials(controls: Controls, change: Callable[..., None]) -> None:
    offered = speeds(Shown.scenario)
    solara.Select("Policy", list(POLICIES), controls.policy, lambda kind: change(policy=kind), dense=True)
    solara.InputInt("Seed", controls.seed, lambda seed: change(seed=seed), dense=True, hide_details=False)
    with solara.Div(classes=["dial", "speed"]):
        solara.Text(f"Speed {number(controls.speed)}")
        place, last = offered.index(controls.speed), len(offered) - 1
        solara.SliderInt("", place, 0, last, on_value=lambda at: change(speed=offered[at]), thumb_label=False)
    with solara.Div(classes=["dial", "amplitude"]):
        swings = bool(amplitudes(Shown.scenario))
        solara.Text(
            f"Usage amplitude × {controls.amplitude:g}" if swings else "Usage amplitude: no goal swings"
        )
        solara.SliderFloat(
            "",
            controls.amplitude,
            0,
            3,
            0.25,
            on_value=lambda factor: change(amplitude=factor),
            thumb_label=False,
            disabled=not swings,
        )


@solara.component  # type: ignore[untyped-decorator]
def Panels(entity: Watched) -> None:
    update_counter.get()
    solara.HTML(unsafe_innerHTML=panels(entity, entity.controls.command(Shown.scenario, Shown.arguments)))
