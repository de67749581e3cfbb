"""An admin's changes to the vocabulary. Old annotations follow at once, and models at the next round."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Exists, OuterRef

from annotation import storage
from annotation.errors import Conflict, Invalid, Missing
from annotation.models.campaigns import Campaign
from annotation.models.rounds import EvaluationVideo
from annotation.models.tags import AnnotationTag, GoldTag, Tag, VideoTag, tag_key, tag_name
from annotation.services import audit, jobs
from annotation.services.locking import locked
from annotation.services.tags import check_lengths, find_or_create
from annotation.tables.vocabulary import Entry, read_vocabulary

MAX_FILE_BYTES = 50 * 2**20
# Each table that refers to a tag, and the columns that, with the tag, make a row unique.
USES: dict[Any, tuple[str, ...]] = {
    VideoTag: ("video", "source"),
    AnnotationTag: ("annotation",),
    GoldTag: ("video",),
    EvaluationVideo.frozen_tags.through: ("evaluationvideo",),
}


@dataclass(frozen=True)
class Added:
    tags: int
    aliases: int
    known: int


def import_file(campaign: Campaign, file: UploadedFile, actor: User | None) -> Added:
    name = file.name or ""
    if (file.size or 0) > MAX_FILE_BYTES:
        raise Invalid(f"{name}: a vocabulary can be at most {MAX_FILE_BYTES // 2**20} MB.", field="file")
    with storage.scratch_folder() as folder:
        path = folder / f"vocabulary{''.join(PurePath(name[-20:]).suffixes)}"
        path.write_bytes(file.read())
        return add(campaign, read_vocabulary(path, name), actor)


def add(campaign: Campaign, entries: Sequence[Entry], actor: User | None) -> Added:
    """All or nothing. What is there already stays, so it can be repeated."""
    named = {tag_key(entry.name): tag_name(entry.name) for entry in reversed(entries)}
    if "" in named:
        raise Invalid("A tag needs a name.", field="tags")
    aliases = [(tag_name(text), tag_key(entry.name)) for entry in entries for text in entry.aliases]
    check_lengths([*named.values(), *(alias for alias, _ in aliases)], field="tags")
    with locked(campaign.pk) as campaign:
        before = campaign.tags.count()
        tags = find_or_create(campaign, named.values())
        made = campaign.tags.count() - before
        added = Added(made, _add_aliases(campaign, [(a, tags[key]) for a, key in aliases]), len(named) - made)
        blocked = [tags[tag_key(entry.name)] for entry in entries if entry.blocked]
        for tag in blocked:
            tag.blocked = True
        Tag.objects.bulk_update(blocked, ["blocked"], batch_size=500)
        _changed(
            campaign, actor, f"Added to the vocabulary. Tags: {added.tags:,}; aliases: {added.aliases:,}"
        )
        return added


def change(tag: Tag, actor: User | None, *, name: str | None = None, blocked: bool | None = None) -> None:
    """A renamed tag keeps its old name as an alias. A blocked one cannot be given and is not learned from."""
    with _editing(tag) as campaign:
        if name is not None and tag_name(name) != tag.name:
            old = tag.name
            _rename(campaign, tag, _checked(name, field="name"))
            _changed(campaign, actor, f"Renamed the tag “{old}” to “{tag}”")
        if blocked is not None and blocked != tag.blocked:
            tag.blocked = blocked
            tag.save(update_fields=["blocked"])
            _changed(campaign, actor, f"{'Blocked' if blocked else 'Unblocked'} the tag “{tag}”")


def merge(tag: Tag, into: str, actor: User | None) -> Tag:
    """Every use of `tag` moves to the tag named, of which it becomes an alias."""
    with _editing(tag) as campaign:
        if (target := find_or_create(campaign, [into], create=False).get(tag_key(into))) is None:
            raise Invalid(f"There is no tag “{into}”. To make one, rename this tag.", field="into")
        if target == tag:
            raise Invalid("A tag cannot be merged into itself.", field="into")
        for model, owner in USES.items():
            twin = model.objects.filter(tag=target, **{column: OuterRef(column) for column in owner})
            model.objects.filter(Exists(twin), tag=tag).delete()
            model.objects.filter(tag=tag).update(tag=target)
        tag.aliases.update(alias_of=target)
        tag.alias_of, tag.blocked = target, False
        tag.save(update_fields=["alias_of", "blocked"])
        _changed(campaign, actor, f"Merged the tag “{tag}” into “{target}”")
        return target


def add_alias(tag: Tag, name: str, actor: User | None) -> None:
    with _editing(tag) as campaign:
        if _add_aliases(campaign, [(alias := _checked(name, field="name"), tag)]):
            _changed(campaign, actor, f"Made “{alias}” an alias of the tag “{tag}”")


def delete(tag: Tag, actor: User | None) -> None:
    """An alias, or a tag that nothing uses."""
    with locked(tag.campaign_id) as campaign:
        if any(model.objects.filter(tag=tag).exists() for model in USES):
            raise Conflict(f"“{tag}” is in use. Block it or merge it instead.", code="tag_in_use")
        tag.delete()
        _changed(campaign, actor, f"Deleted the {'alias' if tag.alias_of_id else 'tag'} “{tag}”")


@contextmanager
def _editing(tag: Tag) -> Iterator[Campaign]:
    with locked(tag.campaign_id) as campaign:
        try:
            tag.refresh_from_db()
        except Tag.DoesNotExist:
            raise Missing("This tag has been deleted.") from None
        if tag.alias_of:
            raise Conflict(f"“{tag}” is an alias of “{tag.alias_of}”. Change that tag.", code="alias")
        yield campaign


def _checked(text: str, field: str) -> str:
    if not (name := tag_name(text)):
        raise Invalid("A tag needs a name.", field=field)
    check_lengths([name], field)
    return name


def _rename(campaign: Campaign, tag: Tag, name: str) -> None:
    old_name, key = tag.name, tag_key(name)
    tag.aliases.filter(key=key).delete()
    if other := campaign.tags.filter(key=key).exclude(pk=tag.pk).first():
        detail = f"There is a tag “{other.alias_of or other}” by that name. Merge the two instead."
        raise Conflict(detail, code="tag_exists", field="name")
    tag.name, tag.key = name, key
    tag.save(update_fields=["name", "key"])
    _add_aliases(campaign, [(old_name, tag)])


def _add_aliases(campaign: Campaign, aliases: Sequence[tuple[str, Tag]]) -> int:
    meaning = find_or_create(campaign, (name for name, _ in aliases), create=False)
    new = []
    for name, tag in aliases:
        if name and (key := tag_key(name)) not in meaning:
            meaning[key] = tag
            new.append(Tag(campaign=campaign, name=name, key=key, alias_of=tag))
        elif name and meaning[key] != tag:
            detail = (
                f"“{name}” cannot be an alias of “{tag}”: it means “{meaning[key]}”. Merge the two instead."
            )
            raise Conflict(detail, code="tag_exists")
    return len(Tag.objects.bulk_create(new))


def _changed(campaign: Campaign, actor: User | None, summary: str) -> None:
    audit.record(campaign, actor, "vocabulary_changed", summary)
    jobs.enqueue(campaign, "suggestions")
