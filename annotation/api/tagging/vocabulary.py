from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.models.campaigns import Role
from annotation.selectors.vocabulary import type_ahead


class AliasMeaningSerializer(serializers.Serializer):
    name = serializers.CharField()
    tag = serializers.CharField()


class VocabularySerializer(serializers.Serializer):
    closed = serializers.BooleanField(help_text="Annotators cannot make new tags.")
    tags = serializers.ListField(child=serializers.CharField(), help_text="The most used first.")
    blocked = serializers.ListField(child=serializers.CharField())
    aliases = AliasMeaningSerializer(many=True)


class Vocabulary(CampaignView):
    roles = (Role.ANNOTATOR, Role.REVIEWER)

    @extend_schema(responses=VocabularySerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The whole vocabulary, for a tag box."""
        return Response(type_ahead(self.campaign))
