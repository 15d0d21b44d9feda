"""The OpenAPI description, made from the routes and from the records that they return."""

import builtins
import inspect
import sys
import types
import typing
from collections.abc import Iterable
from typing import Any

from holdover import __version__
from holdover.handoff.records import Flag
from holdover.keep.records import Memory, MemorySource
from holdover.record import Record
from holdover.server.table import Function, Route

Json = dict[str, Any]

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_ERROR = {"type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}}


def describe(routes: Iterable[tuple[Route, Function]], open_paths: Iterable[str]) -> Json:
    records: Json = {"Error": _ERROR}
    alive = {"summary": "Whether the server is running.", "security": []}
    paths: Json = {
        path: {"get": alive | {"responses": {"200": _content("It is.", {})}}} for path in open_paths
    }
    for route, function in routes:
        path = route.path.replace(":path}", "}")
        paths.setdefault(path, {})[route.method.lower()] = _operation(route, path, function, records)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Holdover", "version": __version__},
        "security": [{"secret": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"secret": {"type": "http", "scheme": "bearer"}},
            "schemas": records,
        },
    }


def _operation(route: Route, path: str, function: Function, records: Json) -> Json:
    schema = function.model.model_json_schema()
    fields, needed = schema["properties"], schema.get("required", [])
    places = {name: "path" if f"{{{name}}}" in path else "query" for name in fields}
    parameters = [
        {"name": name, "in": place, "required": name in needed, "schema": _never_null(fields.pop(name))}
        for name, place in places.items()
        if place == "path" or not route.takes_body
    ]
    result = _schema(function.signature.return_annotation, records)
    refused = _content("Refused; `error` names the cause.", {"$ref": "#/components/schemas/Error"})
    summary, _, more = function.description.partition("\n\n")
    operation: Json = {
        "tags": [path.split("/")[1]],
        "summary": summary,
        "description": more,
        "parameters": parameters,
        "responses": {str(route.status): _content("Done.", result), "4XX": refused, "503": refused},
    }
    if function.lenient:
        operation["responses"].setdefault("200", _content("Nothing was stored; the fields say why.", result))
    if fields:
        schema["required"] = [name for name in needed if name in fields]
        operation["requestBody"] = _content("", schema) | {"required": bool(schema["required"])}
    return operation


def _content(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _never_null(schema: Json) -> Json:
    """A query has no null: the argument is left out."""
    first: Json = schema.get("anyOf", [schema])[0]
    return first


def _schema(kind: Any, records: Json, item: Any = None) -> Json:
    """`item` is what the type variable of a generic record stands for."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, typing.TypeVar):
        return _schema(item, records)
    if kind in _TYPES:
        return {"type": _TYPES[kind]}
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [_schema(each, records, item) for each in inner]}
    if origin is typing.Literal:
        return {"enum": list(inner)}
    if origin is list:
        return {"type": "array", "items": _schema(inner[0], records, item)}
    if isinstance(origin, type) and issubclass(origin, Record):
        return _object(origin, records, inner[0])
    if isinstance(kind, type) and issubclass(kind, Record) and kind is not Record:
        records[kind.__name__] = _object(kind, records, None)
        return {"$ref": f"#/components/schemas/{kind.__name__}"}
    return {"type": "object"}


def _object(record: type[Record], records: Json, item: Any) -> Json:
    names = _Names(vars(sys.modules[record.__module__]))
    fields = inspect.get_annotations(record, locals=names, eval_str=True)
    properties = {name: _schema(kind, records, item) for name, kind in fields.items()}
    return {
        "type": "object",
        "description": record.__doc__ or "",
        "properties": properties,
        "required": list(fields),
    }


class _Names(dict[str, Any]):
    """What a record's annotations name. For a quick start-up, its module imports some only for mypy."""

    def __missing__(self, name: str) -> Any:
        known = {"Literal": typing.Literal} | {kind.__name__: kind for kind in (Flag, Memory, MemorySource)}
        # The rest are names for a choice of words, such as `Status`.
        return known.get(name) or getattr(builtins, name, str)
