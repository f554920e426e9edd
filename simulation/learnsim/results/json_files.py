"""The JSON files of run and sweep folders: written whole, and checked when they are read."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from learnsim.errors import InputError
from learnsim.results.folder import whole_file

Shape = Mapping[str, Any]
"""For each key that must be there: a type, a shape, or a list of one of those for a list of such."""


def write_json(file: Path, content: Any) -> None:
    with whole_file(file) as partial:
        partial.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def read_json(file: Path, shape: Shape, format: int | None = None) -> dict[str, Any]:
    """With `format`, the file must be of no later one, which is told before any fault of its shape."""
    try:
        content: dict[str, Any] = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is damaged: it is not JSON ({error}).") from None
    if format and isinstance(content, dict) and content.get("format", format) not in range(1, format + 1):
        raise InputError(
            f"{file.parent} has format {content['format']!r}, and this learnsim reads format {format}. "
            "A newer version may read it."
        )
    if unsound := dict.fromkeys(_unsound(content, {"format": int, **shape} if format else shape, ())):
        raise InputError(f"{file} is damaged: it has no sound {', '.join(unsound)}.")
    return content


def _unsound(value: Any, wanted: Any, key: tuple[str, ...]) -> Iterator[str]:
    kind: Any = type(wanted) if isinstance(wanted, dict | list) else wanted
    if not isinstance(value, kind):
        yield ".".join(key) or "content"
    elif isinstance(wanted, dict):
        for name, own in wanted.items():
            yield from _unsound(value.get(name, ...), own, (*key, name))
    elif isinstance(wanted, list):
        for item in value:
            yield from _unsound(item, wanted[0], key)
