from contextlib import suppress
from itertools import chain, zip_longest

from annotation.learning import suggestions
from annotation.models.campaigns import Campaign
from annotation.models.tags import Suggester, VideoTag

OFFERED = 9
# Once this many videos are tagged, zero-shot keeps only the last places, for tags that nobody has used yet.
ENOUGH_EXAMPLES = 100
ZERO_SHOT_PLACES = 2


def suggest(campaign: Campaign, video_pk: int) -> list[str]:
    """Every imported hint, then the likeliest other tags, as the vocabulary has them now."""
    hinted = VideoTag.objects.filter(video=video_pk, source=VideoTag.Source.HINT).order_by("pk")
    hints = _names(campaign, list(hinted.values_list("tag", flat=True)))
    stored = {suggester.kind: suggester for suggester in campaign.suggesters.all()}
    learned, zero_shot, examples = [], [], 0
    # A job may have replaced the file in this instant.
    with suppress(FileNotFoundError):
        if found := stored.get(Suggester.Kind.LEARNED):
            keys, examples = suggestions.learned_tags(found, video_pk)
            learned = _names(campaign, keys)
        if found := stored.get(Suggester.Kind.ZERO_SHOT):
            zero_shot = _names(campaign, suggestions.zero_shot_tags(found, campaign, video_pk))
    if examples < ENOUGH_EXAMPLES:
        ranked = [name for name in chain(*zip_longest(zero_shot, learned)) if name]
    else:
        ranked = [*learned[: OFFERED - ZERO_SHOT_PLACES], *zero_shot, *learned]
    return list(dict.fromkeys([*hints, *ranked]))[: max(OFFERED, len(hints))]


def _names(campaign: Campaign, keys: list[int]) -> list[str]:
    found = campaign.tags.select_related("alias_of").in_bulk(keys)
    tags = (found[key].alias_of or found[key] for key in keys if key in found)
    return [tag.name for tag in tags if not tag.blocked]
