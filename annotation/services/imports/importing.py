"""One import, from its files to its report."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field

import numpy as np
from django.contrib.auth.models import User
from django.utils.text import slugify

from annotation import bulk
from annotation.errors import Invalid
from annotation.learning import feature_writing
from annotation.media import VIDEO_SUFFIXES
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import LEFT_TO_TAG
from annotation.models.relevance import RelevanceList
from annotation.services import audit, batches, campaigns, queue
from annotation.services.imports import merging, staging, vectors
from annotation.services.imports.merging import Changes
from annotation.services.imports.sources import Sources
from annotation.services.locking import locked
from annotation.tables.contents import Contents, Index
from annotation.tables.gather import Gatherer
from annotation.tables.options import Options
from annotation.tables.reader import Progress, quiet
from annotation.tables.survey import Finding


@dataclass
class Report:
    files: list[Finding]
    changes: Changes = field(default_factory=Changes)
    problems: list[str] = field(default_factory=list)
    refused: int = 0
    """How many faults there are; `problems` lists only the first."""
    unknown_rows: int = 0
    to_tag: int | None = None

    def summary(self) -> str:
        tallies = vars(self.changes).items()
        parts = [
            f"{name}: {tally.added:,} added, {tally.changed:,} changed" for name, tally in tallies if tally
        ]
        return "; ".join(parts) or "nothing new"


Commit = Callable[[Report], AbstractContextManager[Campaign]]
"""Takes the campaign's lock for the import's one transaction."""


def import_into(
    name: str,
    sources: Sources,
    options: Options,
    *,
    settings: Mapping[str, str] | None = None,
    dry_run: bool = False,
    progress: Progress = quiet,
) -> tuple[Campaign | None, Report]:
    """Make the campaign if it is new. After a dry run or a fault there is no new campaign."""
    campaign = Campaign.objects.filter(slug=slugify(name)).first()
    if campaign:
        campaign.require_writable()
    contents = read(campaign, sources, options, progress)
    if dry_run:
        return campaign, preview(campaign, contents, options, progress)
    contents.problems.raise_if_any()
    with _existing_or_new(campaign, name) as campaign:
        pk = campaign.pk

        @contextmanager
        def commit(report: Report) -> Iterator[Campaign]:
            with locked(pk) as current:
                yield campaigns.configure(current, settings) if settings else current

        report = store(campaign, contents, options, commit, progress=progress)
    campaign.refresh_from_db()
    return campaign, report


@contextmanager
def _existing_or_new(campaign: Campaign | None, name: str) -> Iterator[Campaign]:
    if campaign:
        yield campaign
        return
    # Features are stored in the campaign's folder before the transaction, so it has to exist first.
    campaign = campaigns.create(name)
    try:
        yield campaign
    except BaseException:
        Campaign.objects.filter(pk=campaign.pk, video_count=0, viewer_count=0).delete()
        raise


def read(campaign: Campaign | None, sources: Sources, options: Options, progress: Progress) -> Contents:
    known = campaign.videos.values_list("external_id", flat=True).iterator(20_000) if campaign else ()
    gatherer = Gatherer(options, progress, sources.locate, Contents(video_ids=Index(known)))
    return gatherer.read(sources.files, VIDEO_SUFFIXES, sources.stored_media)


def preview(campaign: Campaign | None, contents: Contents, options: Options, progress: Progress) -> Report:
    """What the rows without faults would change, and the faults."""
    progress("Comparing with the campaign", 0)
    report = Report(contents.findings, unknown_rows=contents.unknown_rows)
    with staging.staged(contents, campaign.pk if campaign else 0):
        try:
            _plan(campaign, contents, options, report, progress)
        except Invalid as fault:
            contents.problems.add(fault.detail)
        report.to_tag = merging.would_be_left_to_tag(
            campaign.pk if campaign else 0, demote_tags=options.tags == "hints"
        )
    report.problems, report.refused = contents.problems.messages, contents.problems.count
    return report


def store(
    campaign: Campaign,
    contents: Contents,
    options: Options,
    commit: Commit,
    *,
    actor: User | None = None,
    progress: Progress = quiet,
) -> Report:
    report = Report(contents.findings, unknown_rows=contents.unknown_rows)
    progress("Comparing with the campaign", 0)
    with ExitStack() as stack:
        stack.enter_context(staging.staged(contents, campaign.pk))
        _plan(campaign, contents, options, report, progress)
        changes, rows, block = report.changes, contents.features, None
        if rows and changes.features:
            matrices = vectors.blocks(rows, options, "Storing features", progress)
            block = stack.enter_context(feature_writing.staged_ready_made(campaign, matrices))
        progress("Saving", 0)
        with bulk.large_cache(), commit(report) as campaign:
            merging.merge(campaign, changes, demote_tags=options.tags == "hints")
            if rows and block:
                if options.replace_features:
                    feature_writing.discard_all(campaign)
                feature_writing.attach_ready_made(campaign, block, _feature_pks(contents))
            _store_relevance(campaign, contents)
            _follow(campaign, changes)
            report.to_tag = left_to_tag(campaign)
            names = [finding.name for finding in report.files if finding.kind]
            audit.record(campaign, actor, "imported", f"Imported {report.summary()}", files=names[:100])
    return report


def left_to_tag(campaign: Campaign) -> int:
    return campaign.videos.filter(LEFT_TO_TAG).count()


def _plan(
    campaign: Campaign | None, contents: Contents, options: Options, report: Report, progress: Progress
) -> None:
    report.changes = merging.plan(len(contents.videos))
    if contents.features:
        pks = _feature_pks(contents)
        report.changes.features = vectors.compare(campaign, contents.features, pks, options, progress)


def _feature_pks(contents: Contents) -> np.ndarray:
    numbers = contents.features.videos if contents.features else np.empty(0, int)
    return np.asarray(staging.stored_video_ids(len(contents.video_ids))[numbers[numbers >= 0]])


def _store_relevance(campaign: Campaign, contents: Contents) -> None:
    if not contents.relevance:
        return
    pks, numbers = staging.stored_video_ids(len(contents.video_ids)).tolist(), contents.video_ids.numbers
    stored = dict(RelevanceList.objects.filter(video__campaign=campaign).values_list("video_id", "relevant"))
    given = {
        pks[numbers[query]]: [pks[numbers[name]] for name in names]
        for query, names in contents.relevance.items()
    }
    if changed := [
        RelevanceList(video_id=pk, relevant=names) for pk, names in given.items() if stored.get(pk) != names
    ]:
        RelevanceList.objects.bulk_create(
            changed,
            batch_size=2000,
            update_conflicts=True,
            unique_fields=["video"],
            update_fields=["relevant"],
        )
        campaign.bump("catalogue_version")


def _follow(campaign: Campaign, changes: Changes) -> None:
    if log_changed := changes.records or changes.viewers:
        campaign.bump("records_version")
    if changes.videos:
        campaign.bump("catalogue_version")
        queue.recount(campaign, staging.stored_videos())
    elif log_changed:
        queue.recount_records(campaign, staging.stored_videos())
    if any(vars(changes).values()) and batches.can_learn(campaign):
        batches.start_round(campaign)
