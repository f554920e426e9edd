"""The Solara page: the buttons, the controls, and the panels."""

from functools import partial
from threading import Lock
from typing import Any, ClassVar

import solara
from ipyvuetify import Btn, Html
from solara.widgets import HTML

from learnsim.policies.settings import POLICIES
from learnsim_analysis.live.controls import Launch, amplitudes, speeds
from learnsim_analysis.live.panels import panels
from learnsim_analysis.live.player import Player
from learnsim_analysis.report.templating import render
from learnsim_analysis.text.wording import settings


class Shown:
    """Solara finds `Page` by its name and calls it with nothing, so the server leaves this here."""

    launch: ClassVar[Launch]


class Screen:
    """What changes during play, as plain widgets. Were Solara to render them, each frame would also put back
    the old value of every control, and wipe what the user is typing."""

    def __init__(self, launch: Launch) -> None:
        self.player = player = Player(launch, self.redraw)
        # A click that leaves the seed's field also changes the run, just before it lands. So no button is
        # ever replaced or disabled, and none changes its meaning.
        actions = {"Reset": player.reset, "▶": player.play, "❚❚": player.pause, "Step": player.step}
        self.buttons = {name: Btn(children=[name], color="primary") for name in actions}
        for name, action in actions.items():
            self.buttons[name].on_event("click", lambda *_, action=action: action())
        self.status, self.panels, self._lock = Html(tag="span"), HTML(tag="div"), Lock()
        self.redraw()

    def redraw(self) -> None:
        with self._lock:
            player, entity = self.player, self.player.entity
            over = not (entity and entity.running)
            self.panels.unsafe_innerHTML = (
                panels(entity) if entity else render("live/templates/fault.html", fault=player.fault)
            )
            for name, idle in {"❚❚": not player.playing, "Step": over}.items():
                self.buttons[name].attributes = {"aria-disabled": str(idle).lower()}
            if entity and entity.running:
                told = f"{'Playing' if player.playing else 'Paused'} at {entity.times.moment(entity.now)}"
            else:
                told = "The run is over. ▶ plays it again." if entity else "No run: the reason is below."
            self.status.children, self.status.class_ = [told], "status" + " over" * over


@solara.component  # type: ignore[untyped-decorator]
def Page() -> None:
    base, screen = Shown.launch.base, solara.use_memo(lambda: Screen(Shown.launch), [])
    solara.use_effect(lambda: screen.player.pause, [])  # when the tab is closed
    solara.Title(f"{base.name} · learnsim")
    with solara.Div(classes=["live"]):
        solara.HTML(unsafe_innerHTML=render("live/templates/top.html", base=base))
        solara.Div([*screen.buttons.values(), screen.status], classes=["buttons"])
        Dials(screen.player)
        solara.Div([screen.panels])


@solara.component  # type: ignore[untyped-decorator]
def Dials(player: Player) -> None:
    offered, swings = speeds(player.launch.base), bool(amplitudes(player.launch.base))
    (controls, show), strides = solara.use_state(player.controls), [1, 5, 25, 100, 1000]

    def change(**changes: Any) -> None:
        player.change(**changes)
        show(player.controls)

    with solara.Div(classes=["controls"]):
        solara.Select(
            "Intervals per step", strides, player.stride, partial(setattr, player, "stride"), dense=True
        )
        solara.Select("Policy", list(POLICIES), controls.policy, lambda kind: change(policy=kind), dense=True)
        solara.InputText(
            "Seed", controls.seed, lambda seed: change(seed=seed), dense=True, hide_details=False
        )
        with solara.Div(classes=["dial", "speed"]):
            place, last = offered.index(controls.speed), len(offered) - 1
            solara.Text(f"Speed {settings(offered)[place]}" if last else "Speed: retrainings take set times")
            look = {"thumb_label": False, "disabled": not last}
            solara.SliderInt("", place, 0, last, 1, lambda at: change(speed=offered[at]), **look)
        with solara.Div(classes=["dial", "amplitude"]):
            factor = controls.amplitude
            solara.Text(f"Usage amplitude × {factor:g}" if swings else "Usage amplitude: no goal swings")
            look = {"thumb_label": False, "disabled": not swings}
            solara.SliderFloat("", factor, 0, 3, 0.25, lambda own: change(amplitude=own), **look)
