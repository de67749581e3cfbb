from annotation.config.celery import WORK_TASK, app
from annotation.services import job_runner


@app.task(name=WORK_TASK)
def work(lane: str) -> None:
    job_runner.work(lane=lane)
