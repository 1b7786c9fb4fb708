"""Uses the fixture's resources and prompts, with the official Python client."""

import asyncio
import json
import sys

from connect import ERAS, server
from mcp import Client
from mcp.types import ResourceTemplateReference

URI = "test://template/7/data"
TEMPLATE = "test://template/{id}/data"


async def use(mode):
    heard = asyncio.Queue()
    target = server(sys.argv[1])
    async with Client(target, mode=mode, message_handler=heard.put) as client:
        assert client.protocol_version == ERAS[mode]
        assert (await client.list_resources()).resources[0].name == "static_text"
        templates = (await client.list_resource_templates()).resource_templates
        assert templates[0].uri_template == TEMPLATE
        assert json.loads((await client.read_resource(URI)).contents[0].text)["id"] == 7

        reference = ResourceTemplateReference(type="ref/resource", uri=TEMPLATE)
        found = await client.complete(reference, {"name": "id", "value": "1"})
        assert len(found.completion.values) == 100 and found.completion.has_more
        assert len((await client.list_prompts()).prompts) == 5
        messages = (await client.get_prompt("test_prompt_with_image")).messages
        assert [message.content.type for message in messages] == ["image", "text"]

        if mode == "legacy":
            await client.subscribe_resource(URI)
            await client.call_tool("touch", {"uri": URI})
            assert str((await heard.get()).params.uri) == URI
        else:
            async with client.listen(resource_subscriptions=[URI]) as events:
                await client.call_tool("touch", {"uri": URI})
                assert str((await anext(aiter(events))).uri) == URI


for mode in ERAS:
    asyncio.run(asyncio.wait_for(use(mode), 60))
