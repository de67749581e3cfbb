"""What the pages that hold a tag box share."""

from typing import Any

from annotation.models.tags import MAX_TAG_LENGTH, MAX_TAGS_PER_ANNOTATION, Annotation
from annotation.pages.base import CampaignRequest
from annotation.selectors.workbench import playable


def tag_box_context(request: CampaignRequest) -> dict[str, Any]:
    # Names the browser's store of drafts. Another installation at this address may reuse the numbers.
    scope = f"{request.member.pk}-{request.member.joined_at.timestamp():.0f}"
    return {"scope": scope, "limits": {"length": MAX_TAG_LENGTH, "count": MAX_TAGS_PER_ANNOTATION}}


def annotation_context(request: CampaignRequest, annotation: Annotation) -> dict[str, Any]:
    revisions = list(annotation.revisions.all())
    state = {
        "video": playable(annotation.video),
        "tags": [{"name": given.tag.name} for given in annotation.annotation_tags.all()],
        "revision": revisions[-1].pk,
    }
    return tag_box_context(request) | {"annotation": annotation, "revisions": revisions, "state": state}
