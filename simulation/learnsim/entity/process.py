"""A process as an agent: what it knows, and when it is in use."""

from typing import TYPE_CHECKING

import mesa

from learnsim.learning.knowledge import Knowledge
from learnsim.learning.layout import Layout
from learnsim.learning.refitting import Refitting
from learnsim.learning.study import Study
from learnsim.randomness import stream
from learnsim.scenario.spec import ProcessSpec
from learnsim.scheduling.dispatcher import Desk

if TYPE_CHECKING:
    from learnsim.entity.model import Entity


class Process(mesa.Agent):  # type: ignore[misc]
    desk: Desk

    def __init__(self, model: "Entity", spec: ProcessSpec, rank: int, forgets: bool) -> None:
        super().__init__(model)
        self.spec, self.name, self.rank = spec, spec.name, rank
        rng = stream(model.run_seed, spec.name, "learning")
        layout = Layout(spec.inputs, spec.candidates, spec.outputs, spec.lags)
        self.knowledge = Knowledge(layout, spec.learning, forgets, rng)
        self.study = (Refitting if spec.learning.adapted else Study)(self.knowledge, rng)
        self.links: tuple[str, ...] = ()
        self.uses = self.pursuits = self.using = self.gaps = 0
        self.unused_since = self.unused_time = self.work = 0.0
        self.serving, self.serving_since = "", 0.0
        """The learning type whose result answers, and since when."""
        self.before_break = self.serving, self.serving_since
        self.heard_from = 0
        """The policy is told of truths only once there have been this many."""
        self.ages = 0.0
        """The age of the serving network, summed over the uses."""

    def use(self, now: float, uses: int) -> None:
        if not self.using:
            if now > self.unused_since and self.pursuits:
                self.gaps += 1
                self.unused_time += now - self.unused_since
            self.unused_since = now
        self.pursuits += 1
        self.uses += uses
        self.ages += (now - self.serving_since) * uses

    @property
    def mean_gap(self) -> float:
        """Until there has been a gap, the time so far for each pursuit."""
        return self.unused_time / self.gaps if self.gaps else self.model.clock.now / max(self.pursuits, 1)

    @property
    def error(self) -> float:
        """The average error of its latest 64 uses."""
        return self.knowledge.average_error

    @property
    def state(self) -> str:
        """The first that applies of learning, waiting, in use and idle."""
        if any(job.reason is None for job in self.desk.started.values()):
            return "learning"
        return "waiting" if self.desk.started or self.desk.waiting else "in use" if self.using else "idle"
