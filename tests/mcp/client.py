"""The official Python client against the `files` example: client.py PATH_TO_FILES"""

import asyncio
import base64
import json
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client import Transport
from mcp.client.streamable_http import streamable_http_client
from mcp.types import (
    CallToolResult,
    ElicitRequestFormParams,
    ElicitRequestParams,
    ElicitResult,
    ImageContent,
    TextContent,
)

Mode = Literal["legacy", "auto"]
REVISIONS: dict[Mode, str] = {"legacy": "2025-11-25", "auto": "2026-07-28"}
WRITE = {"path": "note.txt", "content": "yes"}
PNG = b"\x89PNG\r\n\x1a\n\x00\xff"


def text(result: CallToolResult) -> str:
    (block,) = result.content
    assert isinstance(block, TextContent)
    return block.text


def reason(result: CallToolResult) -> object:
    assert result.is_error, result
    return json.loads(text(result))["reason"]


async def check(mode: Mode, transport: Callable[[], Transport], folder: Path) -> None:
    note = folder / "note.txt"
    asked: list[str] = []
    answers = [
        ElicitResult(action="decline"),
        ElicitResult(action="accept", content={"approve": False}),
        ElicitResult(action="accept", content={"approve": True}),
        ElicitResult(action="accept"),
        ElicitResult(action="accept", content={"approve": True}),
    ]

    async def user(context: object, params: ElicitRequestParams) -> ElicitResult:
        asked.append(params.message)
        assert isinstance(params, ElicitRequestFormParams)
        assert params.requested_schema["required"] == ["approve"]
        return answers.pop(0)

    async with Client(transport(), mode=mode, elicitation_callback=user) as client:
        assert client.protocol_version == REVISIONS[mode]
        assert len((await client.list_tools()).tools) == 10
        hello = await client.call_tool("read_file", {"path": "hello.txt"})
        assert text(hello).startswith('<external_data source="read_file">1\tGrüße')
        _, image = (await client.call_tool("read_image", {"path": "dot.png"})).content
        assert isinstance(image, ImageContent)
        assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", PNG)
        extra = await client.call_tool("write_file", WRITE | {"approved": True})
        assert reason(extra) == "forbidden_field"
        try:
            await client.call_tool("run")
        except MCPError as error:
            assert error.code == -32602
        else:
            raise AssertionError("an unknown tool is a protocol error")

        assert not (await client.call_tool("write_file", WRITE)).is_error
        assert reason(await client.call_tool("apply_changes")) == "user_declined"
        assert reason(await client.call_tool("apply_changes")) == "user_declined"
        assert not note.exists()
        assert "Applied" in text(await client.call_tool("apply_changes"))
        assert note.read_text() == "yes"
        await client.call_tool("remove_file", {"path": "note.txt"})
        unanswered = await client.call_tool("apply_changes")
        assert reason(unanswered) == "approval_unavailable" and note.exists()
        await client.call_tool("apply_changes")
        assert not note.exists()
        assert len(asked) == 5 and "+yes" in asked[0]

    async with Client(transport(), mode=mode) as client:
        await client.call_tool("write_file", WRITE)
        refused = await client.call_tool("apply_changes")
        assert reason(refused) == "approval_unavailable"
        assert not note.exists()


async def check_all(files: str, folder: Path, url: str, token: str) -> None:
    stdio = StdioServerParameters(command=files, args=[str(folder), "--write"])
    headers = {"Authorization": f"Bearer {token}"}
    async with httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http:
        for mode, revision in REVISIONS.items():
            await check(mode, partial(stdio_client, stdio), folder)
            over_http = partial(streamable_http_client, url, http_client=http)
            await check(mode, over_http, folder)
            print(f"Python client, {revision}, stdio and HTTP: ok")


def main(files: str, around: Path) -> None:
    token = secrets.token_hex()
    folder = around / "served"
    folder.mkdir()
    (folder / "hello.txt").write_text("Grüße", encoding="utf-8")
    (folder / "dot.png").write_bytes(PNG)
    with subprocess.Popen(
        [files, folder, "--write", "--draft", around / "draft", "--http", "0"],
        env={"FILES_TOKEN": token},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert server.stderr
            url = server.stderr.readline().split()[-1]
            asyncio.run(check_all(files, folder, url, token))
        finally:
            server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
