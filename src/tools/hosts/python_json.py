"""Turns what a Python tool returned into JSON."""

from __future__ import annotations

import base64
import math
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum

LARGEST_EXACT_INTEGER = 2**53 - 1
DEEPEST = 200


def to_json(value: object, depth: int = 0) -> object:
    if depth > DEEPEST:
        raise ValueError("the result contains itself or is nested too deeply, so it is not JSON")
    if isinstance(value, Enum):
        return to_json(value.value, depth + 1)
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return value if abs(value) <= LARGEST_EXACT_INTEGER else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Decimal):
        if not value.is_finite():
            return None
        return float(value) if Decimal(repr(float(value))) == value else str(value)
    if isinstance(value, (date, time)):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, (bytes, bytearray)):
        return bytes_to_text(bytes(value))
    if isinstance(value, Mapping):
        return {str(to_json(key, depth + 1)): to_json(value[key], depth + 1) for key in value}
    if isinstance(value, (set, frozenset)):
        return [to_json(item, depth + 1) for item in in_order(value)]
    if isinstance(value, (list, tuple)):
        return [to_json(item, depth + 1) for item in value]
    return to_json(simplify(value), depth + 1)


def simplify(value: object) -> object:
    """Knows other libraries' objects by their methods, so as not to import them."""
    if isinstance(value, type):
        return str(value)
    if hasattr(value, "__dataclass_fields__"):
        import dataclasses  # Slow to import, but by now the tool has done so.

        if dataclasses.is_dataclass(value):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    for method in ("model_dump", "to_dict", "tolist"):  # pydantic, pandas, numpy
        if callable(getattr(value, method, None)):
            return getattr(value, method)()
    if hasattr(value, "keys") and hasattr(value, "__getitem__"):  # sqlite3.Row
        return {key: value[key] for key in value.keys()}
    if isinstance(value, Iterable):
        return list(value)
    if type(value).__str__ is object.__str__ and hasattr(value, "__dict__"):
        return {key: part for key, part in vars(value).items() if not key.startswith("_")}
    return str(value)


def in_order(items: Iterable[object]) -> list[object]:
    """A set's own order differs from one process to the next."""
    return sorted(
        items, key=lambda item: (item if isinstance(item, (int, float)) else math.inf, str(item))
    )


def bytes_to_text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return base64.b64encode(data).decode()
