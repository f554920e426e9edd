"""A retraining when one of River's drift detectors fires on the errors."""

from importlib.util import find_spec
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from learnsim.policies.rival import Rival, RivalSettings
from learnsim.scheduling.policy import Requests
from learnsim.scheduling.views import ProcessView, Truths

FIRST_FOLLOW_UP = 16
"""Truths after an alarm."""


class DriftSettings(RivalSettings):
    kind: str = "drift"
    forget: bool = True
    """At a break, set the older records aside. `entity.forget_on_break` goes over it."""
    check: bool = True
    """Drop a retraining that does worse on its records than the network that it would replace."""
    detector: Literal["adwin", "ddm", "page_hinkley"] = "adwin"
    """ADWIN and Page-Hinkley watch the errors; DDM watches whether each is a mismatch."""
    sensitivity: Annotated[float, Field(ge=0.01, le=400)] = 1
    """1 gives River's defaults. Higher fires sooner, and more often for nothing."""
    follow_up: bool = True
    """Retrain again 16, 32, 64 … truths after an alarm, until memory holds only newer records."""

    @model_validator(mode="after")
    def _has_river(self) -> Self:
        if not find_spec("river"):
            raise ValueError(
                'the policy "drift" needs River. Install it with: pip install "learnsim[studies]"'
            )
        return self

    def choices(self) -> dict[str, list[Any]]:
        return super().choices() | {
            "detector": ["adwin", "ddm", "page_hinkley"],
            "sensitivity": [1, 4, 16, 64, 256],
            "follow_up": [True, False],
        }


def new_detector(name: str, sensitivity: float) -> Any:
    from river import drift

    if name == "adwin":
        return drift.ADWIN(delta=0.002 * sensitivity, clock=max(1, round(32 / sensitivity**0.5)))
    if name == "ddm":
        return drift.binary.DDM(drift_threshold=3 / sensitivity**0.25)
    return drift.PageHinkley(threshold=50 / sensitivity, mode="up")


class Drift(Rival):
    Settings = DriftSettings

    def on_start(self) -> None:
        super().on_start()
        settings, names = self.settings, self.entity.processes
        self._detectors = {name: new_detector(settings.detector, settings.sensitivity) for name in names}
        self._follow_ups: dict[str, tuple[int, int]] = {}
        """The count of truths at the last alarm, and how many more until the next retraining."""

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        if self._fires(process, truths) or self.first_is_due(process):
            if self.settings.follow_up:
                self._follow_ups[process.name] = process.truths, FIRST_FOLLOW_UP
        elif not self._follow_up_is_due(process):
            return ()
        return self.retrain(process)

    def _fires(self, process: ProcessView, truths: Truths) -> bool:
        detector, fired = self._detectors[process.name], False
        tolerance = process.settings.tolerance if self.settings.detector == "ddm" else None
        for error in truths.spreads.tolist():
            if error == error:
                detector.update(error if tolerance is None else error > tolerance)
                fired |= detector.drift_detected
        if fired:
            self.entity.note(process.name, "drift", self.settings.detector)
        return fired

    def _follow_up_is_due(self, process: ProcessView) -> bool:
        """An alarm comes when few records of the new world are in, so one retraining learns little of it."""
        alarm, wait = self._follow_ups.get(process.name, (0, 0))
        since = process.truths - alarm
        if not wait or since < wait:
            return False
        self._follow_ups[process.name] = alarm, 2 * wait if since < process.settings.memory else 0
        return True
