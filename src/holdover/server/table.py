"""A route is a function. Its signature checks the request and is its OpenAPI description, too."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from starlette.requests import Request

from holdover.api import Holdover
from holdover.errors import UsageError
from holdover.model import Record

MAX_DEPTH = 200
MAX_NUMBER = 2**31

Handler = Callable[..., Any]


class Function:
    """A handler, whose first parameter is a `Holdover`. If `lenient`, unknown arguments are ignored."""

    def __init__(self, handler: Handler, *, lenient: bool) -> None:
        self.handler = handler
        self.lenient = lenient
        self.description = inspect.getdoc(handler) or ""
        self.signature = inspect.signature(handler)

    @cached_property
    def model(self) -> type[BaseModel]:
        _, *parameters = self.signature.parameters.values()
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default)
            for each in parameters
        }
        config = ConfigDict(extra="ignore" if self.lenient else "forbid", allow_inf_nan=False)
        return create_model(self.handler.__name__, __config__=config, **fields)

    def checked(self, given: dict[str, Any]) -> dict[str, Any]:
        if self.lenient:
            given = {name: value for name, value in given.items() if value is not None}
        try:
            arguments = dict(self.model.model_validate(given))
        except ValidationError as error:
            problems = {
                str(e["loc"][0])[:60] if e["loc"] else "the body": e["msg"] for e in error.errors()[:5]
            }
            said = "; ".join(f"{name}: {why.lower()}" for name, why in problems.items())
            raise UsageError(said.replace("value error, ", "")) from None
        for name, value in arguments.items():
            if isinstance(value, int) and abs(value) >= MAX_NUMBER:
                raise UsageError(f"{name}: the number is too large")
            if name in ("cwd", "project") and value and "\0" in value:
                raise UsageError(f"{name}: holds a null character")
        return arguments

    def __call__(self, holdover: Holdover, arguments: dict[str, Any]) -> Any:
        return self.handler(holdover, **arguments)


@dataclass
class Route(Record):
    """A `fresh` route catches up with the agents' files first.

    One that `writes` waits its turn among the others: `together` with them if it only adds rows.
    """

    method: str
    path: str
    handler: Handler
    writes: Literal["alone", "together"] | None = None
    fresh: bool = False
    status: int = 200
    has_body: bool | None = None  # by default, unless the method is GET or DELETE

    @property
    def takes_body(self) -> bool:
        return self.method not in ("GET", "DELETE") if self.has_body is None else self.has_body


async def given(request: Request, route: Route) -> dict[str, Any]:
    """The request's arguments, from its path and either its body or its query."""
    found = _parsed(await request.body()) if route.takes_body else dict(request.query_params)
    return found | request.path_params


def _parsed(body: bytes) -> dict[str, Any]:
    try:
        value = _sound(json.loads(body.decode("utf-8-sig") or "{}"), MAX_DEPTH)
    except RecursionError:
        raise UsageError(f"the body is nested more than {MAX_DEPTH} levels deep") from None
    except ValueError as error:
        raise UsageError(f"the body is not JSON in UTF-8: {error}") from None
    if not isinstance(value, dict):
        raise UsageError("the body must be a JSON object")
    return value


def _sound(value: Any, depth: int) -> Any:
    """`value` without halves of characters, which a client leaves when it cuts a text short."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if not isinstance(value, list | dict):
        return value
    if not depth:
        raise RecursionError
    if isinstance(value, list):
        return [_sound(item, depth - 1) for item in value]
    return {_sound(name, depth): _sound(item, depth - 1) for name, item in value.items()}
