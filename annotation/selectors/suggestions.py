from annotation.models.campaigns import Campaign
from annotation.models.tags import VideoTag

OFFERED = 9


def suggest(campaign: Campaign, video_pk: int) -> list[str]:
    hints = VideoTag.objects.filter(video=video_pk, source=VideoTag.Source.HINT, tag__blocked=False)
    return list(hints.order_by("pk").values_list("tag__name", flat=True)[:OFFERED])
