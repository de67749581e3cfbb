from itertools import count

from django.contrib.auth.models import User

from annotation.models.catalogue import Record, Video, Viewer
from annotation.services import annotations, campaigns, claims, members, queue
from annotation.services.locking import locked

_numbers = count(1)


def make_campaign(frequencies=(5, 4, 3, 2, 1), durations=None, name=None, **settings):
    """Videos v0, v1, ... with the given numbers of records. Nothing is held out unless asked for."""
    campaign = campaigns.create(name or f"Campaign {next(_numbers)}")
    videos = Video.objects.bulk_create(
        Video(campaign=campaign, external_id=f"v{row}", title=f"Video {row}", duration=duration)
        for row, duration in enumerate(durations or [None] * len(frequencies))
    )
    viewers = Viewer.objects.bulk_create(
        Viewer(campaign=campaign, external_id=f"u{row}") for row in range(max(frequencies, default=0))
    )
    Record.objects.bulk_create(
        Record(video=video, viewer=viewer, watched=(row + column) % 2 == 0)
        for row, (video, frequency) in enumerate(zip(videos, frequencies, strict=True))
        for column, viewer in enumerate(viewers[:frequency])
    )
    with locked(campaign.pk) as campaign:
        queue.recount(campaign)
    defaults = {"evaluation_size": 0, "text_encoder": "hashed", "visual_encoder": "stylistic"}
    return campaigns.configure(campaign, defaults | settings)


def make_member(campaign, *roles, name=None):
    roles = roles or ("annotator",)
    user = User.objects.create_user(name or f"{roles[0]}-{next(_numbers)}")
    return members.add_roles(campaign, user, roles)


def tag_next(member, *tags):
    """Claim the next video and submit; returns the annotation."""
    return annotations.submit(claims.claim_next(member), list(tags) or ["cat"])[0]
