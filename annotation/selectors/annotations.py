from django.db.models import Prefetch, QuerySet

from annotation.errors import Missing
from annotation.models.campaigns import Campaign
from annotation.models.tags import Annotation, AnnotationTag, Revision


def in_full(annotations: QuerySet[Annotation]) -> QuerySet[Annotation]:
    tags = AnnotationTag.objects.select_related("tag").order_by("pk")
    related = annotations.select_related("video__media", "annotator", "claim")
    return related.prefetch_related(Prefetch("annotation_tags", tags))


def matching(
    campaign: Campaign, status: str = "", annotator: str = "", video_id: str = ""
) -> QuerySet[Annotation]:
    wanted = {"status": status, "annotator__username": annotator, "video__external_id": video_id}
    return campaign.annotations.filter(**{name: value for name, value in wanted.items() if value})


def with_history(annotations: QuerySet[Annotation], pk: int) -> Annotation:
    revisions = Prefetch("revisions", Revision.objects.select_related("author").order_by("pk"))
    if annotation := in_full(annotations).prefetch_related(revisions).filter(pk=pk).first():
        return annotation
    raise Missing("There is no such annotation.")
