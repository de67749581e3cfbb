"""The order of the queue: each video's price, and its worth divided by that. Call these under the lock."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import connection
from django.db.models import Case, Count, F, FloatField, OuterRef, Q, QuerySet, Subquery, Sum, Value, When
from django.db.models.functions import Cast, Coalesce

from annotation import bulk
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Record, Video
from annotation.selectors.prices import price_of_video


def rerank(campaign: Campaign, videos: QuerySet[Video] | None = None) -> None:
    """Follow a change of rates, lengths or frequencies. Unscored videos get the mean inconsistency."""
    price = price_of_video(campaign)
    worth = Case(
        When(inconsistency=None, then=F("frequency") * Value(float(campaign.mean_inconsistency))),
        default=F("worth"),
        output_field=FloatField(),
    )
    priority = worth / Cast(price, FloatField()) if campaign.cost_aware else worth
    stale = _or_all(campaign, videos).filter(~Q(price=price) | ~Q(worth=worth) | ~Q(priority=priority))
    stale.update(price=price, worth=worth, priority=priority)


def recount(campaign: Campaign, videos: QuerySet[Video] | None = None) -> None:
    """Follow a change to the catalogue. `videos` are those that changed, or whose records did."""
    follow_median_duration(campaign)
    recount_records(campaign, _or_all(campaign, videos))
    totals = campaign.videos.aggregate(videos=Count("*"), records=Sum("frequency", default=0))
    campaign.video_count, campaign.record_count = totals["videos"], totals["records"]
    campaign.save(update_fields=["video_count", "record_count"])


def recount_records(campaign: Campaign, videos: QuerySet[Video]) -> None:
    """Follow a change to these videos' records. It reads no others, as a live log calls it all the time."""
    records = Record.objects.filter(video=OuterRef("pk")).values("video").annotate(count=Count("*"))
    frequency = Coalesce(Subquery(records.values("count")), 0)
    stale = videos.exclude(frequency=frequency)
    if (added := stale.aggregate(added=Sum(frequency - F("frequency")))["added"]) is not None:
        stale.update(frequency=frequency)
        campaign.record_count += added
    campaign.viewer_count = campaign.viewers.count()
    campaign.save(update_fields=["record_count", "viewer_count"])
    rerank(campaign, videos)


def follow_median_duration(campaign: Campaign) -> None:
    """It stands for the lengths that are unknown."""
    lengths = campaign.videos.exclude(duration=None).order_by("duration").values_list("duration", flat=True)
    known = lengths.count()
    middle = [float(length or 0) for length in lengths[(known - 1) // 2 : known // 2 + 1]] if known else []
    median = sum(middle) / len(middle) if middle else None
    if median == campaign.median_duration:
        return
    campaign.median_duration = median
    campaign.save(update_fields=["median_duration"])
    if campaign.cost_per_minute:
        rerank(campaign, campaign.videos.filter(duration=None))


@contextmanager
def staged_scores(scores: Iterable[tuple[int, float | None, float]]) -> Iterator[None]:
    """Load (video, inconsistency, worth) rows before taking the lock, for `publish_scores` to apply."""
    columns = {"id": "bigint PRIMARY KEY", "inconsistency": "double precision", "worth": "double precision"}
    with bulk.staged_rows("new_scores", columns, scores):
        yield


def publish_scores(campaign: Campaign, mean_inconsistency: float) -> None:
    priority = "new_scores.worth / price" if campaign.cost_aware else "new_scores.worth"
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {Video._meta.db_table} AS video"
            f" SET inconsistency = new_scores.inconsistency, worth = new_scores.worth, priority = {priority}"
            " FROM new_scores WHERE video.id = new_scores.id"
            # Much of a catalogue has no records, and the lock is held for each row written.
            " AND (new_scores.inconsistency IS NOT NULL OR video.inconsistency IS NOT NULL)"
        )
    campaign.mean_inconsistency = mean_inconsistency
    campaign.save(update_fields=["mean_inconsistency"])
    rerank(campaign, campaign.videos.filter(inconsistency=None, frequency__gt=0))


def _or_all(campaign: Campaign, videos: QuerySet[Video] | None) -> QuerySet[Video]:
    return campaign.videos.all() if videos is None else videos
