"""Serves a video, its poster and its storyboard to whoever holds a signed link."""

from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponseForbidden, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_safe
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import NotARegularFileError, StaticFile

from annotation import storage
from annotation.selectors.media import linked_media


@login_not_required
@require_safe
def media_file(request: HttpRequest, token: str, part: str) -> HttpResponseBase:
    if not (linked := linked_media(token)):
        return HttpResponseForbidden("This link has expired.", content_type="text/plain")
    media, seconds = linked
    if part == "video":
        source, content_type = media.playable, f"video/{media.format}"
    elif part in ("poster", "storyboard"):
        source, content_type = f"{storage.STORED_SOURCE_PREFIX}{media.folder}/{part}.jpg", "image/jpeg"
    else:
        raise Http404

    path = source.removeprefix(storage.STORED_SOURCE_PREFIX)
    if path != source:
        if not storage.is_local():
            options = {"parameters": {"ResponseContentType": content_type}, "expire": seconds}
            return HttpResponseRedirect(default_storage.url(path, **options))
        path = default_storage.path(path)
    headers = [("Content-Type", content_type), ("Cache-Control", f"private, max-age={seconds}")]
    try:
        # Django's own FileResponse ignores Range, without which a browser cannot seek.
        return WhiteNoiseMiddleware.serve(StaticFile(path, [*headers, ("Accept-Ranges", "bytes")]), request)
    except NotARegularFileError:
        raise Http404("The file has been moved or deleted.") from None
