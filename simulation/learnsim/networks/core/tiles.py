"""The tiled layout in which records pass through a network."""

import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Floats
from learnsim.jit.decorators import allocating

TILE = 64
"""Records that pass through a network together, one in each lane of the processor's vectors."""


@allocating
def aligned_rows(rows: int) -> Floats:
    """Zeroed rows of `TILE` values that start on a cache line."""
    space = np.zeros((rows + 1) * TILE, np.float32)
    start = -np.int64(space.ctypes.data) % 64 // 4
    return space[start : start + rows * TILE].reshape(rows, TILE)


def tiled(table: NDArray[np.floating]) -> Floats:
    """Records × columns as a batch: row `tile * columns + column` holds that column of the tile's records."""
    count, columns = table.shape
    whole, rest = divmod(count, TILE)
    batch = aligned_rows((whole + (rest > 0)) * columns)
    tiles = batch.reshape(-1, columns, TILE).transpose(0, 2, 1)
    tiles[:whole] = table[: whole * TILE].reshape(whole, TILE, columns)
    tiles[whole:, :rest] = table[whole * TILE :]
    return batch


def untiled(batch: Floats, count: int) -> Floats:
    """The first `count` records of a batch, as records × columns."""
    tiles = -(-count // TILE)
    return batch.reshape(tiles, -1, TILE).transpose(0, 2, 1).reshape(tiles * TILE, -1)[:count]
