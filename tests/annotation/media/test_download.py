import time
from ipaddress import ip_address
from itertools import chain, repeat

import pytest

from annotation import addresses
from annotation.addresses import RequestFailed, is_public
from annotation.media import UnusableMedia
from annotation.media.download import download
from tests.support.file_server import file_server, ok, redirect

NO_LENGTH = b"HTTP/1.0 200 OK\r\n\r\n"


@pytest.fixture
def fetch(tmp_path):
    def fetch(url, **limits):
        download(url, tmp_path / "file", **{"max_bytes": 1000, "seconds": 60, "allow_private": True} | limits)
        return (tmp_path / "file").read_bytes()

    return fetch


def test_only_addresses_on_the_internet_are_public():
    private = (
        "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255"
        " ::1 :: fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::"
    )
    public = "93.184.216.34 2606:2800:220:1::1 ::ffff:93.184.216.34 64:ff9b::93.184.216.34"
    assert [text for text in private.split() if is_public(ip_address(text))] == []
    assert [text for text in public.split() if not is_public(ip_address(text))] == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_private_address_is_refused_before_any_request(fetch, host):
    with file_server({"/a": ok(b"video")}) as (site, asked), pytest.raises(UnusableMedia, match="private"):
        fetch(site.replace("127.0.0.1", host) + "/a", allow_private=False)
    assert asked == []


def test_each_redirect_is_checked_again(fetch, monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(addresses, "is_public", lambda address: next(verdicts))
    with file_server({"/a": redirect("/b")}) as (site, asked), pytest.raises(UnusableMedia, match="private"):
        fetch(f"{site}/a", allow_private=False)
    assert asked == ["/a"]


def test_redirects_are_followed_where_the_operator_allows_the_address(fetch):
    with file_server({"/a": redirect("/é b.mp4"), "/%C3%A9%20b.mp4": ok(b"video")}) as (site, _):
        assert fetch(f"{site}/a") == fetch(f"{site}/é b.mp4") == b"video"


@pytest.mark.parametrize(
    "answer, fault, reason",
    [
        (ok(b"x" * 1001), UnusableMedia, "larger than"),
        (chain([NO_LENGTH], repeat(b"x" * 4096)), UnusableMedia, "larger than"),
        (redirect("/a"), UnusableMedia, "redirects more than"),
        (redirect("file:///a.mp4"), UnusableMedia, "must start with http"),
        ([b"HTTP/1.0 404 Not Found\r\n\r\n"], UnusableMedia, "404"),
        ([b"HTTP/1.0 503 Busy\r\n\r\n"], RequestFailed, "503"),
        (ok(b"half", length=8), RequestFailed, "broke off"),
        ([b"nonsense\r\n"], RequestFailed, "failed"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause(fetch, answer, fault, reason):
    with file_server({"/a": answer}) as (site, _), pytest.raises(fault, match=reason):
        fetch(f"{site}/a")


@pytest.mark.parametrize("start", [NO_LENGTH, b"HTTP/1.0 200 OK\r\nHeader: "])
def test_a_server_that_drips_bytes_runs_out_of_time(fetch, start):
    drip = chain([start], (time.sleep(0.05) or b"x" for _ in range(900)))
    with file_server({"/a": drip}) as (site, _), pytest.raises(RequestFailed, match="longer than"):
        fetch(f"{site}/a", seconds=0.3)
