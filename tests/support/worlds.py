"""Campaigns and corpora made from generated data with planted tastes."""

from dataclasses import replace

import numpy as np

from annotation.learning.feature_writing import attach_ready_made, staged_ready_made
from annotation.models.catalogue import Record, Video, Viewer
from annotation.services import annotations, campaigns, claims, job_runner, jobs, queue
from annotation.services.locking import locked
from recommender.dataset import no_columns
from recommender.round import Method
from recommender.simulation import Corpus
from tests.support.factories import make_campaign, make_member
from tests.support.synthetic import Shape, generate

SMALL = Shape(
    videos=120, viewers=40, records=2000, visual_width=16, tags=40, tags_per_video=5, visual_signal=0.5
)


def quick_method(model):
    return Method(model, options={} if model == "default" else {"epochs": 1})


def without_tags(data):
    return replace(
        data, tag_keys=data.tag_keys[:0], tags=no_columns(data.video_count), tag_vectors=data.tag_vectors[:0]
    )


def true_tags(world):
    return [[f"tag{tag}" for tag in row] for row in world.tags.tolil().rows]


def make_corpus(world, **changes):
    columns = {
        "log": world.records,
        "tags": true_tags(world),
        "profiles": [{}] * world.shape.viewers,
        "features": world.visual(),
        "has_features": np.ones(world.shape.videos, bool),
        "captions": [""] * world.shape.videos,
    }
    return Corpus.from_columns(**columns | changes, encoder="hashed")


class LiveWorld:
    """A campaign, and an annotator who knows every video's true tags."""

    def __init__(self, shape=SMALL, *, features=True, watches_only=False, **settings):
        self.world = generate(shape)
        self.tags = true_tags(self.world)
        self.campaign = make_campaign(())
        self.videos = Video.objects.bulk_create(
            Video(
                campaign=self.campaign, external_id=f"v{row}", title=" ".join(f"word{word}" for word in words)
            )
            for row, words in enumerate(self.world.title_words)
        )
        self.viewers = Viewer.objects.bulk_create(
            Viewer(campaign=self.campaign, external_id=f"u{row}", profile={"age": str(age)})
            for row, age in enumerate(self.world.profiles["age"])
        )
        log = self.world.records
        log = log.select(log.watched) if watches_only else log
        self.add_records(
            (self.viewers[viewer], self.videos[video], watched)
            for viewer, video, watched in zip(log.viewer, log.video, log.watched, strict=True)
        )
        if features:
            self.add_features(self.videos, self.world.visual())
        self.configure(**{"evaluation_size": 15, "batch_size": 10} | settings)
        self.annotator = make_member(self.campaign)

    def configure(self, **settings):
        self.campaign = campaigns.configure(self.campaign, settings)

    def add_records(self, rows):
        Record.objects.bulk_create(
            (Record(viewer=viewer, video=video, watched=watched) for viewer, video, watched in rows),
            ignore_conflicts=True,
        )
        self.changed("catalogue_version", "records_version")

    def changed(self, *versions):
        with locked(self.campaign.pk) as campaign:
            queue.recount(campaign)
            campaign.bump(*versions)

    def add_features(self, videos, matrix):
        with staged_ready_made(self.campaign, [matrix]) as block, locked(self.campaign.pk) as campaign:
            attach_ready_made(campaign, block, [video.pk for video in videos])

    def tag(self, count):
        """Returns the annotations."""
        done = []
        for _ in range(count):
            claim = claims.claim_next(self.annotator)
            done.append(annotations.submit(claim, self.tags[int(claim.video.external_id[1:])])[0])
        return done

    def run_round(self):
        """Returns the job, which may have failed."""
        job = jobs.enqueue(self.campaign, "round")
        job_runner.work(campaign=self.campaign, kind="round")
        job.refresh_from_db()
        self.campaign.refresh_from_db()
        return job

    def next_round(self):
        job = self.run_round()
        assert job.state == "done", job.error
        return self.campaign.active_round
