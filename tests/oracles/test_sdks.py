"""The providers' own Python SDKs judge the file that `EXPORT` names, offline.

Each test also gives its oracle a wrong input, to show that it can say no.
"""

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
from google.ai import generativelanguage_v1beta as gemini_proto
from google.genai import types as gemini
from google.protobuf.json_format import ParseError
from jsonschema import Draft202012Validator, SchemaError
from mcp_types._v2026_07_28 import CallToolResult
from mcp_types.methods import validate_server_result
from openai.types import chat, responses

Oracle = Callable[[Any], object]

EXPORT = json.loads(Path(os.environ["EXPORT"]).read_text(encoding="utf-8"))
BEDROCK = botocore.session.get_session().get_service_model("bedrock-runtime")
MCP_REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"]


def tools(provider: str) -> list[Any]:
    export = EXPORT[provider]
    return [*export["tools"], *export["non_strict_tools"], *export["lone_tools"]]


def history(provider: str) -> list[Any]:
    return [*EXPORT[provider]["echo"], *EXPORT[provider]["results"]]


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


class Oracles(unittest.TestCase):
    def judge(self, oracle: Oracle, ours: Iterable[Any], *wrong: object) -> None:
        ours = list(ours)
        self.assertTrue(ours and wrong)
        for value in ours:
            with self.subTest(value):
                oracle(value)
        for value in wrong:
            with self.subTest(value), self.assertRaises((ValueError, ParseError, SchemaError)):
                oracle(value)

    def test_the_export_is_wide(self) -> None:
        for provider, export in EXPORT.items():
            self.assertEqual(len(list(schemas_in(export["tools"]))), 30, provider)

    def test_every_schema_is_json_schema(self) -> None:
        schemas = {json.dumps(s): s for provider in EXPORT for s in schemas_in(tools(provider))}
        self.judge(Draft202012Validator.check_schema, schemas.values(), {"anyOf": [None]})

    def test_openai_responses(self) -> None:
        ours, response = tools("openai_responses"), EXPORT["openai_responses"]["response"]
        self.judge(typed(responses.FunctionToolParam), ours, without(ours[0], "strict"))
        self.judge(from_json(responses.Response), [response], {**response, "status": "done"})
        items = history("openai_responses")
        self.judge(typed(responses.ResponseInputItemParam), items, {**items[-1], "output": 5})

    def test_openai_chat(self) -> None:
        ours, response = tools("openai_chat"), EXPORT["openai_chat"]["response"]
        self.judge(typed(chat.ChatCompletionFunctionToolParam), ours, tools("openai_responses")[0])
        self.judge(from_json(chat.ChatCompletion), [response], without(response, "choices"))
        messages = history("openai_chat")
        wrong = without(messages[-1], "tool_call_id"), {**messages[0], "tool_calls": [{"id": 1}]}
        self.judge(typed(chat.ChatCompletionMessageParam), messages, *wrong)

    def test_anthropic(self) -> None:
        types = anthropic.types
        ours, response = tools("anthropic"), EXPORT["anthropic"]["response"]
        self.judge(typed(types.ToolParam), ours, without(ours[0], "input_schema"))
        self.judge(from_json(types.Message), [response], {**response, "stop_reason": "stop"})
        messages = history("anthropic")
        blocks = messages[-1]["content"]
        self.judge(typed(types.MessageParam), messages, {**messages[-1], "role": "tool"})
        self.judge(typed(types.ToolResultBlockParam), blocks, {**blocks[0], "content": 5})

    def test_anthropic_and_bedrock_strict_schemas(self) -> None:
        specs = tools("anthropic") + [tool["toolSpec"] for tool in tools("bedrock")]
        strict = schemas_in([spec for spec in specs if spec.get("strict")])
        with_bounds = EXPORT["anthropic"]["non_strict_tools"][0]["input_schema"]
        self.judge(anthropic_strict, strict, with_bounds)

    def test_gemini(self) -> None:
        ours, contents = tools("gemini"), history("gemini")
        response = EXPORT["gemini"]["response"]
        wrong_tool = {"functionDeclarations": [{"name": "f", "inputSchema": {}}]}
        wrong_content = {"parts": [{"functionResponse": {"name": "f", "response": "5"}}]}
        for tool in from_json(gemini.Tool), from_proto(gemini_proto.Tool):
            self.judge(tool, ours, wrong_tool)
        for content in from_json(gemini.Content), from_proto(gemini_proto.Content):
            self.judge(content, contents, wrong_content)
        self.judge(from_json(gemini.GenerateContentResponse), [response], {"choices": []})

    def test_bedrock(self) -> None:
        ours, response = tools("bedrock"), EXPORT["bedrock"]["response"]
        changes = [{"inputSchema": {"type": "object"}}, {"name": "a b"}, {"description": ""}]
        wrong = [{"toolSpec": ours[0]["toolSpec"] | change} for change in changes]
        self.judge(bedrock("Tool"), ours, *wrong)
        self.judge(bedrock("ConverseResponse"), [response], {**response, "stopReason": "stop"})
        bare = {"role": "user", "content": [{"toolResult": {"toolUseId": "a", "content": "5"}}]}
        self.judge(bedrock("Message"), history("bedrock"), bare)

    def test_mcp(self) -> None:
        listing = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        ours, results = listing | {"tools": tools("mcp")}, EXPORT["mcp"]["results"]
        wrong = listing | {"tools": [{"name": "f", "inputSchema": {"type": "string"}}]}
        for revision in MCP_REVISIONS:
            self.judge(mcp("tools/list", revision), [ours], wrong)
        wrong = {**results[0], "content": "5"}
        for revision in MCP_REVISIONS[:-1]:
            self.judge(mcp("tools/call", revision), results, wrong)
        # By method, the newest would take any result for one that asks for input.
        self.judge(from_json(CallToolResult), results, wrong, without(results[0], "resultType"))


if __name__ == "__main__":
    unittest.main()
