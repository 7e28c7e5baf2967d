"""Calls a method on a new instance that holds a conversation's state."""

from __future__ import annotations

import math
from collections.abc import Callable
from json import dumps, loads

from python_json import DEEPEST, LARGEST_EXACT_INTEGER


def with_instance(
    owner: type, state: dict[str, object], call: Callable[[object], object]
) -> dict[str, object]:
    instance = owner()
    fields = vars(instance)
    shared = {key: value for base in reversed(owner.__mro__) for key, value in vars(base).items()}
    # A class's own lists, like a module's, would be shared by every conversation.
    for key, value in shared.items():
        if isinstance(value, (list, dict, set)) and not key.startswith("__"):
            fields.setdefault(key, value.copy())
    resources = {key for key, value in fields.items() if is_resource(value)}
    fields.update(loads(dumps({key: value for key, value in fields.items() if is_json(value)})))
    fields.update(state)

    result = call(instance)

    kept = {key: value for key, value in vars(instance).items() if key not in resources}
    for key, value in kept.items():
        if not is_json(value):
            raise TypeError(
                f'the field "{key}" is not JSON, so it can\'t be kept. '
                "Use lists, text, numbers and dicts whose keys are text"
            )
    return {"value": result, "state": kept}


def is_resource(value: object) -> bool:
    """A client or a constant, which `__init__` makes anew. A collection is meant to last."""
    return not is_json(value) and not isinstance(value, (list, dict, set))


def is_json(value: object, depth: int = 0) -> bool:
    if depth > DEEPEST:
        return False
    if type(value) is list:
        return all(is_json(item, depth + 1) for item in value)
    if type(value) is dict:
        return all(type(key) is str and is_json(value[key], depth + 1) for key in value)
    if type(value) is float:
        return math.isfinite(value)
    if type(value) is int:
        return abs(value) <= LARGEST_EXACT_INTEGER
    return value is None or type(value) in (str, bool)
