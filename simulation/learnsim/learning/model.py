"""What a process asks of its model, whatever its kind, and what a job gives the model to work from."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.learning.records.columns import ERROR, Columns
from learnsim.learning.records.memory import Memory
from learnsim.learning.records.scoring import score_all
from learnsim.learning.result import Result
from learnsim.learning.settings import LearningSettings
from learnsim.learning.tasks import Task

M = TypeVar("M")


class Model(Protocol):
    """Learning makes a new model, so one that serves never changes. `settings.can` says what it can do."""

    @property
    def size(self) -> tuple[int, int]:
        """Its neurons and its dendrites."""

    @property
    def hidden_neurons(self) -> int: ...

    @property
    def context(self) -> float | None:
        """The present value of its context neuron, if it has one."""

    @property
    def input_columns(self) -> list[int]:
        """The columns that it reads."""

    def answer(
        self, moments: Doubles, sheet: Doubles, marks: Doubles, start: int, end: int, scored: bool
    ) -> None:
        """Mark the rows from `start` up to `end` with their answers, reading only their signals."""

    def untrained(self, moments: Doubles) -> Self:
        """What serves until the first job is done: it answers about the mean so far."""

    def copy(self, knowledge: "KnowledgeView", effort: "Effort") -> Self:
        """For a job to work on: with the same answers, in the present scaling and with every class so far."""

    def fit(self, material: "Material[Any]") -> Result[Any]:
        """Do a task that passes over all its records. It is called on the copy."""

    def update(self, material: "Material[Any]") -> Result[Any]:
        """Do a task of `Steps` or `Updates`, likewise."""

    def scaled(self, records: Doubles) -> tuple[Floats, Floats]:
        """The inputs and the targets of some records, as numbers of about size 1."""

    def wiring(self, columns: Columns) -> tuple[Sequence[str], Sequence[str], Sequence[float]]:
        """The source, the target and the weight of each dendrite that it can show."""


Errors = Callable[[Model, Doubles], Doubles]
"""The error that a model makes on each of some rows or records."""


def errors_of(columns: Columns, moments: Doubles, model: Model, rows: Doubles) -> Doubles:
    marks = columns.new_marks(len(rows))
    model.answer(moments, rows, marks, 0, len(rows), False)
    score_all(moments, columns.first_output, rows, marks)
    return marks[:, ERROR]


class Episode(NamedTuple):
    """Records that were set aside, with the model that served them."""

    model: Any
    records: Doubles
    error: float
    """Its average before the break."""


class EpisodesView(Protocol):
    """`learnsim.learning.change.episodes` says what these are."""

    corrected: Doubles
    kept: Doubles
    returns: int
    switched: bool

    @property
    def past(self) -> Sequence[Episode]: ...


class KnowledgeView(Protocol):
    """What a job may read of a process. `learnsim.learning.knowledge` says what these are."""

    columns: Columns
    moments: Doubles
    memory: Memory
    forgets: bool

    @property
    def model(self) -> Any: ...

    @property
    def episodes(self) -> EpisodesView: ...

    @property
    def classes(self) -> int: ...

    @property
    def records(self) -> Doubles: ...

    def errors(self, model: Any, rows: Doubles) -> Doubles: ...


class Effort:
    """A job's task, its random stream, and the work that it has done so far."""

    __slots__ = ("options", "rng", "task", "work")

    def __init__(self, task: Task, rng: np.random.Generator, options: Mapping[str, Any] = {}) -> None:
        self.task, self.rng, self.options, self.work = task, rng, options, 0.0


class Material(NamedTuple, Generic[M]):
    """All that a job works from."""

    model: M
    """The copy."""
    records: Doubles
    techniques: Sequence[str]
    """In order of success."""
    settings: LearningSettings
    effort: Effort
    learned_until: int
    """The number of truths at the last `learn`."""
    knowledge: KnowledgeView
