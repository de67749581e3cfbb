"""Every kind of job. Handlers are named, not imported, so that the web process stays light."""

from dataclasses import dataclass

from annotation.models.jobs import Lane


@dataclass(frozen=True)
class JobKind:
    label: str
    lane: Lane
    handler: str
    max_attempts: int = 3


JOB_KINDS = {
    "round": JobKind("Round", Lane.ROUNDS, "annotation.services.rounds.run_job"),
    "media": JobKind("Videos", Lane.MEDIA, "annotation.services.media_job.run_job"),
    "captions": JobKind(
        "Titles and descriptions", Lane.BACKGROUND, "annotation.services.rounds.embed_captions_job"
    ),
    "import": JobKind("Import", Lane.IMPORTS, "annotation.services.uploads.run_job"),
    "serving": JobKind("Recommendations", Lane.BACKGROUND, "annotation.services.serving.run_job"),
    "relevance": JobKind(
        "Comparison of relevance methods", Lane.BACKGROUND, "annotation.services.serving.compare_job"
    ),
    "suggestions": JobKind("Tag suggestions", Lane.BACKGROUND, "annotation.services.suggestions.run_job"),
    "analysis": JobKind("Forecast", Lane.BACKGROUND, "annotation.services.analysis.run_job"),
    "replay": JobKind("Strategy comparison", Lane.BACKGROUND, "annotation.services.replay.run_job"),
    "delete": JobKind("Deletion", Lane.BACKGROUND, "annotation.services.deletion.run_job", max_attempts=10),
    "webhook": JobKind("Webhook", Lane.BACKGROUND, "annotation.services.webhooks.run_job", max_attempts=8),
}
