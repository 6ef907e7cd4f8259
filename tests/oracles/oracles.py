"""The providers' own Python SDKs as judges, and the file that `EXPORT` names."""

import json
import os
import re
import unittest
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import anthropic
import botocore.session  # type: ignore[import-untyped]
import pydantic
from botocore.validate import ParamValidator  # type: ignore[import-untyped]
from google.protobuf.json_format import ParseError
from jsonschema import SchemaError
from mcp_types.methods import validate_server_result

Oracle = Callable[[Any], object]

EXPORT = json.loads(Path(os.environ["EXPORT"]).read_text(encoding="utf-8"))
BEDROCK = botocore.session.get_session().get_service_model("bedrock-runtime")
MCP_REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"]


def tools(provider: str) -> list[Any]:
    export = EXPORT[provider]
    return [*export["tools"], *export["non_strict_tools"], *export["lone_tools"]]


def history(provider: str) -> list[Any]:
    """Each entry once: of sloppy responses, of streams, of the fixture, and last of our results."""
    export = EXPORT[provider]
    lists = [*export["histories"], *(stream["echo"] for stream in export["streams"])]
    generated = {json.dumps(entry): entry for entries in lists for entry in entries}
    return [*generated.values(), *export["echo"], *export["media"], *export["results"]]


def without(value: dict[str, Any], key: str) -> dict[str, Any]:
    return {k: v for k, v in value.items() if k != key}


@cache
def typed(kind: Any) -> Oracle:
    adapter = pydantic.TypeAdapter(kind)
    return lambda value: drain(adapter.validate_python(value, strict=True, extra="forbid"))


def drain(value: object) -> None:
    """pydantic checks a field typed `Iterable` only as it is read."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | Iterator):
        for item in value:
            drain(item)


def from_json(model: type[pydantic.BaseModel]) -> Oracle:
    return lambda value: model.model_validate_json(json.dumps(value), extra="forbid")


def interactions(kind: Any) -> Oracle:
    """These models take anything as an unknown variant, and keep unknown fields."""
    adapter = pydantic.TypeAdapter(kind)

    def check(value: object) -> None:
        parsed = adapter.validate_python(value)
        nothing_unknown(parsed)
        type(parsed).model_validate(value, strict=True)

    return check


def nothing_unknown(value: object) -> None:
    if isinstance(value, pydantic.BaseModel):
        fields = vars(value)
        missing = [
            k
            for k, f in type(value).model_fields.items()
            if f.is_required() and fields.get(k) is None
        ]
        if missing or value.model_extra or fields.get("is_unknown"):
            raise ValueError(f"the SDK does not know {value!r}")
        nothing_unknown(list(fields.values()))
    elif isinstance(value, list):
        for item in value:
            nothing_unknown(item)
    elif type(value).__name__ == "UnrecognizedStr":
        raise ValueError(f"the SDK does not know {value!r}")


def from_proto(message: Any) -> Oracle:
    return lambda value: message.from_json(json.dumps(value))


def bedrock(shape_name: str) -> Oracle:
    shape = BEDROCK.shape_for(shape_name)

    def check(value: object) -> None:
        report = ParamValidator().validate(value, shape)
        if report.has_errors():
            raise ValueError(report.generate_report())
        check_strings(value, shape)

    return check


def check_strings(value: Any, shape: Any) -> None:
    """The patterns, maximum lengths and enums of the service model, which botocore skips."""
    if shape.type_name == "structure" and not shape.is_document_type:
        for key, member in value.items():
            check_strings(member, shape.members[key])
    elif shape.type_name == "list":
        for item in value:
            check_strings(item, shape.member)
    elif shape.type_name == "string":
        rules = shape.metadata
        if (
            len(value) > rules.get("max", len(value))
            or value not in rules.get("enum", [value])
            or not re.fullmatch(rules.get("pattern", "(?s).*"), value)
        ):
            raise ValueError(f"{value!r} breaks {rules}")


def anthropic_strict(schema: Any) -> None:
    """The SDK rewrites whatever strict mode does not take."""
    expected = without_enum_types(schema)
    if anthropic.transform_schema(schema) != expected:
        raise ValueError(f"{schema} became {anthropic.transform_schema(schema)}")


def without_enum_types(value: Any) -> Any:
    """`type` beside `enum` is legal, but the SDK drops it."""
    if isinstance(value, list):
        return [without_enum_types(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = without(value, "type") if isinstance(value.get("enum"), list) else value
    return {key: without_enum_types(item) for key, item in kept.items()}


def mcp(method: str, revision: str) -> Oracle:
    return lambda result: validate_server_result(method, revision, result)


def schemas_in(value: object) -> Iterator[Any]:
    if isinstance(value, dict) and value.get("type") == "object":
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from schemas_in(item)


class OracleTest(unittest.TestCase):
    def judge(self, oracle: Oracle, ours: Iterable[Any], *wrong: object) -> None:
        ours = list(ours)
        self.assertTrue(ours and wrong)
        for value in ours:
            with self.subTest(value):
                oracle(value)
        for value in wrong:
            with self.subTest(value), self.assertRaises((ValueError, ParseError, SchemaError)):
                oracle(value)
