"""An OAuth issuer on loopback. It prints its URL and a token, and then serves its key."""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

KEY = rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Metadata(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        """One document serves as the metadata and as the key set."""
        keys = [{**RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True), "kid": "a"}]
        document = {"issuer": issuer, "jwks_uri": f"{issuer}/keys", "keys": keys}
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


server = HTTPServer(("127.0.0.1", 0), Metadata)
issuer = f"http://127.0.0.1:{server.server_port}"
claims = {
    "iss": issuer,
    "aud": sys.argv[1],
    "sub": "li",
    "tenant": "acme",
    "exp": int(time.time()) + 3600,
}
print(issuer, jwt.encode(claims, KEY, "RS256", headers={"kid": "a"}), flush=True)
server.serve_forever()
