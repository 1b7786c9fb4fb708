"""FastMCP, from a description: `fastmcp_peer.py FILE URL` serves, and `FILE` loads."""

import json
import sys
from pathlib import Path

import httpx2  # type: ignore[import-not-found, unused-ignore]
from fastmcp import FastMCP  # type: ignore[import-not-found]

description, *url = sys.argv[1:]
client = httpx2.AsyncClient(base_url=url[0] if url else "http://127.0.0.1:1")
server = FastMCP.from_openapi(json.loads(Path(description).read_text()), client=client)
if url:
    server.run(show_banner=False, log_level="ERROR")
