"""Gathers all the faults of a scenario, and words each for the person who wrote it."""

import json
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import reduce
from operator import getitem
from typing import Any, TypeVar, cast, get_args

from pydantic import BaseModel, ValidationError

from learnsim.errors import InputError, nearest

M = TypeVar("M", bound=BaseModel)
Key = tuple[str | int, ...]
Layer = tuple[str, Mapping[str, Any]]
"""Where some settings came from, and those settings."""

MOST_FAULTS = 100
EXPECTED = {
    "dict_type": "a table",
    "model_type": "a table",
    "tuple_type": "a list",
    "int_from_float": "a whole number",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number",
    "float_type": "a number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "string_type": "text in quotes",
}


def dotted(key: Key) -> str:
    """A key as TOML and `--set` spell it."""
    parts = (str(part)[:200] for part in key)
    return ".".join(p if re.fullmatch(r"[\w*-]+", p) else json.dumps(p, ensure_ascii=False) for p in parts)


class Faults:
    def __init__(self, label: str, layers: Sequence[Layer], homes: Mapping[str, Key] | None = None) -> None:
        """`homes` has the right table for keys that are apt to be put in another."""
        self._label, self._layers, self._homes = label, layers, homes or {}
        self._lines: dict[str, None] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, key: Key, text: str) -> None:
        if len(self._lines) == MOST_FAULTS:
            raise InputError("\n".join([*self._lines, "There are more faults; mend these first."]))
        place = ": ".join(filter(None, [self._file_of(key), dotted(key)]))
        self._lines[f"{place}: {text if text[-1] in '.?…' else text + '.'}"] = None

    def unknown(self, key: Key, what: str, name: str, valid: Iterable[str]) -> None:
        # The search is slow among very many names, so there only the first faults get it.
        names = list(valid)
        hint = nearest(name[:200], names) if len(names) * len(self) < 100_000 else ""
        self.add(key, f"there is no {what} {reprlib.repr(name)}. {hint}".strip())

    @contextmanager
    def catching(self, key: Key) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            for line in filter(None, str(error).splitlines()):
                self.add(key, line)

    def stop(self) -> None:
        """Raise the faults so far, if there are any."""
        if self._lines:
            raise InputError("\n".join(self._lines))

    def validate(self, model: type[M], raw: Any, key: Key, others: Iterable[str] = ()) -> M | None:
        """The settings, or None if they are faulty. `others` are keys that were valid here too."""
        try:
            settings = model.model_validate(raw)
        except ValidationError as error:
            if (
                error.error_count() <= MOST_FAULTS
                and (lowered := _with_keywords_lowered(raw, error)) is not raw
            ):
                return self.validate(model, lowered, key, others)
            self._explain(error, model, raw, key, others)
            return None
        for where in (mistaken := list(_truths_for_numbers(raw, settings, key))):
            self.add(where, "expected a number, not true or false")
        return None if mistaken else settings

    def _explain(
        self, error: ValidationError, model: type[BaseModel], raw: Any, key: Key, others: Iterable[str]
    ) -> None:
        expected: dict[tuple[Key, str], list[str]] = {}
        for fault in error.errors(include_url=False)[: 4 * MOST_FAULTS]:
            kind, where = fault["type"], _written(raw, fault["loc"])
            if kind == "missing":
                self.add((*key, *where, fault["loc"][-1]), "this key is needed")
            elif kind == "extra_forbidden" and (home := self._homes.get(str(where[-1]))) is not None:
                place = (
                    f"[{dotted(home)}], as {dotted((*home, where[-1]))}" if home else "the top of the file"
                )
                self.add(key + where, f"unknown key here. Its place is {place}")
            elif kind == "extra_forbidden":
                valid = [*_keys_at(model, where[:-1]), *others]
                self.add(key + where, f"unknown key. {nearest(str(where[-1])[:200], valid)}")
            elif kind == "value_error":
                self.add(key + where, fault["msg"].removeprefix("Value error, "))
            elif kind in ("too_short", "too_long"):
                bound, size = next(
                    item for item in fault["ctx"].items() if item[0].startswith(("min", "max"))
                )
                # Pydantic leaves faulty items out of its count.
                if kind == "too_long" or len(fault["input"]) < size:
                    self.add(
                        key + where, f"expected a list of at {'least' if 'min' in bound else 'most'} {size}"
                    )
            else:
                wanted = EXPECTED.get(kind, re.sub(r"^\w+ should (be|have) ", "", fault["msg"]))
                # Each branch of a union complains of the same value.
                expected.setdefault((where, reprlib.repr(fault["input"])), []).append(_short_numbers(wanted))
        for (where, given), choices in expected.items():
            self.add(key + where, f"expected {' or '.join(dict.fromkeys(choices))}, not {given}")

    def _file_of(self, key: Key) -> str:
        """The layer that last sets a value or first opens a table; else the scenario's own file."""
        giving = [(name, layer) for name, layer in self._layers if key and _written(layer, key) == key]
        if not giving:
            return self._label
        return giving[-1 if isinstance(reduce(getitem, key, cast(Any, giving[0][1])), dict) else 0][0]


def _with_keywords_lowered(raw: Any, error: ValidationError) -> Any:
    """A copy in which "XOR" reads "xor", where a fault lists that as a choice."""
    for fault in error.errors():
        word, choices = fault["input"], fault["msg"]
        if not isinstance(word, str) or word == word.lower():
            continue
        if re.search(f"['\"]{re.escape(word.lower())}['\"]", choices):
            raw = _replaced(raw, _written(raw, fault["loc"]), word.lower())
    return raw


def _replaced(raw: Any, key: Key, value: Any) -> Any:
    if not key:
        return value
    changed = copy(raw)
    changed[key[0]] = _replaced(raw[key[0]], key[1:], value)
    return changed


def _short_numbers(text: str) -> str:
    return re.sub(r"\d{7,}|0\.0{5,}\d+", lambda number: f"{float(number[0]):g}", text)


def _written(raw: Any, location: Key) -> Key:
    """The parts of a location that stand in the document. Pydantic adds the names of a union's branches."""
    found: list[str | int] = []
    for part in location:
        listed = isinstance(raw, list | tuple) and isinstance(part, int) and part < len(raw)
        if listed or (isinstance(raw, Mapping) and part in raw):
            raw = raw[part]
            found.append(part)
    return tuple(found)


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)


def _keys_at(model: type[BaseModel], location: Key) -> list[str]:
    models = [model]
    for part in location:
        if fields := [own.model_fields[part] for own in models if part in own.model_fields]:
            models = [inner for field in fields for inner in _models(field.annotation)]
    return [name for own in models for name in own.model_fields]


def _truths_for_numbers(raw: Any, value: Any, key: Key) -> Iterator[Key]:
    """Where pydantic took true or false for 1 or 0."""
    if isinstance(raw, bool):
        if type(value) in (int, float):
            yield key
    elif isinstance(raw, dict) and isinstance(value, dict | BaseModel):
        values = value if isinstance(value, dict) else vars(value)
        for name, item in raw.items():
            yield from _truths_for_numbers(item, values.get(name), (*key, name))
    elif isinstance(raw, list) and isinstance(value, list | tuple):
        for place, (item, own) in enumerate(zip(raw, value, strict=False)):
            yield from _truths_for_numbers(item, own, (*key, place))
