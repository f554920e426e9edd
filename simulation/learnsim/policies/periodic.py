"""A retraining of each process when its warm-up ends, and then at fixed times."""

import sys
from typing import Any

from learnsim.policies.rival import Rival, WindowSettings
from learnsim.scheduling.policy import Requests
from learnsim.scheduling.views import ProcessView, Truths


class PeriodicSettings(WindowSettings):
    kind: str = "periodic"

    def choices(self) -> dict[str, list[Any]]:
        return super().choices() | {"every": [(self.every or 1) * 2.0**power for power in range(-4, 5)]}


class Periodic(Rival):
    Settings = PeriodicSettings

    def on_start(self) -> None:
        super().on_start()
        self.window = self.settings.every

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        if requests := self.first_fit(process):
            self.entity.skip_truths(process.name, sys.maxsize)
        return requests

    def on_window(self) -> Requests:
        warm = (own for own in self.entity.processes.values() if own.truths >= own.settings.warmup)
        return [request for process in warm for request in self.retrain(process)]
