"""A small stand-in for dataclasses, whose import alone costs more than a Python start-up."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform():
        return lambda cls: cls


@dataclass_transform()
class Record:
    """Subclasses declare typed fields. An empty list or dict as a default is made anew for each record."""

    _fields: ClassVar[tuple[str, ...]] = ()
    _required: ClassVar[frozenset[str]] = frozenset()
    _fresh: ClassVar[tuple[tuple[str, type], ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._fields = (*cls._fields, *cls.__annotations__)
        cls._required = frozenset(name for name in cls._fields if not hasattr(cls, name))
        kinds = ((name, type(getattr(cls, name, None))) for name in cls._fields)
        cls._fresh = tuple((name, kind) for name, kind in kinds if kind in (list, dict))

    def __init__(self, *values: Any, **named: Any) -> None:
        if not named and len(values) == len(self._fields):  # as from a row of the store
            self.__dict__ = dict(zip(self._fields, values, strict=True))
            return
        given = dict(zip(self._fields, values, strict=False), **named)
        if len(given) != len(values) + len(named) or not self._required <= given.keys() <= set(self._fields):
            raise TypeError(f"{type(self).__name__} takes the fields {', '.join(self._fields)}")
        for name, kind in self._fresh:
            if name not in given:
                given[name] = kind()
        self.__dict__ = given

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON values."""
        return {name: plain(getattr(self, name)) for name in self._fields}

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return type(self)(**{**self.__dict__, **changes})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(getattr(self, n) == getattr(other, n) for n in self._fields)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({fields})"


def plain(value: Any) -> Any:
    """`value` with every record in it turned into a dict."""
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value
