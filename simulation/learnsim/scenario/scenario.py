"""The scenario that users hold."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.draft import Draft
from learnsim.scenario.resolve.stages import resolve
from learnsim.scenario.spec import ScenarioSpec

if TYPE_CHECKING:
    from pandas import DataFrame


class Scenario(ScenarioSpec):
    """A checked scenario with every default filled in. `load` makes one, and it never changes.

    Examples:
        >>> from learnsim import load
        >>> short = load("forager").with_({"duration": 50, "policy.kind": "periodic"})
        >>> short.duration, short.document()["policy"]["kind"]
        (50.0, 'periodic')
    """

    @classmethod
    def from_draft(cls, draft: Draft, cache: FileCache) -> Self:
        return resolve(cls, draft, cache)

    def with_(
        self, overrides: Mapping[str, Any] | None = None, tables: Mapping[str, "DataFrame"] | None = None
    ) -> Self:
        """The scenario as it was written, with these changes. Defaults are worked out anew."""
        cache = FileCache() if tables else FileCache(self.cache.shared)
        return self.from_draft(self.draft.with_(overrides, tables), cache)
