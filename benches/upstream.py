"""An API on loopback, with users and with a model that always adds. It prints its URL."""

import json
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@cache
def response(target: str) -> bytes:
    head, body = "content-type: text/plain", "User 42"
    if target.startswith("/users?limit="):
        users = [
            {"id": n, "name": f"User {n}", "team": {"name": "Core"}, "about": "x" * 40}
            for n in range(int(target.split("=")[1]))
        ]
        head = 'content-type: application/json\r\nlink: </users?page=2>; rel="next"'
        body = json.dumps(users, separators=(",", ":"))
    if target == "/chat/completions":
        call = {"id": "1", "function": {"name": "add", "arguments": '{"a":2,"b":3}'}}
        body = json.dumps({"choices": [{"message": {"tool_calls": [call]}}]})
    start = f"HTTP/1.1 200 OK\r\n{head}\r\ncontent-length: {len(body)}"
    return f"{start}\r\n\r\n{body}".encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        self.wfile.write(response(self.path))

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.do_GET()


ThreadingHTTPServer.request_queue_size = 128
with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
