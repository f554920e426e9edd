"""A process without a world or a clock, fed rows by hand."""

import numpy as np

from learnsim.learning.knowledge import Knowledge
from learnsim.learning.records.columns import ANSWERS, ERROR, Columns
from learnsim.learning.settings import LearningSettings
from learnsim.learning.tasks import Task
from learnsim.learning.trainer import Trainer
from learnsim.world.column import Column


class Pupil:
    """Two inputs, some candidate signals, and one output."""

    def __init__(self, candidates=0, classes=None, forgets=True, **settings):
        self.rng, self.candidates = np.random.default_rng(0), candidates
        unwired = tuple(Column(f"c{number}") for number in range(candidates))
        columns = Columns((Column("a"), Column("b")), unwired, (Column("y", classes),))
        self.knowledge = Knowledge(columns, LearningSettings(**settings), forgets, np.random.default_rng(1))
        self.findings = []
        self.trainer = Trainer(self.knowledge, np.random.default_rng(2))

    def rows(self, function, count, noise=0.02):
        signals = self.rng.normal(size=(count, 2 + self.candidates))
        return np.column_stack([signals, function(*signals.T) + noise * self.rng.normal(size=count)])

    def answers(self, rows):
        marks = self.knowledge.columns.new_marks(len(rows))
        self.knowledge.model.answer(self.knowledge.moments, rows, marks, 0, len(rows), False)
        return marks[:, ANSWERS]

    def serve(self, rows):
        """Answer each row and take its truth in. Returns the errors."""
        knowledge, rows = self.knowledge, np.array(rows, float)
        marks = knowledge.columns.new_marks(len(rows))
        for row in range(len(rows)):
            knowledge.model.answer(knowledge.moments, rows, marks, row, row + 1, True)
            self.findings += knowledge.receive(rows, marks, row, row + 1, float(row))[1]
        return marks[:, ERROR]

    def compute(self, type, *techniques, **task):
        return self.trainer.compute(Task(type, techniques or ("rprop",), **task))

    def do(self, type, *techniques, **task):
        pending = self.compute(type, *techniques, **task)
        self.outcome = self.trainer.commit(pending)
        return pending.result

    def train(self):
        self.do("historical_learn", retraining=True, epochs=200, decay=0.03)

    def master(self, function):
        """Learn a function, and use it for long enough that a change would stand out."""
        self.serve(self.rows(function, 128))
        self.train()
        self.serve(self.rows(function, 128))
        return self

    def errors(self):
        """Of the present network on each record."""
        return self.knowledge.errors(self.knowledge.model, self.knowledge.records)

    def found(self):
        kinds, self.findings = [finding.kind for finding in self.findings], []
        return kinds


def total(a, b, *_):
    return a + b


def opposite(a, b, *_):
    return -a - b


def difference(a, b, *_):
    return a - b
