"""The SDKs judge the generated events and, where they have accumulators, what we make of them."""

import json
from collections.abc import Callable
from typing import Any

import pydantic
from anthropic.lib.streaming._messages import accumulate_event
from anthropic.types import RawMessageStreamEvent
from google.genai import types as gemini
from google.genai._gaos.types.interactions import InteractionSSEEvent
from openai import omit
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.lib.streaming.responses import ResponseStreamState
from openai.types.chat import ChatCompletionChunk
from openai.types.responses import ResponseStreamEvent

from oracles import EXPORT, OracleTest, bedrock, from_json, interactions, without

ANTHROPIC: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(RawMessageStreamEvent)
RESPONSES: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(ResponseStreamEvent)

# What the SDKs add to a turn for their own users, and what a request must not have.
NOT_ECHOED = {"parsed", "parsed_arguments", "parsed_output", "index"}


def events(provider: str) -> list[Any]:
    texts = {text for stream in EXPORT[provider]["streams"] for text in stream["events"]}
    return [json.loads(text) for text in sorted(texts)]


def plain(value: Any) -> Any:
    if isinstance(value, pydantic.BaseModel):
        return plain(value.model_dump(mode="json", warnings=False))
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {k: plain(v) for k, v in value.items() if v is not None and k not in NOT_ECHOED}
    return value


def anthropic_turn(stream: list[Any]) -> Any:
    message: Any = None
    buffers: dict[int, bytes] = {}
    for event in map(ANTHROPIC.validate_python, stream):
        message = accumulate_event(event=event, current_snapshot=message, json_bufs=buffers)
    return [{"role": message.role, "content": message.content}]


def chat_turn(stream: list[Any]) -> Any:
    state: ChatCompletionStreamState[None] = ChatCompletionStreamState()
    for chunk in stream:
        state.handle_chunk(ChatCompletionChunk.model_validate(chunk))
    message = without(plain(state.get_final_completion().choices[0].message), "annotations")
    return [message] if len(message) > 1 else []


def responses_turn(stream: list[Any]) -> Any:
    state: ResponseStreamState[None] = ResponseStreamState(input_tools=omit, text_format=omit)
    handled: list[Any] = []
    for event in map(RESPONSES.validate_python, stream):
        handled += state.handle_event(event)
    return handled[-1].response.output


class Streams(OracleTest):
    def agree(self, provider: str, accumulate: Callable[[list[Any]], Any]) -> None:
        def same(stream: Any) -> None:
            theirs = plain(accumulate([json.loads(text) for text in stream["events"]]))
            if theirs != plain(stream["echo"]):
                raise ValueError(f"the SDK has {theirs}, and we have {stream['echo']}")

        streams = EXPORT[provider]["streams"]
        self.judge(same, streams, {**streams[0], "echo": streams[1]["echo"]})

    def test_anthropic(self) -> None:
        wrong = {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta"}}
        self.judge(
            lambda it: ANTHROPIC.validate_python(it, extra="forbid"), events("anthropic"), wrong
        )
        self.agree("anthropic", anthropic_turn)

    def test_openai_chat(self) -> None:
        # The SDK's accumulator takes a delta's `annotations`, though its type does not list them.
        ours = [event for event in events("openai_chat") if "annotations" not in json.dumps(event)]
        self.judge(from_json(ChatCompletionChunk), ours, without(ours[0], "choices"))
        self.agree("openai_chat", chat_turn)

    def test_openai_responses(self) -> None:
        ours = events("openai_responses")
        wrong = without(ours[0], "sequence_number")
        self.judge(lambda it: RESPONSES.validate_python(it, extra="forbid"), ours, wrong)
        self.agree("openai_responses", responses_turn)

    def test_gemini(self) -> None:
        self.judge(from_json(gemini.GenerateContentResponse), events("gemini"), {"choices": []})

    def test_gemini_interactions(self) -> None:
        wrong = {"event_type": "step.delta", "index": 0, "delta": {"type": "text_delta"}}
        self.judge(interactions(InteractionSSEEvent), events("gemini_interactions"), wrong)

    def test_bedrock(self) -> None:
        wrong = {"contentBlockDelta": {"delta": {"text": "No index."}}}
        self.judge(bedrock("ConverseStreamOutput"), events("bedrock"), wrong)
