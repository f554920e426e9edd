"""Whether rows may be answered ahead of their time, many in one call."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.models.adapters import Adapter


class Batching:
    """A pipeline that shifts, fills or centres by the rows of a call would see the later ones in it.

    All the fits of one process share this, and each trial is made once.
    """

    def __init__(self, inputs: int) -> None:
        self.safe, self._inputs = True, inputs
        self._tried: set[tuple[int, bool, int | None]] = set()

    def check(self, adapters: list[Adapter], rows: Doubles, said: list[Doubles]) -> bool:
        """`said` is what one call of each adapter gave for the rows."""
        for output, adapter in enumerate(adapters):
            self._try(output, adapter, rows, said[output])
        return self.safe

    def _try(self, output: int, adapter: Adapter, rows: Doubles, together: Doubles) -> None:
        """Some rows must get the same answer alone, and all of them in reverse.

        A trial is made again once the answers vary, for a fit that ignores its inputs hides what it is shown.
        """
        varies, gaps = bool(np.ptp(together, axis=0).any()), np.isnan(rows[:, : self._inputs])
        # The first row, and the first that lacks each input, as only a gap shows how gaps are filled.
        alone: dict[int | None, int] = {None: 0}
        alone |= {int(at): int(gaps[:, at].argmax()) for at in np.flatnonzero(gaps.any(axis=0))}
        new = {column: row for column, row in alone.items() if (output, varies, column) not in self._tried}
        picks = [slice(row, row + 1) for row in set(new.values())]
        picks += [slice(None, None, -1)] * (varies and None in new)
        self.safe &= all(
            np.allclose(adapter.predict(rows[own]), together[own], rtol=1e-6, atol=0) for own in picks
        )
        self._tried.update((output, varies, column) for column in new)
