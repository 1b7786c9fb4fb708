"""The benchmark's tools as in-process tools of the Python Claude Agent SDK.

Each line goes through the bridge that the SDK puts between Claude Code and its tools.
"""

import asyncio
import json
import sys
from typing import Any

from claude_agent_sdk import create_sdk_mcp_server, tool
from claude_agent_sdk._internal.sdk_mcp_bridge import SdkMcpBridge


@tool("add", "Add two numbers.", {"a": float, "b": float})
async def add(args: dict[str, Any]) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": str(args["a"] + args["b"])}]}


@tool("echo", "Repeat a text.", {"text": str})
async def echo(args: dict[str, Any]) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": args["text"]}]}


async def main() -> None:
    server = create_sdk_mcp_server("bench", tools=[add, echo])
    bridge = SdkMcpBridge("bench", server["instance"])
    for line in sys.stdin:
        if reply := await bridge.handle(json.loads(line)):
            print(json.dumps(reply, separators=(",", ":")), flush=True)
    await bridge.aclose()


asyncio.run(main())
