"""Dataclasses that are quick to define.

`dataclass` compiles an `__eq__` and a `__repr__` for each class, and a hook loads some sixty classes.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(field_specifiers=(field,))
def light_dataclass(cls: type[T]) -> type[T]:
    """Like a bare `@dataclass`, but all such classes share those two methods."""
    for name, method in (("__eq__", _equals), ("__repr__", _shown), ("__hash__", None)):
        setattr(cls, name, method)
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work one out from the signature
    return dataclass(cls, eq=False, repr=False)


def _equals(self: Any, other: Any) -> Any:
    if type(other) is not type(self):
        return NotImplemented
    return all(getattr(self, each.name) == getattr(other, each.name) for each in fields(self) if each.compare)


def _shown(self: Any) -> str:
    values = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(values)})"
