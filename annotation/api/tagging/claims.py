from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.api.tagging.serializers import ClaimSerializer, SubmittedSerializer, tag_list
from annotation.models.campaigns import Role
from annotation.models.catalogue import Video
from annotation.models.queue import Claim
from annotation.selectors import suggestions, workbench
from annotation.services import annotations, claims


class SubmitSerializer(serializers.Serializer):
    tags = tag_list()
    suggested = tag_list(required=False, help_text="Those of the tags that were taken from suggestions.")
    seconds = serializers.FloatField(min_value=0, max_value=24 * 3600, required=False)

    def validate_seconds(self, seconds: float) -> float:
        if seconds != seconds:
            raise serializers.ValidationError("A valid number is required.")
        return seconds


class FlagSerializer(serializers.Serializer):
    reason = serializers.ChoiceField([Video.Exclusion.UNPLAYABLE.value, Video.Exclusion.UNSUITABLE.value])
    note = serializers.CharField(max_length=300, allow_blank=True, default="")


class SuggestionsSerializer(serializers.Serializer):
    tags = serializers.ListField(child=serializers.CharField(), help_text="The likeliest first.")


class Claims(CampaignView):
    roles = (Role.ANNOTATOR,)
    serializer_class = ClaimSerializer

    @extend_schema(responses=ClaimSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The claims that you hold, oldest first."""
        return self.listed(workbench.held_claims(self.member), ClaimSerializer)

    @extend_schema(request=None, responses={201: ClaimSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Claim the best video. An annotator who holds two gets the older of them."""
        return Response(self.get_serializer(claims.claim_next(self.member)).data, 201)


class Skips(CampaignView):
    roles = (Role.ANNOTATOR,)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Be offered the videos that you skipped again."""
        claims.forget_skips(self.member)
        return Response(status=204)


class OwnClaimView(CampaignView):
    roles = (Role.ANNOTATOR,)
    claim: Claim

    def campaign_lookup(self) -> dict[str, Any]:
        self.claim = workbench.own_claim(self.user.pk, self.kwargs["id"])
        return {"pk": self.claim.campaign_id}


class ClaimAnnotation(OwnClaimView):
    @extend_schema(request=SubmitSerializer, responses={200: SubmittedSerializer, 201: SubmittedSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Submit the video's tags. Repeating it is safe; other tags are an unpaid edit."""
        given = self.parse(SubmitSerializer)
        annotation, created = annotations.submit(self.claim, given.pop("tags"), **given)
        return Response(SubmittedSerializer(annotation).data, 201 if created else 200)


class ClaimRenewal(OwnClaimView):
    serializer_class = ClaimSerializer

    @extend_schema(request=None, responses=ClaimSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Keep a claim from expiring, or take an expired one up again if its video is still free."""
        return Response(self.get_serializer(claims.renew(self.claim, self.member)).data)


class ClaimRelease(OwnClaimView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Give the video back to the queue. You may be offered it again."""
        claims.give_back(self.claim)
        return Response(status=204)


class ClaimSkip(OwnClaimView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Hand the video to someone else."""
        claims.give_back(self.claim, Claim.State.SKIPPED)
        return Response(status=204)


class ClaimFlag(OwnClaimView):
    @extend_schema(request=FlagSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Take a video that will not play, or is unsuitable, out of the queue, and tell the admins."""
        given = self.parse(FlagSerializer)
        claims.flag(self.claim, Video.Exclusion(given["reason"]), given["note"])
        return Response(status=204)


class ClaimSuggestions(OwnClaimView):
    @extend_schema(responses=SuggestionsSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Tags that may fit the claimed video."""
        return Response({"tags": suggestions.suggest(self.campaign, self.claim.video_id)})
