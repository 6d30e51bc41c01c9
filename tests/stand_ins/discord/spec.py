"""Checks requests against Discord's OpenAPI description, where a copy lies beside the repository."""

import functools
import json
import re
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

SPEC_PATH = Path(__file__).resolve().parents[3].parent / "shared" / "data" / "discord" / "openapi.json"
# discord.py writes booleans in a query as 1 and 0, which Discord documents as allowed.
BOOLEANS = {"true": True, "false": False, "True": True, "False": False, "1": True, "0": False}


@functools.cache
def load():
    """Return the spec, or None where there is no copy."""
    return Spec(json.loads(SPEC_PATH.read_text(encoding="utf-8"))) if SPEC_PATH.is_file() else None


class Spec:
    def __init__(self, document):
        # discord.py sends some ids as JSON integers (attachments, references), and Discord takes them.
        document["components"]["schemas"]["SnowflakeType"]["type"] = ["string", "integer"]
        # discord.py offers media channels (16) wherever it offers forums. The docs list them, the spec not.
        document["components"]["schemas"]["ChannelTypes"]["oneOf"].append({"const": 16})
        self._validator = Draft202012Validator({"components": document["components"]})
        # Literal segments win over parameters: /users/@me before /users/{user_id}.
        self._paths = [
            (re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template)), item)
            for template, item in sorted(document["paths"].items(), key=lambda pair: pair[0].count("{"))
        ]

    def problems(self, request):
        """Yield a sentence for each way in which the request departs from the spec."""
        for pattern, item in self._paths:
            if (match := pattern.fullmatch(request.path)) and (operation := item.get(request.method.lower())):
                parameters = item.get("parameters", []) + operation.get("parameters", [])
                yield from self._parameters(parameters, "path", match.groupdict())
                yield from self._parameters(parameters, "query", request.query)
                yield from self._body(operation.get("requestBody"), request)
                return
        yield "the spec has no such route"

    def _parameters(self, parameters, place, values):
        known = {parameter["name"]: parameter for parameter in parameters if parameter["in"] == place}
        for name, parameter in known.items():
            if parameter.get("required") and name not in values:
                yield f"{place} parameter {name} is missing"
        for name, text in values.items():
            if name in known:
                schema = known[name]["schema"]
                yield from self._check(f"{place} parameter {name}", schema, _typed(text, schema))
            else:
                yield f"{place} parameter {name} is unknown"

    def _body(self, expected, request):
        if request.json is None:
            if expected and expected.get("required") and not request.files:
                yield "the body is missing"
        elif not expected or request.content_type not in expected["content"]:
            yield f"the route takes no {request.content_type} body"
        else:  # The payload_json part of a multipart body has the JSON body's form.
            content = expected["content"]
            schema = content.get("application/json", content[request.content_type])["schema"]
            yield from self._check("body", schema, request.json)

    def _check(self, where, schema, value):
        if error := best_match(self._validator.evolve(schema=schema).iter_errors(value)):
            yield f"{where} at {error.json_path}: {error.message[-300:]}"


def _typed(text, schema):
    if schema.get("type") == "boolean":
        return BOOLEANS.get(text, text)
    return int(text) if schema.get("type") == "integer" and re.fullmatch(r"-?\d+", text) else text
