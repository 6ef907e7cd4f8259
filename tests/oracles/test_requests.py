"""The SDKs judge whole requests, from conversations that have changed their provider."""

import json
from typing import Any

from anthropic.types import message_create_params as messages
from google.ai import generativelanguage_v1beta as gemini_proto
from google.genai._gaos.types import interactions as steps
from openai.types.chat import completion_create_params as completions
from openai.types.responses import response_create_params as responses

from oracles import EXPORT, OracleTest, bedrock, from_proto, interactions, typed, without


def requests(provider: str) -> list[Any]:
    return list(EXPORT[provider]["requests"])


class Requests(OracleTest):
    def test_they_have_rebuilt_turns_and_media(self) -> None:
        for provider in without(EXPORT, "mcp"):
            self.assertEqual(len(requests(provider)), 12, provider)
            rebuilt = "skip_thought_signature" if provider == "gemini" else "c00000001"
            for text in rebuilt, "iVBORw0K", "no_such", "Be brief.":
                self.assertIn(text, json.dumps(requests(provider)[0]), provider)

    def test_openai_responses(self) -> None:
        ours = requests("openai_responses")
        wrong = {**ours[0], "input": [{"type": "function_call", "name": "f"}]}
        self.judge(typed(responses.ResponseCreateParamsNonStreaming), ours, wrong)

    def test_openai_chat(self) -> None:
        ours = requests("openai_chat")
        wrong = {**ours[0], "messages": [{"role": "tool", "content": "5"}]}
        self.judge(typed(completions.CompletionCreateParamsNonStreaming), ours, wrong)

    def test_anthropic(self) -> None:
        ours = requests("anthropic")
        wrong = without(ours[0], "max_tokens"), {**ours[0], "messages": [{"role": "tool"}]}
        self.judge(typed(messages.MessageCreateParamsNonStreaming), ours, *wrong)

    def test_gemini(self) -> None:
        # The published messages are older than the token, which `google-genai` sends at the top.
        ours = [without(request, "continuationToken") for request in requests("gemini")]
        wrong = {**ours[0], "systemInstruction": "Be brief."}
        self.judge(from_proto(gemini_proto.GenerateContentRequest), ours, wrong)

    def test_gemini_interactions(self) -> None:
        # The SDK knows the names of Google's models.
        ours = [it | {"model": "gemini-2.5-flash"} for it in requests("gemini_interactions")]
        wrong = {**ours[0], "system": "Be brief."}, {**ours[0], "input": [{"type": "user"}]}
        self.judge(interactions(steps.CreateModelInteraction), ours, *wrong)

    def test_bedrock(self) -> None:
        ours = [request | {"modelId": "b"} for request in requests("bedrock")]
        self.judge(bedrock("ConverseRequest"), ours, {**ours[0], "system": "Be brief."})
