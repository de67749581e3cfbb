"""HTTP requests to addresses that users supply, which must not reach the operator's own network."""

import http.client
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from string import punctuation
from urllib.parse import quote, unquote, urljoin

from urllib3.util import Url, make_headers, parse_url

MAX_REDIRECTS = 5
SILENCE_SECONDS = 30
REDIRECTS = {301, 302, 303, 307, 308}
PORTS = {"http": 80, "https": 443}
NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")
# A cloud's host agent, which answers on an address that looks public.
HOST_AGENT = ip_address("168.63.129.16")


class RequestFailed(Exception):
    """The server could not be reached, or did not answer in time."""


class AddressRefused(RequestFailed):
    """The address is malformed or not allowed, so trying again will not help."""


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        carried = IPv4Address(int(address) & 0xFFFFFFFF) if address in NAT64 else None
        if inner := carried or address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        return address in GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast and address != HOST_AGENT


def parse(url: str) -> Url:
    """The parts of an http or https address. Looks nothing up."""
    try:
        parts = parse_url(url.strip())
    except ValueError as error:
        raise AddressRefused("The address is malformed.") from error
    if parts.scheme not in PORTS or not parts.host:
        raise AddressRefused("The address must start with http:// or https://.")
    return parts


@contextmanager
def guarded_request(
    url: str,
    *,
    allow_private: bool,
    seconds: float,
    method: str = "GET",
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
) -> Iterator[http.client.HTTPResponse]:
    """Yield the response, of any status. `seconds` bounds everything, reading the body included.

    A GET follows redirects, and each hop is checked like the first.
    """
    deadline = time.monotonic() + seconds
    late = RequestFailed(f"The request took longer than {seconds:g} s.")
    for _ in range(MAX_REDIRECTS + 1):
        parts = parse(url)
        sent = {"User-Agent": "Tagworth", "Host": parts.netloc or "", **(headers or {})}
        if parts.auth:
            sent |= make_headers(basic_auth=unquote(parts.auth), basic_auth_encoding="utf-8")
        with ExitStack() as stack:
            try:
                connection = _connect(parts, allow_private, deadline, stack)
                connection.request(method, parts.request_uri, body, sent)
                response = stack.enter_context(connection.getresponse())
            except (OSError, http.client.HTTPException, UnicodeError) as error:
                raise _failure(parts, error) if time.monotonic() < deadline else late from error
            if method == "GET" and response.status in REDIRECTS and response.getheader("Location"):
                url = _redirected(url, response.getheader("Location", ""))
                continue
            try:
                yield response
            except (ConnectionError, TimeoutError, ssl.SSLError, http.client.HTTPException) as error:
                raise _failure(parts, error) if time.monotonic() < deadline else late from error
            if time.monotonic() >= deadline:
                raise late
            return
    raise AddressRefused(f"The address redirects more than {MAX_REDIRECTS} times.")


def _redirected(url: str, location: str) -> str:
    try:
        # http.client reads a header's bytes as Latin-1.
        return urljoin(url, quote(location, safe=punctuation, encoding="latin-1"))
    except ValueError as error:
        raise AddressRefused("The address redirects to a malformed one.") from error


def _failure(parts: Url, error: Exception) -> RequestFailed:
    return RequestFailed(f"The request to {parts.host} failed: {getattr(error, 'strerror', None) or error}.")


def _connect(
    parts: Url, allow_private: bool, deadline: float, stack: ExitStack
) -> http.client.HTTPConnection:
    host = (parts.host or "").strip("[]")
    port = parts.port or PORTS[parts.scheme or ""]
    addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not allow_private and not all(is_public(ip_address(address)) for address in addresses):
        raise AddressRefused(
            f"{host} is a private address. An operator can allow those with TAGWORTH_ALLOW_PRIVATE_ADDRESSES."
        )
    # Connect to what was checked: a second look-up could give another answer.
    sock = stack.enter_context(_first_that_answers(addresses, port, deadline))
    # A socket's timeout bounds one read, and a server that drips bytes never meets it.
    timer = threading.Timer(deadline - time.monotonic(), _hang_up, [stack.enter_context(sock.dup())])
    timer.daemon = True
    timer.start()
    stack.callback(timer.cancel)
    if parts.scheme == "https":
        sock = stack.enter_context(ssl.create_default_context().wrap_socket(sock, server_hostname=host))
    connection = http.client.HTTPConnection(host, port)
    connection.sock = sock
    return connection


def _first_that_answers(addresses: list[str], port: int, deadline: float) -> socket.socket:
    def connect(address: str) -> socket.socket:
        return socket.create_connection(
            (address, port), timeout=min(SILENCE_SECONDS, max(deadline - time.monotonic(), 0.001))
        )

    for address in addresses[:-1]:
        with suppress(OSError):
            return connect(address)
    return connect(addresses[-1])


def _hang_up(sock: socket.socket) -> None:
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)
