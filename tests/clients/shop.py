"""Lists and calls the shop's tools with the official Python client, in both eras."""

import asyncio
import sys

from connect import ERAS, server
from mcp import Client


async def main(shop):
    for mode, version in ERAS.items():
        async with Client(server(shop), mode=mode) as client:
            assert client.protocol_version == version
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["find_orders", "get_order", "refund_order"]
            found = await client.call_tool("find_orders", {"customer": "张三"})
            assert found.structured_content["result"][1]["tracking"] == "SF1234567890"
            refused = await client.call_tool("get_order", {})
            assert refused.is_error
            assert refused.content[0].text.startswith("Invalid arguments")


asyncio.run(main(sys.argv[1]))
