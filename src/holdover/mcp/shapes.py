"""Records as pydantic models, from which the tools' and the API's JSON schemas are made.

An answer always holds every field, so here even those with a default are required.
"""

import operator
import types
import typing
from functools import cache, reduce
from typing import Any

from pydantic import create_model

from holdover.model import Record


def shape(kind: Any, item: Any = None) -> Any:
    """A type with a model in place of each record. `item` is what a generic record's variable stands for."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, typing.TypeVar):
        return shape(item)
    if origin in (typing.Union, types.UnionType):
        return reduce(operator.or_, (shape(each, item) for each in inner))
    if origin is typing.Annotated:
        return typing.Annotated[shape(inner[0], item), *inner[1:]]
    if origin is list:
        return types.GenericAlias(list, shape(inner[0], item))
    return _model(origin or kind, *inner) if Record in getattr(origin or kind, "__mro__", ()) else kind


@cache
def _model(record: Any, item: Any = None) -> Any:
    kinds = typing.get_type_hints(record, include_extras=True)
    fields: dict[str, Any] = {name: (shape(kind, item), ...) for name, kind in kinds.items()}
    # A dataclass without a docstring gets its signature as one.
    described = None if record.__doc__.startswith(f"{record.__name__}(") else record.__doc__
    return create_model((item.__name__ if item else "") + record.__name__, __doc__=described, **fields)
