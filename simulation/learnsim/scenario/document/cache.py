"""Keeps parsed data files, so that a sweep reads each once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

T = TypeVar("T")


@dataclass
class FileCache:
    """Parsed files, shared by all the scenarios that are made from one."""

    shared: dict[Hashable, Any] = field(default_factory=dict)
    own: dict[Hashable, Any] = field(default_factory=dict)

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self.shared:
            self.shared[key] = make()
        self.own[key] = self.shared[key]
        return cast(T, self.own[key])

    def __reduce__(self) -> tuple[Any, ...]:
        return FileCache, (self.own, self.own)
