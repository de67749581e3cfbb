from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotation.models.campaigns import Campaign
from annotation.models.tags import Tag, VideoTag, tag_key


def tags_with_use(campaign: Campaign, search: str = "") -> QuerySet[Tag]:
    """The tags that are not aliases, each with `videos`: the number that have it, or have it as a hint."""
    uses = VideoTag.objects.filter(tag=OuterRef("pk")).values("tag")
    videos = Coalesce(Subquery(uses.annotate(count=Count("video", distinct=True)).values("count")), 0)
    tags = campaign.tags.filter(alias_of=None)
    if key := tag_key(search):
        matching = campaign.tags.filter(key__contains=key)
        tags = tags.filter(pk__in=matching.values(meant=Coalesce("alias_of", "pk")))
    return tags.annotate(videos=videos)


def type_ahead(campaign: Campaign) -> dict[str, object]:
    """All that a tag box needs, so that typing never waits for the server."""
    tags = list(tags_with_use(campaign).order_by("-videos", "key").values_list("name", "blocked"))
    aliases = campaign.tags.exclude(alias_of=None).order_by("pk").values("name", "alias_of__name")
    return {
        "closed": campaign.closed_vocabulary,
        "tags": [name for name, blocked in tags if not blocked],
        "blocked": [name for name, blocked in tags if blocked],
        "aliases": [{"name": alias["name"], "tag": alias["alias_of__name"]} for alias in aliases],
    }
