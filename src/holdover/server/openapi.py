"""The OpenAPI description, made from the routes and from the records that they return."""

from collections.abc import Iterable
from types import GenericAlias
from typing import Any

from pydantic import TypeAdapter

from holdover.compat.values import Json
from holdover.mcp.shapes import shape
from holdover.server.table import Function, Route
from holdover.version import __version__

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


def _schema(kind: Any, records: Json) -> Json:
    """Its records go into `records`. As the item of a list, even the outermost does."""
    listed = TypeAdapter(shape(GenericAlias(list, kind))).json_schema(
        ref_template="#/components/schemas/{model}"
    )
    records.update(listed.get("$defs", {}))
    schema: Json = listed["items"]
    return schema
