from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView, money
from annotation.models.campaigns import Role
from annotation.models.queue import Claim
from annotation.models.rounds import Round
from annotation.selectors import rounds


def figure(meaning: str) -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=meaning)


class RoundSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    queries = serializers.IntegerField(help_text="Paid annotations so far.")
    spent = money()
    auc = figure("On the evaluation videos. Null until each of them is tagged or dropped.")
    seconds = serializers.FloatField(help_text="From the round's start until its queue was out.")
    finished_at = serializers.DateTimeField()
    tagged = serializers.IntegerField(help_text="Tagged videos that the model learned from.")
    model = serializers.CharField()
    strategy = serializers.CharField()
    evaluation_set = serializers.IntegerField(
        source="evaluation_set_id", allow_null=True, help_text="AUCs compare only within one set."
    )
    auc_low = figure("The 90% interval of the AUC, from a bootstrap over evaluation videos.")
    auc_high = figure("See auc_low.")
    auc_tags_hidden = figure("The same model, with the evaluation videos' tags hidden.")
    auc_no_tags = figure("A model trained with everything but tags.")
    auc_viewer_bias = figure("Viewer bias alone.")
    viewer_auc = figure("The mean of each viewer's own AUC.")
    gain = figure("What tags have added: auc less auc_no_tags.")
    gain_low = figure("The paired 90% interval of the gain.")
    gain_high = figure("See gain_low.")
    change = figure("In AUC since the round before, on the same evaluation set.")
    change_low = figure("The paired 90% interval of the change.")
    change_high = figure("See change_low.")
    coverage = figure("The share of training records that are on tagged videos.")
    log_loss = figure("On the evaluation videos.")
    v2t_error = figure("The error of predicting the text view from the visual view.")
    negatives_drawn = serializers.BooleanField(help_text="The log has only watches, so the rest were drawn.")


class PickSerializer(serializers.Serializer):
    video_id = serializers.CharField(source="video.external_id")
    title = serializers.CharField(source="video.title")
    reason = serializers.SerializerMethodField()
    frequency = serializers.IntegerField(help_text="The video's records when it was picked.")
    inconsistency = serializers.FloatField(help_text="The share of them that the model got wrong.")
    price = money()
    tags = serializers.SerializerMethodField()
    tagged_at = serializers.DateTimeField(source="annotation.created_at")

    @extend_schema_field(serializers.ChoiceField(list(rounds.PICK_REASONS)))
    def get_reason(self, claim: Claim) -> str:
        return rounds.why_picked(claim)

    def get_tags(self, claim: Claim) -> list[str]:
        return rounds.tags_given(claim)


class Rounds(ListModelMixin, CampaignView):
    roles = (Role.ANALYST,)
    serializer_class = RoundSerializer
    ordering = "number"

    def get_queryset(self) -> QuerySet[Round]:
        return rounds.finished_rounds(self.campaign)

    @extend_schema(operation_id="rounds_list")
    def get(self, request: Request, slug: str) -> Response:
        """Finished rounds, oldest first."""
        return self.list(request)


class OneRound(CampaignView):
    roles = (Role.ANALYST,)

    @extend_schema(responses=RoundSerializer)
    def get(self, request: Request, slug: str, number: int) -> Response:
        """One finished round."""
        return Response(RoundSerializer(rounds.round_numbered(self.campaign, number)).data)


class Picks(ListModelMixin, CampaignView):
    roles = (Role.ANALYST,)
    serializer_class = PickSerializer

    def get_queryset(self) -> QuerySet[Claim]:
        return rounds.picks(rounds.round_numbered(self.campaign, self.kwargs["number"]))

    def get(self, request: Request, slug: str, number: int) -> Response:
        """The videos tagged from this round's queue, and why. Round 1 also lists those tagged before it."""
        return self.list(request)
