import re
from decimal import Decimal
from pathlib import PurePosixPath

from django.db import models
from django.db.models import Q

from annotation.models.campaigns import Campaign
from annotation.models.money import money_field
from annotation.storage import CAMPAIGNS, STORED_SOURCE_PREFIX

MAX_ID_LENGTH = 255
# PostgreSQL holds no null character, and UTF-8 no half of a surrogate pair.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# An upload is stored under a digest, and its id keeps the name that it came with.
UPLOADED = re.compile(rf"{STORED_SOURCE_PREFIX}{CAMPAIGNS}/\d+/uploads/")

USABLE = Q(exclusion="") & ~Q(media_state="failed")
LEFT_TO_TAG = USABLE & ~Q(state="tagged")
# Filter and sort by exactly these, or the database will not use the queue's index.
CLAIMABLE = Q(state="open", exclusion="") & ~Q(media_state="pending") & ~Q(media_state="failed")
TO_PREPARE = Q(media_state="pending")
TO_ENCODE = Q(media_state="ready", has_features=False)
# Each has an index of its own, in the order of the ids.
LISTS = {
    "tagged": Q(state="tagged"),
    "claimed": Q(state="claimed"),
    "pinned": Q(pinned=True),
    "excluded": ~Q(exclusion=""),
    "held_out": Q(held_out=True),
    "own_cost": Q(cost__isnull=False),
    "failed": Q(media_state="failed"),
    "playable": Q(media_state="ready"),
}
QUEUE_ORDER = ("-held_out", "-pinned", "-priority", "id")


def is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


class Video(models.Model):
    """Columns have database defaults, so that a bulk import need not name them all."""

    class State(models.TextChoices):
        OPEN = "open"
        CLAIMED = "claimed"
        TAGGED = "tagged"

    class Exclusion(models.TextChoices):
        ADMIN = "admin", "Excluded by an admin"
        UNPLAYABLE = "unplayable", "Won't play"
        UNSUITABLE = "unsuitable", "Unsuitable"

    class MediaState(models.TextChoices):
        NONE = "none", "No file"
        PENDING = "pending"
        READY = "ready"
        FAILED = "failed"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="videos", db_index=False)
    external_id = models.CharField(max_length=MAX_ID_LENGTH)
    title = models.TextField(default="", db_default="")
    description = models.TextField(default="", db_default="")
    duration = models.FloatField(null=True)
    cost = money_field(null=True)

    # An absolute path, an http(s) URL, or "storage:" and a name in the file store.
    source = models.TextField(default="", db_default="")
    media_state = models.CharField(max_length=10, choices=MediaState, default="none", db_default="none")
    media_error = models.TextField(default="", db_default="")
    has_features = models.BooleanField(default=False, db_default=False)

    state = models.CharField(max_length=10, choices=State, default="open", db_default="open")
    exclusion = models.CharField(max_length=12, choices=Exclusion, default="", db_default="", blank=True)
    held_out = models.BooleanField(default=False, db_default=False)
    pinned = models.BooleanField(default=False, db_default=False)
    gold = models.BooleanField(default=False, db_default=False)
    wants_overlap = models.BooleanField(default=False, db_default=False)

    frequency = models.PositiveIntegerField(default=0, db_default=0)
    inconsistency = models.FloatField(null=True)
    worth = models.FloatField(default=0, db_default=0)
    price = money_field(default=Decimal(1), db_default=Decimal(1))
    priority = models.FloatField(default=0, db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "external_id"], name="one_video_id")]
        indexes = [
            models.Index(fields=["campaign", *QUEUE_ORDER], condition=CLAIMABLE, name="video_queue"),
            models.Index(fields=["campaign", "price"], condition=CLAIMABLE, name="video_queue_by_price"),
            models.Index(fields=["campaign", *QUEUE_ORDER], condition=TO_PREPARE, name="video_to_prepare"),
            models.Index(fields=["campaign", *QUEUE_ORDER], condition=TO_ENCODE, name="video_to_encode"),
            models.Index(fields=["campaign"], condition=Q(gold=True), name="video_gold"),
            models.Index(fields=["campaign"], condition=Q(wants_overlap=True), name="video_overlap"),
            *(
                models.Index(fields=["campaign", "external_id"], condition=condition, name=f"video_{name}")
                for name, condition in LISTS.items()
            ),
        ]

    def __str__(self) -> str:
        return self.title or self.external_id

    @property
    def file_name(self) -> str:
        """The last part of the source, less an address's query, which may hold a secret."""
        if UPLOADED.match(self.source):
            suffix = PurePosixPath(self.source).suffix
            return self.external_id.rpartition("/")[2].removesuffix(suffix) + suffix
        source = self.source.partition("?")[0] if is_address(self.source) else self.source
        return source.rpartition("/")[2]


class Viewer(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="viewers", db_index=False)
    external_id = models.CharField(max_length=MAX_ID_LENGTH)
    profile = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "external_id"], name="one_viewer_id")]


class Record(models.Model):
    pk = models.CompositePrimaryKey("viewer", "video")
    viewer = models.ForeignKey(Viewer, models.CASCADE, related_name="records", db_index=False)
    video = models.ForeignKey(Video, models.CASCADE, related_name="records")
    watched = models.BooleanField()
