"""The scenario that users hold."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from learnsim.errors import InputError
from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.draft import Draft
from learnsim.scenario.document.overrides import as_layer
from learnsim.scenario.resolve.stages import resolve
from learnsim.scenario.spec import ScenarioSpec

if TYPE_CHECKING:
    from pandas import DataFrame

_FOR_THE_WHOLE_RUN = {"weights", "price", "cycle"}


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

    def midway(self, overrides: Mapping[str, Any]) -> Self:
        """With another policy or capacity, for a run that is under way. It shares all else with this one.

        An answer takes as long as before, unless the `answering_load` is given: more learners lower the load.
        """
        changed, layer = self.with_(overrides), as_layer(overrides, self.draft.document)
        given = layer.get("entity") or {}
        fixed = [key for key in layer if key not in ("policy", "entity")]
        if fixed := fixed + [f"entity.{key}" for key in given if key in _FOR_THE_WHOLE_RUN]:
            raise InputError(
                f"A fork can change the policy and the entity's capacity, but not {' or '.join(fixed)}: "
                "it meets the same world as the original, and is scored in the same way."
            )
        if "learners" in given and "answering_load" not in given and (load := self.entity.answering_load):
            load *= self.entity.learners / changed.entity.learners
            changed = changed.with_({"entity.answering_load": load})
        entity = changed.entity if "entity" in layer else self.entity
        same = changed.policy.model_dump() == self.policy.model_dump()
        return replace(
            self, draft=changed.draft, entity=entity, policy=self.policy if same else changed.policy
        )
