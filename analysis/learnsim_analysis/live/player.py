"""The run of one browser tab, and what the buttons and controls do to it."""

import traceback
from collections.abc import Callable
from threading import Event, Thread
from typing import Any

from learnsim.errors import InputError
from learnsim_analysis.live.controls import Controls, Launch
from learnsim_analysis.live.watched import Watched

_FRAME = 0.1
"""Seconds between two steps of play."""


class Player:
    """The run is always the one that `controls` stand for. If they are refused, there is only a `fault`."""

    def __init__(self, launch: Launch, redraw: Callable[[], None]) -> None:
        self.launch, self.controls, self.stride = launch, Controls.of(launch.base), 1
        self.entity: Watched | None = Watched(launch.base, launch.command(self.controls))
        self.fault, self._redraw, self._paused = "", redraw, Event()
        self._paused.set()

    @property
    def playing(self) -> bool:
        return not self._paused.is_set()

    def change(self, **changes: Any) -> None:
        if (wanted := self.controls._replace(**changes)) != self.controls:
            self.controls = wanted
            self.reset()

    def reset(self) -> None:
        self._paused.set()
        try:
            scenario, command = self.launch.scenario(self.controls), self.launch.command(self.controls)
            self.entity, self.fault = Watched(scenario, command), ""
        except InputError as error:
            self.entity, self.fault = None, str(error)
        self._redraw()

    def pause(self) -> None:
        self._paused.set()
        self._redraw()

    def step(self) -> None:
        self._paused.set()
        if self.entity:
            self._advance(self.entity, Event())

    def play(self) -> None:
        """From the start again, if the run is over."""
        if self.entity and not self.entity.running:
            self.reset()
        if self.entity and not self.playing:
            self._paused = Event()
            Thread(target=self._play, args=(self.entity, self._paused), daemon=True).start()
            self._redraw()

    def _play(self, entity: Watched, paused: Event) -> None:
        """It holds its own run and its own signal to stop, so it can never move a later run."""
        while not paused.wait(_FRAME):
            self._advance(entity, paused)

    def _advance(self, entity: Watched, paused: Event) -> None:
        try:
            for _ in range(self.stride):
                if not paused.is_set():
                    entity.step()
        except Exception as error:
            if not isinstance(error, InputError):
                traceback.print_exc()
            paused.set()
            if entity is self.entity:
                self.entity, self.fault = None, f"The run failed: {error}"
        if not entity.running:
            paused.set()
        self._redraw()
