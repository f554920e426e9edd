"""A retraining whenever the average error is too high."""

from math import ceil, floor
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat

from learnsim.policies.rival import GrowingSettings, Trigger, TriggerSettings
from learnsim.scheduling.job import Hold, JobView
from learnsim.scheduling.load import PARTS
from learnsim.scheduling.policy import Requests
from learnsim.scheduling.views import ProcessView


class ThresholdSettings(TriggerSettings, GrowingSettings):
    kind: str = "threshold"
    above: NonNegativeFloat | None = None
    """The error over the latest 64 uses, by the run's metric, above which a process is retrained. Default:
    its `tolerance`, in spreads."""
    ground: Literal["background", "foreground"] = "background"
    """Where answering takes time, a foreground retraining ranks with the pursuits, and makes them wait."""
    off_peak: Annotated[float, Field(gt=0, le=1)] = 1
    """After its first, start a retraining only in this share of the usage cycle: that with the least load."""

    def choices(self) -> dict[str, list[Any]]:
        unit = self._workload.error_unit if self._workload else 1
        spreads = [0.04, 0.07, 0.1, 0.14, 0.2, 0.28, 0.4, 0.6]
        return super().choices() | {"above": [float(f"{unit * own:.3g}") for own in spreads]}


class Threshold(Trigger):
    Settings = ThresholdSettings

    def on_start(self) -> None:
        super().on_start()
        self.ground = self.settings.ground
        self._begun = {name for name, own in self.entity.processes.items() if own.trained}
        self._judged = -1, False

    def decide(self, process: ProcessView) -> Requests:
        if self.settings.above is None:
            too_high = process.average_spreads > process.settings.tolerance
        else:
            too_high = self.entity.metric.score(process.average_error) > self.settings.above
        return (
            self.retrain(process) if too_high or self.first_is_due(process) or self.has_grown(process) else ()
        )

    def hold(self, job: JobView, process: ProcessView) -> Hold | None:
        entity, share = self.entity, self.settings.off_peak
        if share == 1 or not entity.cycle or job.process not in self._begun:
            return None
        step = entity.cycle / PARTS
        if (part := floor(entity.now / step + 1e-9)) != self._judged[0]:
            loads = [entity.usual_load((part + ahead + 0.5) * step) for ahead in range(PARTS)]
            self._judged = part, loads[0] > sorted(loads)[ceil(share * PARTS) - 1]
        return Hold("peak_load", (part + 1) * step) if self._judged[1] else None

    def task(self, job: JobView, process: ProcessView) -> Any:
        self._begun.add(job.process)
        return job.task
