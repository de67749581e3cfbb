"""Changing a campaign's features: write the files first, then attach them under the campaign's lock."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from annotation import storage
from annotation.learning.feature_files import read_array, write_array, write_rows
from annotation.learning.features import Features
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.features import READY_MADE, DiscardedFolder, FeatureBlock, Whitening
from recommender.encoders.visual import VideoFeatures
from recommender.encoders.whitening import WHITENED_ENCODERS, fit_whitening

KEYS_IN_QUERY = 5_000
MERGE_BLOCKS = 16
MERGE_SIZES = ((0, 128), (128, 2048))
WHITENING_VIDEOS = 2_048
WHITENING_FRAMES_OF_VIDEO = 10


@contextmanager
def staged_ready_made(campaign: Campaign, matrices: Iterable[np.ndarray]) -> Iterator[FeatureBlock]:
    """Store imported vectors, unseen by readers. Their files go again unless `attach_ready_made` commits."""
    folder = storage.new_name(campaign.pk, "features")
    try:
        write_rows(folder, "pooled", matrices, np.float32)
        rows, width = read_array(folder, "pooled").shape
        yield FeatureBlock(campaign=campaign, encoder=READY_MADE, width=width, rows=rows, folder=folder)
    finally:
        if not FeatureBlock.objects.filter(folder=folder).exists():
            storage.delete_folder(folder)


def attach_ready_made(campaign: Campaign, block: FeatureBlock, video_pks: ArrayLike) -> None:
    """Give each staged row to its video."""
    keys, stored = np.asarray(video_pks, np.int64), Features(campaign)
    if stored and np.isin(stored.video_pks, keys).all():
        _discard_blocks(campaign)
    elif stored:
        # A worker may have encoded a video since the import was checked.
        stored.require_ready_made(block.width, "The import")
    write_array(block.folder, "videos", keys)
    attach(campaign, block, keys.tolist())


def stage_encoded(
    campaign: Campaign, encoder: str, video_pks: Sequence[int], features: Sequence[VideoFeatures]
) -> FeatureBlock:
    pooled = np.stack([video.pooled for video in features])
    return _stage(campaign, encoder, video_pks, pooled, (video.frames for video in features))


def attach(campaign: Campaign, block: FeatureBlock, video_pks: Iterable[int]) -> None:
    block.save()
    keys = iter(video_pks)
    while some := list(islice(keys, KEYS_IN_QUERY)):
        Video.objects.filter(pk__in=some, has_features=False).update(has_features=True)
    campaign.bump("features_version")


def discard_all(campaign: Campaign) -> None:
    _discard_blocks(campaign)
    campaign.videos.filter(has_features=True).update(has_features=False)
    campaign.bump("features_version")


def discard(folders: Iterable[str]) -> None:
    DiscardedFolder.objects.bulk_create(DiscardedFolder(name=folder) for folder in folders)


def stage_merged(campaign: Campaign) -> tuple[FeatureBlock, list[FeatureBlock]] | None:
    """One block to stand for many small ones, which would each cost a reader a request."""
    blocks = campaign.feature_blocks.exclude(encoder=READY_MADE)
    for least, most in MERGE_SIZES:
        if blocks.filter(rows__gte=least, rows__lt=most).count() < MERGE_BLOCKS:
            continue
        stored = Features(campaign, whiten=False)
        small = [place for place, block in enumerate(stored.blocks) if least <= block.rows < most]
        keys = stored.video_pks[np.isin(stored.block_of, small)].tolist()
        if keys and stored.has_frames:
            merged = _stage(campaign, stored.encoder, keys, stored.pooled(keys), map(stored.frames, keys))
            return merged, [stored.blocks[place] for place in small]
    return None


def attach_merged(campaign: Campaign, merged: FeatureBlock, parts: Sequence[FeatureBlock]) -> None:
    folders = [part.folder for part in parts]
    current = campaign.feature_blocks.filter(folder__in=folders)
    if current.count() < len(parts):  # another worker was first
        discard([merged.folder])
        return
    current.delete()
    discard(folders)
    # In the newest part's place, so that a block which came meanwhile still wins.
    merged.pk = max(part.pk for part in parts)
    merged.save()


def stage_whitening(campaign: Campaign) -> Whitening | None:
    """Fitted afresh whenever the number of videos has doubled, until there are enough."""
    if not campaign.feature_blocks.filter(encoder__in=WHITENED_ENCODERS).exists():
        return None
    fitted_on = Whitening.objects.filter(campaign=campaign).values_list("videos", flat=True).first() or 0
    if fitted_on >= WHITENING_VIDEOS or campaign.videos.filter(has_features=True).count() < 2 * fitted_on:
        return None
    stored = Features(campaign, whiten=False)
    sequences = map(stored.frames, stored.video_pks[:: -(-len(stored) // WHITENING_VIDEOS)].tolist())
    whitening = fit_whitening(
        np.concatenate([f[:: -(-len(f) // WHITENING_FRAMES_OF_VIDEO)] for f in sequences])
    )
    folder = storage.new_name(campaign.pk, "features")
    for name, array in whitening.to_arrays().items():
        write_array(folder, name, array)
    return Whitening(campaign=campaign, folder=folder, videos=len(stored))


def attach_whitening(campaign: Campaign, whitening: Whitening) -> None:
    if not campaign.feature_blocks.filter(encoder__in=WHITENED_ENCODERS).exists():
        discard([whitening.folder])
        return
    former = Whitening.objects.filter(campaign=campaign)
    discard(former.values_list("folder", flat=True))
    former.delete()
    whitening.save()
    campaign.bump("features_version")


def _discard_blocks(campaign: Campaign) -> None:
    for stored in (campaign.feature_blocks.all(), Whitening.objects.filter(campaign=campaign)):
        discard(stored.values_list("folder", flat=True))
        stored.delete()


def _stage(
    campaign: Campaign,
    encoder: str,
    video_pks: Sequence[int],
    pooled: np.ndarray,
    frames: Iterable[np.ndarray],
) -> FeatureBlock:
    folder = storage.new_name(campaign.pk, "features")
    write_array(folder, "videos", np.array(video_pks, np.int64))
    write_array(folder, "pooled", pooled.astype(np.float32))
    write_array(folder, "counts", np.array(write_rows(folder, "frames", frames, np.float16)))
    return FeatureBlock(
        campaign=campaign, encoder=encoder, width=pooled.shape[1], rows=len(pooled), folder=folder
    )
