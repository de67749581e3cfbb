from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.errors import Invalid
from annotation.models.jobs import Job, Lane
from annotation.services import job_runner, jobs, sweeper
from annotation.services.job_kinds import JOB_KINDS, JobKind
from tests.support.factories import make_campaign

pytestmark = pytest.mark.django_db


@pytest.fixture
def campaign():
    return make_campaign()


@pytest.fixture
def handle_with(monkeypatch):
    def register(handler):
        monkeypatch.setattr(jobs, "trial_handler", handler, raising=False)
        monkeypatch.setitem(
            JOB_KINDS, "trial", JobKind("Trial", Lane.ROUNDS, f"{jobs.__name__}.trial_handler")
        )

    return register


def work_now():
    Job.objects.update(run_after=timezone.now())
    job_runner.work(kind="trial")


def lapse():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    sweeper.take_back_lapsed()


def test_asking_twice_queues_one_job(campaign):
    assert jobs.enqueue(campaign, "round") == jobs.enqueue(campaign, "round")


def test_an_import_does_not_wait_for_the_worker_that_trains_recommendations(campaign):
    assert jobs.enqueue(campaign, "import").lane != jobs.enqueue(campaign, "serving").lane


def test_a_job_asked_for_while_its_twin_runs_waits_for_it(campaign, handle_with):
    events = []

    def handler(run):
        events.append("start")
        if len(events) == 1:
            jobs.enqueue(campaign, "trial")
            job_runner.work(kind="trial")
        events.append("end")

    handle_with(handler)
    jobs.enqueue(campaign, "trial")
    work_now()
    assert events == ["start", "end", "start", "end"]


def test_a_failing_job_is_tried_three_times_and_says_why(campaign, handle_with):
    handle_with(lambda run: 1 / 0)
    job, states = jobs.enqueue(campaign, "trial"), []
    for _ in range(3):
        work_now()
        job.refresh_from_db()
        states.append(job.state)
    assert states == ["queued", "queued", "failed"]
    assert job.error == "ZeroDivisionError: division by zero"


def test_a_refusal_is_not_tried_again(campaign, handle_with):
    def handler(run):
        raise Invalid("Row 3 is wrong.")

    handle_with(handler)
    jobs.enqueue(campaign, "trial")
    work_now()
    assert list(Job.objects.values_list("state", "attempts", "error")) == [("failed", 1, "Row 3 is wrong.")]


def test_a_worker_that_lost_its_lease_stores_nothing(campaign, handle_with):
    stored = []

    def handler(run):
        if run.job.attempts == 1:
            lapse()
        with run.commit():
            stored.append(run.job.attempts)

    handle_with(handler)
    jobs.enqueue(campaign, "trial")
    work_now()
    assert stored == [2]
    assert Job.objects.get().state == "done"


def test_stopping_a_worker_requeues_its_job_without_using_up_an_attempt(campaign, handle_with):
    def handler(run):
        raise SystemExit

    handle_with(handler)
    jobs.enqueue(campaign, "trial")
    with pytest.raises(SystemExit):
        work_now()
    assert list(Job.objects.values_list("state", "attempts")) == [("queued", 0)]
