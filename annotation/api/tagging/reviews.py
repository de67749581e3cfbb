from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.api.tagging.serializers import AnnotationHistorySerializer, AnnotationSerializer, tag_list
from annotation.errors import Invalid
from annotation.models.campaigns import Role
from annotation.models.catalogue import MAX_ID_LENGTH
from annotation.models.tags import Annotation
from annotation.selectors import annotations
from annotation.services import payments, reviews


class AnnotationFilterSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Annotation.Status.choices, required=False)
    annotator = serializers.CharField(max_length=150, required=False)
    video_id = serializers.CharField(max_length=MAX_ID_LENGTH, required=False)


class VerdictSerializer(serializers.Serializer):
    verdict = serializers.ChoiceField(["accept", "correct", "reject"])
    tags = tag_list(required=False, help_text="The right tags; only with the verdict correct.")
    note = serializers.CharField(max_length=500, allow_blank=True, default="", help_text="For the annotator.")
    revision = serializers.IntegerField(
        min_value=1, max_value=2**53, required=False, help_text="The one you saw; 409 if there is a newer."
    )


class ReversalSerializer(serializers.Serializer):
    note = serializers.CharField(max_length=300, allow_blank=True, default="")


class Annotations(ListModelMixin, CampaignView):
    roles = (Role.REVIEWER,)
    serializer_class = AnnotationSerializer
    queryset = Annotation.objects.none()

    def get_queryset(self) -> QuerySet[Annotation]:
        wanted = self.parse(AnnotationFilterSerializer, self.request.query_params)
        return annotations.in_full(annotations.matching(self.campaign, **wanted))

    @extend_schema(parameters=[AnnotationFilterSerializer])
    def get(self, request: Request, slug: str) -> Response:
        """Annotations, oldest first. Those that wait for a reviewer have the status in_review."""
        return self.list(request)


class AnnotationView(CampaignView):
    serializer_class = AnnotationHistorySerializer

    def annotation(self) -> Annotation:
        return annotations.with_history(self.campaign.annotations.all(), self.kwargs["id"])

    def answer(self) -> Response:
        return Response(self.get_serializer(self.annotation()).data)


class OneAnnotation(AnnotationView):
    roles = (Role.REVIEWER,)

    def get(self, request: Request, slug: str, id: int) -> Response:
        """An annotation, with every version of its tags."""
        return self.answer()


class Review(AnnotationView):
    roles = (Role.REVIEWER,)

    @extend_schema(request=VerdictSerializer)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Accept, correct or reject an annotation. A rejected one stays paid; its video is requeued."""
        given = self.parse(VerdictSerializer)
        verdict, tags = given.pop("verdict"), given.pop("tags", None)
        if (verdict == "correct") != (tags is not None):
            raise Invalid("Give tags with the verdict correct, and with no other.", field="tags")
        if verdict == "reject":
            reviews.reject(self.annotation(), self.member, **given)
        else:
            reviews.approve(self.annotation(), self.member, tags, **given)
        return self.answer()


class Payment(AnnotationView):
    roles = (Role.ADMIN,)

    @extend_schema(request=None)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Pay a late submit and use its tags, if the budget allows."""
        payments.pay_late(self.annotation(), self.user)
        return self.answer()


class Reversal(AnnotationView):
    roles = (Role.ADMIN,)

    @extend_schema(request=ReversalSerializer)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Add a ledger entry that takes an annotation's payment back. Repeating it is safe."""
        payments.reverse(self.annotation(), self.parse(ReversalSerializer)["note"], self.user)
        return self.answer()
