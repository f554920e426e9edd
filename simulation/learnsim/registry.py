"""The names that a scenario may use for policies, sources, techniques and networks."""

from collections import UserDict
from pkgutil import resolve_name
from typing import Any


class Registry(UserDict[str, Any]):
    """Classes by name. One given as "module:name" is imported when it is first asked for."""

    def add(self, name: str, entry: Any) -> None:
        self[name] = entry

    def __getitem__(self, name: str) -> Any:
        if isinstance(entry := self.data[name], str):
            entry = self[name] = resolve_name(entry)
        return entry
