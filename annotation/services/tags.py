"""From text to the campaign's tags."""

from collections.abc import Iterable
from itertools import islice

from django.db.models import QuerySet

from annotation.errors import Invalid
from annotation.models.campaigns import Campaign
from annotation.models.tags import MAX_TAG_LENGTH, MAX_TAGS_PER_ANNOTATION, Tag, tag_key, tag_name
from annotation.prepared import prepared

LOOKUP_CHUNK = 100


@prepared
def _tags_with_keys(campaign_id: int, *keys: str) -> QuerySet[Tag]:
    return Tag.objects.filter(campaign_id=campaign_id, key__in=keys).select_related("alias_of")


def find_or_create(campaign: Campaign, texts: Iterable[str], *, create: bool = True) -> dict[str, Tag]:
    """The tag that each text stands for, by `tag_key`, with aliases followed. Call it under the lock."""
    names: dict[str, str] = {}
    for text in texts:
        if key := tag_key(text):
            names.setdefault(key, tag_name(text))
    found: dict[str, Tag] = {}
    keys = iter(names)
    while chunk := list(islice(keys, LOOKUP_CHUNK)):
        found |= {tag.key: tag.alias_of or tag for tag in _tags_with_keys(campaign.pk, *chunk)}
    if create:
        new = [Tag(campaign=campaign, name=name, key=key) for key, name in names.items() if key not in found]
        found |= {tag.key: tag for tag in Tag.objects.bulk_create(new)}
    return {key: found[key] for key in names if key in found}


def resolve_annotation_tags(
    campaign: Campaign, texts: list[str], *, may_create: bool = False
) -> dict[str, Tag]:
    """As `find_or_create`, but refusing what may not be submitted. `may_create` opens a closed vocabulary."""
    names = {tag_key(text): name for text in texts if (name := tag_name(text))}
    if not names:
        raise Invalid("Give at least one tag.", field="tags")
    if len(names) > MAX_TAGS_PER_ANNOTATION:
        raise Invalid(f"A video can have at most {MAX_TAGS_PER_ANNOTATION} tags.", field="tags")
    check_lengths(names.values(), field="tags")
    tags = find_or_create(campaign, texts, create=may_create or not campaign.closed_vocabulary)
    for key, name in names.items():
        if key not in tags:
            raise Invalid(f"“{name}” is not in this campaign's vocabulary.", code="unknown_tag", field="tags")
        if tags[key].blocked:
            raise Invalid(f"“{name}” is blocked in this campaign.", code="blocked_tag", field="tags")
    return tags


def check_lengths(names: Iterable[str], field: str) -> None:
    if long := next((name for name in names if len(name) > MAX_TAG_LENGTH), None):
        raise Invalid(f"“{long[:30]}…” is longer than {MAX_TAG_LENGTH} characters.", field=field)
