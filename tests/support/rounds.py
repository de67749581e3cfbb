"""Rounds whose predictions are planted, so that their statistics are known without training a model."""

from decimal import Decimal

import numpy as np

from annotation.learning.stored import write_arrays
from annotation.models.campaigns import Campaign
from annotation.models.rounds import EvaluationSet, Round
from annotation.services import job_runner, jobs
from recommender.metrics import auc
from tests.support.factories import make_campaign

VIDEOS, RECORDS = 40, 4000
RISING = (0.3, 0.6, 0.8, 0.95, 1.05)


def measured_campaign(skills=RISING, videos=400, **settings):
    campaign = make_campaign([1] * videos, batch_size=10, **settings)
    renew_evaluation(campaign)
    for skill in skills:
        add_round(campaign, skill)
    return campaign


def renew_evaluation(campaign):
    campaign.evaluation_set = EvaluationSet.objects.create(campaign=campaign, frozen_at=campaign.created_at)
    campaign.save(update_fields=["evaluation_set"])


def add_round(campaign, skill, batch=10, **fields):
    """`skill` is how far watched records score above the others, in standard deviations of the noise."""
    rng = np.random.default_rng(0)
    watched, noise = rng.random(RECORDS) < 0.5, rng.standard_normal(RECORDS)
    main, no_tags = noise + skill * watched, noise + RISING[0] * watched
    records = {"video": np.arange(RECORDS) % VIDEOS, "watched": watched, "weight": np.ones(RECORDS)}
    campaign.refresh_from_db()
    queries = campaign.queries + batch
    spent = Decimal(queries) * campaign.cost_per_video
    Campaign.objects.filter(pk=campaign.pk).update(queries=queries, spent=spent)
    planted = {
        "number": campaign.rounds.count() + 1,
        "queries": queries,
        "spent": spent,
        "tagged": queries,
        "model": "default",
        "strategy": "mval",
        "evaluation_set": campaign.evaluation_set,
        "auc": auc(watched, main),
        "auc_no_tags": auc(watched, no_tags),
        "auc_tags_hidden": 0.57,
        "auc_viewer_bias": 0.52,
        "viewer_auc": 0.6,
        "predictions_file": write_arrays(campaign.pk, "predictions", records | {"main": main}),
        "no_tags_file": write_arrays(campaign.pk, "predictions", {"no_tags": no_tags}),
    }
    finished = Round.objects.create(campaign=campaign, **planted | fields)
    Campaign.objects.filter(pk=campaign.pk).update(active_round=finished)
    job = jobs.enqueue(campaign, "analysis")
    job_runner.work(kind="analysis")
    job.refresh_from_db()
    assert job.state == "done", job.error
    campaign.refresh_from_db()
    return finished
