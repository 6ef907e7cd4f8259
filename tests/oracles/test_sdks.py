"""The providers' own Python SDKs judge the file that `EXPORT` names, offline.

Each test also gives its oracle a wrong input, to show that it can say no.
"""

import json

import anthropic
from google.ai import generativelanguage_v1beta as gemini_proto
from google.genai import types as gemini
from google.genai._gaos.types import interactions as steps
from jsonschema import Draft202012Validator
from mcp_types._v2026_07_28 import CallToolResult
from openai.types import chat, responses

from oracles import (
    EXPORT,
    MCP_REVISIONS,
    OracleTest,
    anthropic_strict,
    bedrock,
    from_json,
    from_proto,
    history,
    interactions,
    mcp,
    schemas_in,
    tools,
    typed,
    without,
)


class Formats(OracleTest):
    def test_the_export_is_wide(self) -> None:
        for provider, export in EXPORT.items():
            self.assertEqual(len(list(schemas_in(export["tools"]))), 39, provider)

    def test_most_sloppy_responses_are_taken(self) -> None:
        for provider, export in without(EXPORT, "mcp").items():
            self.assertGreater(len(export["histories"]), 120, provider)

    def test_media_and_callers_are_among_what_is_judged(self) -> None:
        for provider, export in EXPORT.items():
            for start in "iVBORw0K", "/9j/":  # A PNG and a JPEG.
                self.assertIn(start, json.dumps(export["media"]), provider)
        outputs = [item for item in history("openai_responses") if "output" in item]
        self.assertTrue(any("caller" in item for item in outputs))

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
        wrong = (
            without(messages[-1], "tool_call_id"),
            {"role": "assistant", "tool_calls": [{"id": 1}]},
        )
        self.judge(typed(chat.ChatCompletionMessageParam), messages, *wrong)

    def test_anthropic(self) -> None:
        types = anthropic.types
        ours, response = tools("anthropic"), EXPORT["anthropic"]["response"]
        self.judge(typed(types.ToolParam), ours, without(ours[0], "input_schema"))
        self.judge(from_json(types.Message), [response], {**response, "stop_reason": "stop"})
        messages = history("anthropic")
        blocks = messages[-1]["content"] + messages[-2]["content"]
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

    def test_gemini_interactions(self) -> None:
        ours, response = tools("gemini_interactions"), EXPORT["gemini_interactions"]["response"]
        self.judge(interactions(steps.Tool), ours, {**ours[0], "inputSchema": {}})
        self.judge(interactions(steps.Interaction), [response], {**response, "status": "done"})
        ours = history("gemini_interactions")
        wrong = without(ours[-1], "call_id"), {**ours[-1], "type": "tool_result"}
        self.judge(interactions(steps.Step), ours, *wrong)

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
        results = [*results, *EXPORT["mcp"]["media"]]
        wrong = listing | {"tools": [{"name": "f", "inputSchema": {"type": "string"}}]}
        for revision in MCP_REVISIONS:
            self.judge(mcp("tools/list", revision), [ours], wrong)
        wrong = {**results[0], "content": "5"}
        for revision in MCP_REVISIONS[:-1]:
            self.judge(mcp("tools/call", revision), results, wrong)
        # By method, the newest would take any result for one that asks for input.
        self.judge(from_json(CallToolResult), results, wrong, without(results[0], "resultType"))
