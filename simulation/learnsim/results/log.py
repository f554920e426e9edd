"""A list that only grows, and keeps its older items on disk."""

import pickle
import weakref
from collections.abc import Iterable, Iterator
from copy import copy
from tempfile import TemporaryFile
from typing import IO, Any


class Log:
    def __init__(self, part: int = 16384) -> None:
        self._part, self._items = part, list[Any]()
        self._file: IO[bytes] | None = None
        self._offsets: list[int] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Log, (self._part,), None, (item for part in self.parts() for item in part)

    def __deepcopy__(self, memo: Any) -> "Log":
        """Items never change, so a copy may share them."""
        return copy(self)

    def append(self, item: Any) -> None:
        self._items.append(item)
        if len(self._items) == self._part:
            self._spill()

    def extend(self, items: Iterable[Any]) -> None:
        for item in items:
            self.append(item)

    def _spill(self) -> None:
        if self._file is None:
            self._file = TemporaryFile()  # noqa: SIM115  # it lives as long as the log
            weakref.finalize(self, self._file.close)
        self._offsets.append(self._file.seek(0, 2))
        pickle.dump(self._items, self._file, protocol=5)
        self._items = []

    def parts(self) -> Iterator[list[Any]]:
        """The items in order, a part at a time. The last part may be empty."""
        if self._file:
            for offset in self._offsets:
                self._file.seek(offset)
                yield pickle.load(self._file)
        yield self._items
