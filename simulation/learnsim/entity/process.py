"""A process as an agent: what it knows, and when it is in use."""

from datetime import timedelta

import mesa

from learnsim.entity.clock import Clock
from learnsim.errors import InputError, ModelError
from learnsim.learning.knowledge import Knowledge
from learnsim.learning.metrics import LOG_LOSS, METRICS
from learnsim.learning.trainer import Trainer
from learnsim.randomness import stream
from learnsim.scenario.spec import ProcessSpec
from learnsim.world.recorded import SECONDS


class Process(mesa.Agent):  # type: ignore[misc]
    def __init__(
        self,
        model: mesa.Model,
        spec: ProcessSpec,
        rank: int,
        links: tuple[str, ...],
        forgets: bool,
        corrected: bool,
    ) -> None:
        super().__init__(model)
        self.spec, self.name, self.rank, self.links = spec, spec.name, rank, links
        self._clock: Clock = model.clock
        rng = stream(model.run_seed, spec.name, "learning")
        loss, kept = METRICS[model.spec.record.metric].loss, model.spec.record.uses
        columns = spec.columns(loss=loss, probabilities=kept or loss == LOG_LOSS, corrected=corrected)
        self.knowledge = Knowledge(columns, spec.learning, forgets, rng)
        self.trainer = Trainer(self.knowledge, rng)
        self.uses = self.pursuits = self.using = self._gaps = 0
        self.unused_since = self._unused_time = 0.0
        self.serving, self._serving_since = self._before_break = "", 0.0
        """The learning type whose result answers, and since when."""
        self.ages = 0.0
        """The age of the serving model, summed over the uses."""

    def use(self, now: float, uses: int) -> None:
        if not self.using:
            if now > self.unused_since and self.pursuits:
                self._gaps += 1
                self._unused_time += now - self.unused_since
            self.unused_since = now
        self.pursuits += 1
        self.uses += uses
        self.ages += (now - self._serving_since) * uses

    def failure(self, error: ModelError) -> InputError:
        """The error of its model, with the process and the time."""
        scenario, now = self.model.spec, self._clock.now
        date = scenario.origin and scenario.origin + timedelta(
            seconds=round(now * SECONDS[scenario.time_unit])
        )
        return InputError(f"{self.name}, at {date or f'time {now:g}'}: {error}")

    def take_up(self) -> None:
        """For a pursuit that lasts."""
        self.using += 1

    def release(self, now: float) -> bool:
        """Returns whether it is free now."""
        self.using -= 1
        if not self.using:
            self.unused_since = now
        return not self.using

    def on_new_model(self, type: str, now: float) -> None:
        self.serving, self._serving_since = type, now

    def on_finding(self, kind: str) -> None:
        if kind == "break":
            self._before_break = self.serving, self._serving_since
        elif kind == "false_break":
            self.serving, self._serving_since = self._before_break

    @property
    def mean_gap(self) -> float:
        """Until there has been a gap, the time so far for each pursuit."""
        return self._unused_time / self._gaps if self._gaps else self._clock.now / max(self.pursuits, 1)

    @property
    def error(self) -> float:
        """The average error of its latest 64 uses."""
        return self.knowledge.episodes.detector.average_error

    @property
    def state(self) -> str:
        """The first that applies of learning, waiting, in use and idle."""
        return self.model.scheduler.state_of(self.name) or ("in use" if self.using else "idle")
