from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.manage.base import AdminView
from annotation.models.jobs import Job
from annotation.selectors.jobs import jobs_of
from annotation.services import campaigns, evaluation_sets, retries, rounds


class CampaignJobSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    state = serializers.ChoiceField(Job.State.values)
    step = serializers.CharField()
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    attempts = serializers.IntegerField()
    error = serializers.CharField()
    can_retry = serializers.BooleanField(default=False)
    created_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)


class JobQuerySerializer(serializers.Serializer):
    state = serializers.ChoiceField(Job.State.values, required=False)


class ActiveRoundSerializer(serializers.Serializer):
    number = serializers.IntegerField(min_value=1, max_value=2**31 - 1)


class RenewedSetSerializer(serializers.Serializer):
    videos = serializers.IntegerField()


class ChangeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    actor = serializers.CharField(
        source="actor.username", allow_null=True, help_text="Null for the command line or Tagworth itself."
    )
    action = serializers.CharField()
    summary = serializers.CharField()
    details = serializers.DictField()


class Jobs(AdminView):
    ordering = "-pk"

    @extend_schema(parameters=[JobQuerySerializer], responses=CampaignJobSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Background work with its progress and errors, newest first."""
        found = jobs_of(self.campaign, **self.parse(JobQuerySerializer, request.query_params))
        return self.listed(found, CampaignJobSerializer)


class OneJob(AdminView):
    @extend_schema(responses=CampaignJobSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """One job."""
        return Response(CampaignJobSerializer(self.one_of(jobs_of(self.campaign), pk=id)).data)


class Retry(AdminView):
    @extend_schema(request=None, responses={202: CampaignJobSerializer})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Do a failed job's work again, as a new job."""
        return Response(CampaignJobSerializer(retries.retry(self.campaign, id, self.user)).data, 202)


class Retrain(AdminView):
    @extend_schema(request=None, responses={202: CampaignJobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start a round without waiting for the batch to fill."""
        return Response(CampaignJobSerializer(campaigns.retrain(self.campaign, self.user)).data, 202)


class ActiveRound(AdminView):
    @extend_schema(request=ActiveRoundSerializer, responses=ActiveRoundSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Go back to an earlier round's model and queue."""
        given = self.parse(ActiveRoundSerializer)
        rounds.go_back(self.one_of(self.campaign.rounds.all(), **given), self.user)
        return Response(given)


class EvaluationSets(AdminView):
    @extend_schema(request=None, responses={201: RenewedSetSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Draw new evaluation videos, which starts a new segment of the curve."""
        return Response({"videos": evaluation_sets.renew(self.campaign, self.user).videos.count()}, 201)


class ChangeLog(AdminView):
    ordering = "-pk"

    @extend_schema(responses=ChangeSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Who changed what, newest first."""
        return self.listed(self.campaign.audit.select_related("actor"), ChangeSerializer)
