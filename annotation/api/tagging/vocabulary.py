from functools import cached_property

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.api.tagging.serializers import tag_list
from annotation.models.campaigns import Role
from annotation.models.tags import MAX_TAG_LENGTH, Tag
from annotation.selectors.vocabulary import tags_with_use, type_ahead
from annotation.services import vocabulary
from annotation.tables.vocabulary import Entry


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


class AliasSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=MAX_TAG_LENGTH)


class TagSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    blocked = serializers.BooleanField()
    videos = serializers.IntegerField()
    aliases = AliasSerializer(many=True)


class TagSearchSerializer(serializers.Serializer):
    search = serializers.CharField(max_length=MAX_TAG_LENGTH, allow_blank=True, default="")


class NewTagSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=MAX_TAG_LENGTH)
    aliases = tag_list(default=list)
    blocked = serializers.BooleanField(default=False)


class NewTagsSerializer(serializers.Serializer):
    tags = serializers.ListField(child=NewTagSerializer(), min_length=1, max_length=20_000)


class VocabularyFileSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="Text with a tag a line, or a table: tag, aliases, blocked.")


class TagsAddedSerializer(serializers.Serializer):
    tags = serializers.IntegerField()
    aliases = serializers.IntegerField()
    known = serializers.IntegerField(help_text="Tags that were there already.")


class TagChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=MAX_TAG_LENGTH, required=False)
    blocked = serializers.BooleanField(required=False)


class TagMergeSerializer(serializers.Serializer):
    into = serializers.CharField(max_length=MAX_TAG_LENGTH, help_text="The name of the tag that stays.")


class Tags(ListModelMixin, CampaignView):
    roles = (Role.ADMIN,)
    serializer_class = TagSerializer
    queryset = Tag.objects.none()

    def get_queryset(self) -> QuerySet[Tag]:
        search = self.parse(TagSearchSerializer, self.request.query_params)["search"]
        return tags_with_use(self.campaign, search).prefetch_related("aliases")

    @extend_schema(parameters=[TagSearchSerializer])
    def get(self, request: Request, slug: str) -> Response:
        """The tags, with their aliases and use."""
        return self.list(request)

    @extend_schema(request=NewTagsSerializer, responses=TagsAddedSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add tags and their aliases. Those that exist stay."""
        entries = [Entry(**given) for given in self.parse(NewTagsSerializer)["tags"]]
        return Response(vars(vocabulary.add(self.campaign, entries, self.user)))


class VocabularyImports(CampaignView):
    roles = (Role.ADMIN,)
    parser_classes = [MultiPartParser]

    @extend_schema(request=VocabularyFileSerializer, responses=TagsAddedSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add the tags in a file."""
        file = self.parse(VocabularyFileSerializer)["file"]
        return Response(vars(vocabulary.import_file(self.campaign, file, self.user)))


class TagView(CampaignView):
    roles = (Role.ADMIN,)

    @cached_property
    def tag(self) -> Tag:
        return self.one_of(self.campaign.tags.all(), pk=self.kwargs["id"])

    def answer(self, tag: Tag) -> Response:
        return Response(TagSerializer(tags_with_use(self.campaign).get(pk=tag.pk)).data)


class OneTag(TagView):
    @extend_schema(request=TagChangeSerializer, responses=TagSerializer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Rename, block or unblock a tag. Its old name becomes an alias."""
        vocabulary.change(self.tag, self.user, **self.parse(TagChangeSerializer))
        return self.answer(self.tag)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Delete an alias, or a tag that nothing uses."""
        vocabulary.delete(self.tag, self.user)
        return Response(status=204)


class TagMerge(TagView):
    @extend_schema(request=TagMergeSerializer, responses=TagSerializer)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Move every use of this tag to another, and keep its name as an alias."""
        return self.answer(vocabulary.merge(self.tag, self.parse(TagMergeSerializer)["into"], self.user))


class TagAliases(TagView):
    @extend_schema(request=AliasSerializer, responses=TagSerializer)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Add a spelling that stands for this tag."""
        vocabulary.add_alias(self.tag, self.parse(AliasSerializer)["name"], self.user)
        return self.answer(self.tag)
