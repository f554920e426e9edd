"""A retraining whenever the average error is too high."""

from typing import Any

from pydantic import NonNegativeFloat

from learnsim.policies.rival import Rival, RivalSettings
from learnsim.scheduling.policy import Requests
from learnsim.scheduling.views import ProcessView, Truths


class ThresholdSettings(RivalSettings):
    kind: str = "threshold"
    above: NonNegativeFloat | None = None
    """The error over the latest 64 uses, by the run's metric, above which a process is retrained. Default:
    its `tolerance`, in spreads."""

    def choices(self) -> dict[str, list[Any]]:
        unit = self._workload.error_unit if self._workload else 1
        spreads = [0.04, 0.07, 0.1, 0.14, 0.2, 0.28, 0.4, 0.6]
        return super().choices() | {"above": [float(f"{unit * own:.3g}") for own in spreads]}


class Threshold(Rival):
    Settings = ThresholdSettings

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        if self.settings.above is None:
            too_high = process.average_spreads > process.settings.tolerance
        else:
            too_high = self.entity.metric.score(process.average_error) > self.settings.above
        return self.retrain(process) if too_high or self.first_is_due(process) else ()
