from django.db.models import Prefetch, QuerySet

from annotation.errors import Missing
from annotation.models.tags import Annotation, AnnotationTag, Revision


def in_full(annotations: QuerySet[Annotation]) -> QuerySet[Annotation]:
    tags = AnnotationTag.objects.select_related("tag").order_by("pk")
    related = annotations.select_related("video__media", "annotator", "claim")
    return related.prefetch_related(Prefetch("annotation_tags", tags))


def with_history(annotations: QuerySet[Annotation], pk: int) -> Annotation:
    revisions = Prefetch("revisions", Revision.objects.select_related("author").order_by("pk"))
    if annotation := in_full(annotations).prefetch_related(revisions).filter(pk=pk).first():
        return annotation
    raise Missing("There is no such annotation.")
