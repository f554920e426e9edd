"""The uses after a break, in which the model that was set aside is scored too."""

from dataclasses import dataclass, field

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.change.chow import FEWEST_AFTER, likeliest_change
from learnsim.learning.change.detectors import RECENT
from learnsim.learning.model import Episode, Errors
from learnsim.learning.records.columns import ERROR_MADE

TRIAL = 96
"""Uses."""
SOME_EVIDENCE, PLAIN_EVIDENCE, RISE = 20, 30, 1.3
"""A second change needs plain evidence, or some and errors that rise by that factor."""


@dataclass
class Trial:
    episode: Episode
    history: Doubles
    """The errors up to the break."""
    earlier: list[Episode]
    """The episodes before it, of which it may have pushed the oldest out."""
    errors: Doubles = field(default_factory=lambda: np.empty(0))
    rows: list[Doubles] = field(default_factory=list)

    def add(self, rows: Doubles, errors_of: Errors) -> None:
        self.rows.append(rows := rows[: TRIAL - len(self.errors)])
        self.errors = np.concatenate((self.errors, errors_of(self.episode.model, rows)))

    @property
    def means(self) -> Doubles:
        """The episode's mean error over each stretch of 16 uses so far."""
        totals = np.zeros(len(self.errors) + 1)
        self.errors.cumsum(out=totals[1:])
        return (totals[RECENT:] - totals[:-RECENT]) / RECENT

    @property
    def is_false(self) -> bool:
        return len(self.errors) >= RECENT and bool(self.means.min() <= 1.25 * self.episode.error + 1e-12)

    def is_return(self, earlier: list[Episode], tolerance: float, errors_of: Errors) -> bool:
        """Whether an earlier episode's model fits the newest uses, and the one just set aside does not."""
        rows, own = np.vstack(self.rows)[-RECENT:], self.errors[-RECENT:].mean()
        # An unrelated function often halves the error by chance, so it must also do about as it used to.
        return bool(own > tolerance) and any(
            errors_of(episode.model, rows).mean() <= max(tolerance, min(own / 2, 1.5 * episode.error))
            for episode in earlier
        )

    def second_change(self, records: Doubles, least_error: float) -> int:
        """How many of the records since the break follow a further change; 0 if there is none."""
        inputs, targets = self.episode.model.scaled(records)
        first_target = 1 + inputs.shape[1]
        table = np.ones((len(records), first_target + targets.shape[1]))
        table[:, 1:first_target], table[:, first_target:] = inputs, targets
        after, evidence = likeliest_change(table, first_target)
        if evidence < SOME_EVIDENCE:
            return 0
        errors = records[:, ERROR_MADE]
        recent, before = errors[-after:].mean(), errors[:-after][-FEWEST_AFTER:].mean()
        borne_out = evidence > PLAIN_EVIDENCE or recent > RISE * before
        return after if borne_out and recent > least_error else 0
