from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView, money
from annotation.errors import Missing
from annotation.models.campaigns import Role
from annotation.models.queue import Claim
from annotation.models.tags import Annotation
from annotation.services import annotations, claims


class ClaimedVideoSerializer(serializers.Serializer):
    video_id = serializers.CharField(source="external_id")
    title = serializers.CharField()
    description = serializers.CharField()
    duration = serializers.FloatField(allow_null=True)


class ClaimSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    video = ClaimedVideoSerializer()
    price = money()
    expires_at = serializers.DateTimeField()


class SubmitSerializer(serializers.Serializer):
    tags = serializers.ListField(child=serializers.CharField(allow_blank=True))
    suggested = serializers.ListField(child=serializers.CharField(), required=False)
    seconds = serializers.FloatField(min_value=0, max_value=24 * 3600, required=False)


class AnnotationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    paid = serializers.SerializerMethodField()

    def get_paid(self, annotation: Annotation) -> bool:
        return annotation.status != Annotation.Status.LATE


class Claims(CampaignView):
    roles = (Role.ANNOTATOR,)

    @extend_schema(request=None, responses={201: ClaimSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Claim the best video. An annotator who holds two gets the older of them."""
        return Response(ClaimSerializer(claims.claim_next(self.member)).data, 201)


class OwnClaimView(CampaignView):
    roles = (Role.ANNOTATOR,)
    claim: Claim

    def campaign_lookup(self) -> dict[str, Any]:
        try:
            self.claim = Claim.objects.get(pk=self.kwargs["id"], annotator=self.user)
        except Claim.DoesNotExist:
            raise Missing("You have no such claim.") from None
        return {"pk": self.claim.campaign_id}


class ClaimAnnotation(OwnClaimView):
    @extend_schema(request=SubmitSerializer, responses={200: AnnotationSerializer, 201: AnnotationSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Submit the video's tags. Repeating it is safe; other tags are an unpaid edit."""
        given = self.parse(SubmitSerializer)
        annotation, created = annotations.submit(self.claim, given.pop("tags"), **given)
        return Response(AnnotationSerializer(annotation).data, 201 if created else 200)
