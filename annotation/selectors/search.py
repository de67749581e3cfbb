"""Finding videos by their words, through the index that migration 0002 makes."""

import re
import unicodedata

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from annotation.models.catalogue import Video

MOST_WORDS = 12
# A shorter beginning would match much of the index.
SHORTEST_PREFIX = 3


def matching_keys(videos: QuerySet[Video], text: str, after: int, limit: int) -> list[int]:
    """Of `videos`, in the order of their import, those in which each word of `text` begins a word."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text))[:MOST_WORDS]
    if not words:
        return []
    if connection.vendor == "sqlite":
        match = "video_text MATCH %s"
        terms = " ".join(f'"{word}"{"*" * (len(word) >= SHORTEST_PREFIX)}' for word in words)
    else:
        match = "words @@ to_tsquery('simple', %s)"
        terms = " & ".join(f"{word}{':*' * (len(word) >= SHORTEST_PREFIX)}" for word in words)
    wanted, values = (
        videos.filter(pk=RawSQL("video_text.rowid", [])).order_by().values("pk").query.sql_with_params()
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT rowid FROM video_text WHERE {match} AND rowid > %s AND EXISTS ({wanted})"
            " ORDER BY rowid LIMIT %s",
            [terms, after, *values, limit],
        )
        return [key for (key,) in cursor.fetchall()]
