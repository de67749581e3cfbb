"""Gold videos: their answers, and the pause of an annotator who strays from them."""

from django.contrib.auth.models import User

from annotation.errors import Conflict
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.tags import GoldTag, VideoTag
from annotation.selectors import agreement
from annotation.services import audit, jobs
from annotation.services.locking import locked
from annotation.services.tags import resolve_annotation_tags

PAUSE_REASON = "Your recent tags differ from what this campaign expects. An admin will look at them."


def make_gold(video: Video, texts: list[str] | None, actor: User | None) -> Video:
    """The answer is `texts`, or else the tags that the video has now."""
    with locked(video.campaign_id) as campaign:
        video.refresh_from_db()
        if video.state == Video.State.CLAIMED:
            raise Conflict(
                "Someone is tagging this video. Try again when they have finished.", code="claimed"
            )
        if not (texts := texts or list(video.video_tags.in_use().values_list("tag__name", flat=True))):
            raise Conflict("This video has no tags yet, so give its answer.", code="no_tags", field="tags")
        tags = set(resolve_annotation_tags(campaign, texts, may_create=True).values())
        video.gold_tags.all().delete()
        GoldTag.objects.bulk_create(GoldTag(video=video, tag=tag) for tag in tags)
        if video.state == Video.State.OPEN:
            known = (VideoTag(video=video, tag=tag, source=VideoTag.Source.IMPORTED) for tag in tags)
            VideoTag.objects.bulk_create(known, ignore_conflicts=True)
        video.gold, video.state, video.wants_overlap = True, Video.State.TAGGED, False
        video.save(update_fields=["gold", "state", "wants_overlap"])
        audit.record(campaign, actor, "gold_set", f"Made “{video}” gold", video_id=video.external_id)
        # Suggestions that were learned from this video would hand out its answer.
        jobs.enqueue(campaign, "suggestions")
        return video


def unmake_gold(video: Video, actor: User | None) -> None:
    with locked(video.campaign_id) as campaign:
        if campaign.videos.filter(pk=video.pk, gold=True).update(gold=False):
            video.gold_tags.all().delete()
            audit.record(campaign, actor, "gold_unset", f"“{video}” is no longer gold")


def pause_if_below_threshold(campaign: Campaign, annotator_id: int) -> None:
    """Call it under the lock."""
    if not campaign.gold_threshold:
        return
    fresh = agreement.gold_annotations(campaign).filter(annotator=annotator_id, led_to_pause=False)
    scores = agreement.gold_scores(campaign, fresh).get(annotator_id, [])
    score = agreement.gold_score(scores) or 0
    if len(scores) < agreement.FEWEST_TO_PAUSE or score >= campaign.gold_threshold:
        return
    fresh.update(led_to_pause=True)
    if campaign.members.filter(user=annotator_id, pause_reason="").update(pause_reason=PAUSE_REASON):
        name = User.objects.get(pk=annotator_id).username
        summary = f"Paused {name}: gold score {score:.0%}, below {campaign.gold_threshold:.0%}"
        audit.record(campaign, None, "annotator_paused", summary, score=score)
