"""Fetches a video from a user's address, within limits of size and time."""

from http import HTTPStatus
from pathlib import Path

from annotation.addresses import AddressRefused, RequestFailed, guarded_request
from annotation.media import UnusableMedia

CHUNK_BYTES = 1 << 20


def download(url: str, target: Path, *, max_bytes: int, seconds: float, allow_private: bool) -> None:
    """Raises `RequestFailed` where a later attempt may work, and `UnusableMedia` where it will not."""
    too_large = UnusableMedia(f"The download is larger than the limit of {max_bytes:,} bytes.")
    try:
        with guarded_request(url, allow_private=allow_private, seconds=seconds) as response:
            if response.status != HTTPStatus.OK:
                passing = response.status >= 500 or response.status == HTTPStatus.TOO_MANY_REQUESTS
                raise (RequestFailed if passing else UnusableMedia)(
                    f"The server answered {response.status} {response.reason}."
                )
            if (response.length or 0) > max_bytes:
                raise too_large
            with target.open("wb") as file:
                while chunk := response.read(CHUNK_BYTES):
                    file.write(chunk)
                    if file.tell() > max_bytes:
                        raise too_large
        if response.length:
            raise RequestFailed("The server broke off the download.")
    except AddressRefused as error:
        raise UnusableMedia(str(error)) from error
