"""Answers the tracker's questions in every way, with the official Python client."""

import asyncio
import sys

from connect import ERAS, server
from mcp import Client, MCPError
from mcp.types import ElicitResult


def saying(action, content=None, delay=0):
    async def answer(_context, _params):
        await asyncio.sleep(delay)
        return ElicitResult(action=action, content=content)

    return answer


async def attempt(mode, answer, tool="delete_project", **arguments):
    target = server(sys.argv[1], token="sesame")
    async with Client(target, mode=mode, elicitation_callback=answer) as client:
        assert client.protocol_version == ERAS[mode]
        try:
            return (await client.call_tool(tool, arguments)).content[0].text
        except MCPError as error:
            return str(error)


async def main():
    for mode, key, silence in [
        ("legacy", "WEB", "No answer"),
        ("auto", "NEW", "expired"),
    ]:
        assert "declined" in await attempt(mode, saying("decline"), key="APP")
        assert "cancelled" in await attempt(mode, saying("cancel"), key="APP")
        assert silence in await attempt(mode, saying("accept", delay=2.5), key="APP")
        assert "cannot be asked" in await attempt(mode, None, key="APP")
        await attempt(mode, saying("accept"), key=key)
        form = saying("accept", {"assignee": "bo"})
        assert "bo now" in await attempt(mode, form, "hand_over", **{"from": "ada"})


asyncio.run(main())
