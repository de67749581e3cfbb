from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.models.campaigns import Role
from annotation.models.webhooks import Webhook
from annotation.services import webhooks


class WebhookSerializer(serializers.ModelSerializer):
    events = serializers.ListField(child=serializers.ChoiceField(Webhook.Event.values), min_length=1)

    class Meta:
        model = Webhook
        fields = ("id", "url", "events", "secret", "last_attempt_at", "last_error")
        read_only_fields = ("secret", "last_attempt_at", "last_error")


class WebhookView(CampaignView):
    roles = (Role.ADMIN,)
    serializer_class = WebhookSerializer

    def get_queryset(self) -> QuerySet[Webhook]:
        return Webhook.objects.filter(campaign__slug=self.kwargs.get("slug"))

    def get_object(self) -> Webhook:
        return self.one_of(self.get_queryset(), pk=self.kwargs["id"])


class Webhooks(ListModelMixin, WebhookView):
    def get(self, request: Request, slug: str) -> Response:
        """The campaign's webhooks."""
        return self.list(request)

    @extend_schema(responses={201: WebhookSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a webhook."""
        webhook = webhooks.create(self.campaign, **self.parse(WebhookSerializer), actor=self.user)
        return Response(WebhookSerializer(webhook).data, 201)


class OneWebhook(WebhookView):
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove a webhook."""
        webhooks.delete(self.get_object(), self.user)
        return Response(status=204)


class WebhookTest(WebhookView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Send it an event of the type `test`."""
        webhooks.send(self.get_object(), "test", {})
        return Response(status=204)
