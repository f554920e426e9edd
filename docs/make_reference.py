"""Writes docs/reference.md from the schema: python docs/make_reference.py"""

import json
import re
from collections.abc import Iterator
from importlib import import_module
from inspect import cleandoc
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from learnsim.learning.settings import NETWORKS
from learnsim.policies.importance.settings import LevelSettings
from learnsim.policies.settings import POLICIES, PolicySettings
from learnsim.scenario import schema
from learnsim.world.shocks import Shock
from learnsim.world.source import SOURCES, SourceSettings
from learnsim.world.tables.settings import TraceSettings
from learnsim.world.usage import CurveSettings

PAGE = Path(__file__).with_name("reference.md")
OPENING = """\
<!-- Generated from the schema. Edit the settings' docstrings, then run: python docs/make_reference.py -->

# Scenario reference

Every key of a scenario file; any other is refused. [Writing a scenario](scenarios.md) shows how they work
together. A dash under *default* means that the key is unset, or is worked out as its meaning says."""

NOUNS = {"integer": "whole number", "string": "text", "boolean": "true or false", "object": "table"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def toml(value: Any) -> str:
    return f"`{value:g}`" if isinstance(value, float) else f"`{json.dumps(value, ensure_ascii=False)}`"


def takes(schema: dict[str, Any]) -> str:
    """A JSON schema in words."""
    if options := schema.get("anyOf", schema.get("oneOf")):
        return " or ".join(dict.fromkeys(takes(own) for own in options if own.get("type") != "null"))
    if "enum" in schema or "const" in schema:
        return ", ".join(map(toml, schema.get("enum") or [schema["const"]]))
    if schema.get("type") == "array":
        return f"list, each {takes(schema['items'])}"
    kind = schema.get("type", "object")
    # Bounds far out only keep the arithmetic finite.
    bounds = [f"{sign} {schema[key]:g}" for key, sign in BOUNDS.items() if abs(schema.get(key, 1e9)) < 1e6]
    return f"{NOUNS.get(kind, kind)} {', '.join(bounds)}".strip()


def table(model: type[BaseModel], common: type[BaseModel] | None = None) -> str:
    """The keys of a model, less those that it has unchanged from `common`."""
    schemas, rows = model.model_json_schema()["properties"], []
    for key, field in model.model_fields.items():
        shared = common and common.model_fields.get(key)
        if shared and (key == "kind" or shared.default == field.default):
            continue
        value = field.get_default(call_default_factory=True)
        default = "needed" if field.is_required() else "–" if value is None else toml(value)
        meaning = " ".join((field.description or "").split()).replace("|", r"\|")
        rows.append(f"| `{key}` | {takes(schemas[key])} | {default} | {meaning} |")
    head = ["| key | takes | default | meaning |", "|---|---|---|---|"]
    return "\n".join(head + rows) if rows else "It has no keys of its own."


def about(entry: type) -> str:
    """The first paragraph of a class's docstring, or else of its module's."""
    text = cleandoc(entry.__doc__ or import_module(entry.__module__).__doc__ or "")
    return re.sub(r"\s+", " ", text.split("\n\n")[0])


def sections() -> Iterator[str]:
    yield OPENING
    yield from ("## Top level", table(schema.TopSettings))
    yield from ("## `[record]`", table(schema.RecordSettings))
    yield from ("## `[entity]`", table(schema.EntitySettings))
    yield from ("## `[policy]`", "Every policy has these keys.", table(PolicySettings))
    for kind, policy in POLICIES.items():
        yield from (f"### Policy `{kind}`", about(policy), table(policy.Settings, PolicySettings))
        if kind == "importance":
            yield from ("Each `[policy.levels.N]` has:", table(LevelSettings))
    yield from ("## `[sources.X]`", "Every source has these keys.", table(SourceSettings))
    for kind, source in SOURCES.items():
        yield from (f"### Source `{kind}`", table(source.Settings, SourceSettings))
    yield from ("## `[processes.X]`", table(schema.ProcessSettings))
    for kind, network in NETWORKS.items():
        if hasattr(network, "Settings"):
            yield from (f"### `options` of network `{kind}`", table(network.Settings))
    yield from ("## `[goals.X]`", table(schema.GoalSettings))
    yield from ("### `usage` as a curve", table(CurveSettings))
    yield from ("### `usage` as a trace", table(TraceSettings))
    yield from ("### Each of `shocks`", table(Shock))


def reference() -> str:
    return "\n\n".join(sections()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
