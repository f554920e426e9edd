"""A scenario as it was written, before any check or default."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from learnsim.errors import InputError
from learnsim.scenario.document.files import anchor
from learnsim.scenario.document.overrides import Document, as_layer, merged
from learnsim.scenario.document.plugins import Plugins
from learnsim.scenario.faults import Layer

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Draft:
    plugins: Plugins
    """First, so that unpickling runs them before it meets their classes."""
    label: str
    folder: Path
    document: Document
    layers: tuple[Layer, ...]
    """What the document was merged from, the topmost first."""
    frames: Mapping[str, "DataFrame"]
    models: Mapping[str, Any] = field(default_factory=dict)
    """Estimators that were handed over from Python."""

    def with_(self, overrides: Mapping[str, Any] | None, frames: Mapping[str, "DataFrame"] | None) -> Self:
        draft = replace(self, frames={**self.frames, **frames}) if frames else self
        if not overrides:
            return draft
        label = f"{self.label} (override)"
        try:
            layer = as_layer(overrides, self.document)
        except InputError as error:
            raise InputError(f"{label}: {error}") from None
        if "extends" in layer:
            raise InputError(f"{label}: extends: only a file can extend another.")
        anchor(layer, self.folder)
        return replace(draft, document=merged(self.document, layer), layers=((label, layer), *self.layers))
