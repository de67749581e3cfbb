import json
import time
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
import requests
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.servers import http_server


class Provider(BaseHTTPRequestHandler):
    """The least of an OpenID provider. Its authorisation code is the nonce."""

    key = signing_key = rsa.generate_private_key(65537, 2048)
    claims = {}

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        address = urlsplit(self.path)
        if address.path == "/jwks":
            public = jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
            self.answer({"keys": [public | {"kid": "1", "alg": "RS256"}]})
        elif address.path == "/userinfo":
            self.answer(self.claims)
        else:
            query = dict(parse_qsl(address.query))
            self.send_response(302)
            back = urlencode({"code": query["nonce"], "state": query["state"]})
            self.send_header("Location", f"{query['redirect_uri']}?{back}")
            self.end_headers()

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        claims = {"sub": "1", "aud": "tagworth", "nonce": form["code"], "exp": time.time() + 600}
        self.answer(
            {
                "access_token": "a",
                "id_token": jwt.encode(
                    claims, jwt.Key.load(self.signing_key, "RS256"), "RS256", {"kid": "1"}
                ),
            }
        )


def test_only_a_verified_address_with_an_account_is_signed_in(installation):
    def gets_in(email, verified):
        Provider.claims = {"sub": "1", "email": email, "email_verified": verified}
        with requests.Session() as browser:
            browser.get(f"{installation.url}/sign-in/oidc/")
            return browser.get(f"{installation.url}/account/", allow_redirects=False).status_code == 200

    with http_server(Provider) as provider:
        parts = ("authorize", "token", "userinfo", "jwks")
        installation.env |= {f"TAGWORTH_OIDC_{part.upper()}_URL": f"{provider}/{part}" for part in parts}
        installation.env |= {"TAGWORTH_OIDC_CLIENT_ID": "tagworth", "TAGWORTH_OIDC_CLIENT_SECRET": "secret"}
        with installation.serve("web"):
            installation.python(
                "from annotation.services.accounts import *; create_user('member@example.test', None)"
            )
            assert "single sign-on" in requests.get(f"{installation.url}/sign-in/").text
            assert gets_in("Member@example.test", True)
            assert not gets_in("member@example.test", False)
            assert not gets_in("stranger@example.test", True)
            Provider.signing_key = rsa.generate_private_key(65537, 2048)
            assert not gets_in("member@example.test", True)
