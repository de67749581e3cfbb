"""A web server on loopback whose answers a test chooses."""

from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler

from tests.support.servers import http_server


@contextmanager
def file_server(answers):
    """`answers` maps a path to the pieces of a raw response. Yields the address and the paths asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            with suppress(ConnectionError):
                for piece in answers.get(self.path, [b"HTTP/1.0 404 Not Found\r\n\r\n"]):
                    self.wfile.write(piece)

    with http_server(Handler) as site:
        yield site, asked


def ok(content, length=None):
    return [b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % (length or len(content)), content]


def redirect(location):
    return [f"HTTP/1.0 302 Found\r\nLocation: {location}\r\n\r\n".encode()]
