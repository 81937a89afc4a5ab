"""The OpenAPI document, made from the routes' own models and the registry."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from bots.api.actions import RUN_ACTION
from bots.api.documents import ROOT, ErrorDocument
from bots.api.failures import CODES
from bots.api.missions import EVENTS
from bots.api.route import JSON, Route
from bots.api.service import Service

Schema = dict[str, Any]

_ABOUT = "Every call is made as the token's person, with their access. Another person's id is “not found”."
_EVENT = {
    "type": "object",
    "properties": {"event": {"enum": ["progress", "answer", "error"]}, "data": {"type": "string"}},
    "required": ["event", "data"],
}
_BYTES = {"type": "string", "format": "binary"}


def openapi(routes: Sequence[Route[Any]], service: Service) -> Schema:
    taken = [*(route.inputs for route in routes), *(action.arguments for action in service.registry)]
    given = [ErrorDocument, *(each for route in routes for each in route.gives if not isinstance(each, str))]
    modes: dict[Any, JsonSchemaMode] = dict.fromkeys([*taken, *given], "validation")
    references, whole = models_json_schema(list(modes.items()), ref_template="#/components/schemas/{model}")
    named: dict[Any, Schema] = {model: reference for (model, _), reference in references.items()}

    paths: dict[str, Schema] = {}
    for route in routes:
        inputs = whole["$defs"][named[route.inputs]["$ref"].rpartition("/")[2]]
        operation = _operation(route, inputs, named)
        if route.path != RUN_ACTION:
            paths.setdefault(ROOT + route.path, {})[route.method.lower()] = operation
            continue
        for action in service.registry:
            about = service.describe(action)
            paths[ROOT + route.path.format(action=action.name)] = {
                "post": operation
                | {
                    "operationId": f"action_{action.name}",
                    "tags": [f"actions: {about.topic.lower()}"],
                    "summary": about.about or action.name.replace("_", " ").capitalize(),
                    "description": f"Takes the {about.role} role, and a token that may {about.rights}.",
                    "parameters": [each for each in operation["parameters"] if each["in"] == "query"],
                    "requestBody": {"content": {JSON: {"schema": named[action.arguments]}}},
                }
            }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Sayso", "version": version("sayso"), "description": _ABOUT},
        "paths": paths,
        "security": [{"token": []}],
        "components": {"schemas": whole["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(route: Route[Any], inputs: Schema, named: dict[type[BaseModel], Schema]) -> Schema:
    fields, required = inputs.get("properties", {}), inputs.get("required", [])
    places = {name: "path" if f"{{{name}}}" in route.path else "query" for name in fields}
    in_body = [name for name in fields if route.body == "inputs" and places[name] != "path"]
    content = dict(
        (each, {"schema": _BYTES}) if isinstance(each, str) else (JSON, {"schema": named[each]}) for each in route.gives
    )
    codes = ", ".join(f"{status} {code}" for status, code in CODES.items())
    operation: Schema = {
        "operationId": "_".join([route.method.lower(), *route.path.translate({123: None, 125: None}).split("/")[1:]]),
        "tags": [route.path.split("/")[1]],
        "summary": route.summary,
        "parameters": [
            {"name": name, "in": places[name], "required": name in required, "schema": _unless_null(schema)}
            for name, schema in fields.items()
            if name not in in_body
        ],
        "responses": {
            "2XX": {"description": "Done", "content": content},
            "default": {"description": f"An error: {codes}", "content": {JSON: {"schema": named[ErrorDocument]}}},
        },
    }
    if EVENTS in content:
        content[EVENTS] = {"schema": _EVENT}
        operation["description"] = f"As {EVENTS}, it sends `progress` events and then one `answer` or `error`."
    if route.body == "inputs":
        body = {"properties": {n: fields[n] for n in in_body}, "required": [n for n in required if n in in_body]}
        operation["requestBody"] = {"required": True, "content": {JSON: {"schema": inputs | body}}}
    elif route.body == "bytes":
        operation["requestBody"] = {"required": True, "content": {"application/octet-stream": {"schema": _BYTES}}}
    return operation if route.needs_token else operation | {"security": [{}, {"token": []}]}


def _unless_null(schema: Schema) -> Schema:
    """A query has no null: the parameter is left out."""
    if "anyOf" not in schema:
        return schema
    first: Schema = schema["anyOf"][0]
    return first | {key: value for key, value in schema.items() if key == "description"}
