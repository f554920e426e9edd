"""Lays one set of settings over another, for `extends` and for `--set`."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from os import PathLike, fspath
from typing import Any

import numpy as np
from pydantic import BaseModel

from learnsim.errors import InputError, nearest
from learnsim.policies.settings import POLICIES
from learnsim.scenario.faults import Key, dotted
from learnsim.world.tables.settings import TraceSettings
from learnsim.world.usage import CurveSettings

Document = dict[str, Any]

MOST_DEPTH = 16
PART = r"""\s*(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^."'=]+?)\s*"""
KEY = re.compile(rf"(?>{PART}(?=[.=]|$))(?:\.(?>{PART}(?=[.=]|$)))*")
ALTERNATIVES = {
    "speed": ["retraining_takes"],
    "retraining_takes": ["speed"],
    "model": ["network", "hidden", "max_neurons"],
    "network": ["model"],
    "jump_every": ["jump_at"],
    "jump_at": ["jump_every"],
    "mean": list(TraceSettings.model_fields),
    "file": list(CurveSettings.model_fields),
}
"""Setting a key drops the inherited keys that say the same thing another way."""


def plain(value: Any, depth: int = 0) -> Any:
    """A copy in the types that TOML has, and None."""
    if depth > MOST_DEPTH:
        raise InputError("the values are nested too deeply")
    if isinstance(value, str | bool | None) or type(value) in (int, float):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_none=True)
    return fspath(value) if isinstance(value, PathLike) else value


def parse_override(text: str) -> tuple[str, Any]:
    """The key and value of `KEY=VALUE`, where VALUE is TOML or a bare word."""
    key = KEY.match(text)
    if not key or not text[key.end() :].startswith("="):
        raise InputError(f"{text!r}: expected KEY=VALUE, such as entity.speed=1e5.")
    return key[0].strip(), parse_value(text[key.end() + 1 :])


def parse_value(text: str) -> Any:
    """A TOML value, or else the text itself."""
    text = text.strip()
    try:
        return plain(tomllib.loads(f"value = {text}")["value"])
    except (ValueError, RecursionError):
        if text.startswith(("[", "{", '"', "'")):
            raise InputError(
                f'{text[:200]!r} is not a TOML value. Text in a list needs quotes: ["a"].'
            ) from None
        return text


def combined(*layers: Mapping[str, Any], kind: str | None = None, among: Collection[str] = ()) -> Document:
    """The overrides of one run, from layers of them: `--set`, then a case, varied values or live controls.

    Every command applies its settings through this, so `run` with the result repeats any of their runs.
    A key replaces the same key of an earlier layer, and those that say the same thing another way.

    `among` are the kinds of policy that share these layers. A `policy.` key is left out if the run's policy
    lacks it and one of those has it. `kind` is the scenario's own, for when no layer names one.

    Examples:
        >>> sets = {"policy.rest": 2, "policy.epochs": 5}
        >>> combined(sets, {"policy.kind": "periodic"}, among=["importance"])
        {'policy.epochs': 5, 'policy.kind': 'periodic'}
    """
    flat = [dict(_dotted_out(layer)) for layer in layers]
    kind = next((own["policy.kind"] for own in reversed(flat) if own.get("policy.kind")), kind)
    foreign = set[str]().union(*map(policy_keys, among)) - policy_keys(kind) if kind and among else ()
    result: Document = {}
    for layer in flat:
        for key, value in layer.items():
            table, _, name = key.rpartition(".")
            rivals = ALTERNATIVES.get(name, ()) if value is not None else ()
            for old in (key, *(f"{table}.{own}" for own in rivals if _are_rivals(name, _parts(table)))):
                result.pop(old, None)
        # What is written beside the kind itself is meant for that kind, and a stray key there is a fault.
        shared = layer.get("policy.kind") != kind
        result |= {key: own for key, own in layer.items() if not (shared and _parts(key)[:2] in foreign)}
    return result


def _dotted_out(overrides: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in plain(overrides).items():
        if isinstance(value, dict) and value:
            yield from _dotted_out({f"{key}.{dotted((name,))}": own for name, own in value.items()})
        else:
            yield key, value


def policy_keys(kind: Any) -> set[Key]:
    """Of a kind of policy; none if there is no such kind."""
    known = next((name for name in (str(kind), str(kind).lower()) if name in POLICIES), None)
    return {("policy", name) for name in POLICIES[known].Settings.model_fields} if known else set()


def _are_rivals(name: str, table: Key) -> bool:
    """Whether the `ALTERNATIVES` of a name hold in this table."""
    if name in ("mean", "file"):
        return table[2:] == ("usage",)
    if name in ("model", "network"):
        return (table[:1], len(table)) == (("processes",), 2)
    return table == ("entity",) or (table[:1], len(table)) == (("sources",), 2)


def merged(base: Mapping[str, Any], top: Mapping[str, Any], key: Key = ()) -> Document:
    """Tables merge, None removes a key, and a policy of another kind starts afresh. Neither is changed."""
    kinds = {str(kind).lower() for kind in (base.get("kind", "importance"), top.get("kind")) if kind}
    result = {} if key == ("policy",) and len(kinds) > 1 else dict(base)
    for name in top.keys() & ALTERNATIVES.keys():
        if top[name] is not None and _are_rivals(name, key):
            for rival in ALTERNATIVES[name]:
                result.pop(rival, None)
    for name, value in top.items():
        if value is None:
            result.pop(name, None)
        elif isinstance(value, dict):
            below = result.get(name)
            result[name] = merged(below if isinstance(below, dict) else {}, value, (*key, name))
        else:
            result[name] = value
    return result


def as_layer(overrides: Mapping[str, Any], base: Document) -> Document:
    """Dotted keys as nested tables. `*` stands for every name in `base`, and a number for a list's item."""
    layer: Document = {}
    for text, value in overrides.items():
        if not isinstance(text, str) or not KEY.fullmatch(text) or text.count(".") > MOST_DEPTH:
            raise InputError(f"{text!r}: expected a dotted key, such as entity.speed.")
        keys = list(_matches(_parts(text), base, layer, ()))
        if not keys:
            raise InputError(f"{text}: the * matches nothing in the scenario.")
        for key in keys:
            _put(layer, base, key, plain(value))
    _refuse_strays(layer, base)
    return layer


def _parts(key: str) -> tuple[str, ...]:
    parts = map(str.strip, re.findall(rf"({PART})(?:\.|$)", key))
    return tuple(str(parse_value(part)) if part.startswith(('"', "'")) else part for part in parts)


def _matches(parts: tuple[str, ...], base: Any, layer: Any, key: Key) -> Iterator[Key]:
    if not parts:
        yield key
        return
    names: list[Any] = [parts[0]]
    if isinstance(items := base if layer is None else layer, list):
        names = [place for place in range(len(items)) if parts[0] in ("*", str(place))]
        if not names and parts[0] != "*":
            raise InputError(f"{dotted(key)}: this list has no item {parts[0]!r}. The first is 0.")
    elif parts[0] == "*":
        names = list({name: None for table in (base, layer) if isinstance(table, dict) for name in table})
    for name in names:
        yield from _matches(parts[1:], _item(base, name), _item(layer, name), (*key, name))


def _item(container: Any, name: Any) -> Any:
    if isinstance(container, list):
        return container[name] if isinstance(name, int) and name < len(container) else None
    return container.get(name) if isinstance(container, dict) else None


def _put(layer: Any, base: Any, key: Key, value: Any) -> None:
    name, *rest = key
    own = _item(layer, name)
    if not rest:
        if isinstance(value, dict) and isinstance(own, dict):
            for inner, item in value.items():
                _put(own, _item(base, name), (inner,), item)
        else:
            layer[name] = value
        return
    # A list is replaced whole, so a change to one item starts from a copy of all.
    if isinstance(rest[0], int):
        layer[name] = own if isinstance(own, list) else plain(_item(base, name))
    elif not isinstance(own, dict):
        layer[name] = {}
    _put(layer[name], _item(base, name), tuple(rest), value)


def named_tables(document: Document, section: str) -> Document:
    """The parts of a section such as `[sources]`; none if the section is malformed."""
    return own if isinstance(own := document.get(section), dict) else {}


def _refuse_strays(layer: Document, base: Document) -> None:
    """A misspelt name would make a new source, which nothing reads, and so would change nothing."""
    read = {
        str(_item(own, "source")) for by in (layer, base) for own in named_tables(by, "processes").values()
    }
    for section, needed in (("sources", None), ("processes", "source"), ("goals", "processes")):
        new, known = named_tables(layer, section), named_tables(base, section)
        for name in new:
            meant = _item(new[name], needed) is not None if needed else name in read
            if known and name not in known and not meant:
                fault = f"there is no such {'table' if needed else 'source'}"
                raise InputError(f"{dotted((section, name))}: {fault}. {nearest(name, known)}")
