"""What annotators and reviewers are told about videos, claims and annotations."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.api.base import money
from annotation.models.catalogue import Video
from annotation.models.queue import Claim
from annotation.models.tags import MAX_TAG_LENGTH, MAX_TAGS_PER_ANNOTATION, Annotation
from annotation.selectors import workbench


def tag_list(**options: Any) -> serializers.ListField:
    # Loose bounds: the exact ones apply once spellings are folded, and their refusal names the tag.
    text = serializers.CharField(allow_blank=True, max_length=10 * MAX_TAG_LENGTH)
    return serializers.ListField(child=text, max_length=10 * MAX_TAGS_PER_ANNOTATION, **options)


class PlayableVideoSerializer(serializers.Serializer):
    video_id = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    duration = serializers.FloatField(allow_null=True)
    media_url = serializers.CharField(allow_null=True, help_text="A signed link; null if there is no file.")
    poster_url = serializers.CharField(allow_null=True)
    storyboard_url = serializers.CharField(allow_null=True, help_text="One row of equal tiles.")
    storyboard_tiles = serializers.IntegerField(allow_null=True)
    width = serializers.IntegerField(allow_null=True)
    height = serializers.IntegerField(allow_null=True)

    def to_representation(self, video: Video) -> dict[str, Any]:
        absolute = self.context["request"].build_absolute_uri
        return {
            name: absolute(value) if value and name.endswith("_url") else value
            for name, value in workbench.playable(video).items()
        }


class WhyChosenSerializer(serializers.Serializer):
    records = serializers.IntegerField()
    inconsistency = serializers.FloatField(allow_null=True, help_text="To a tenth; null before any round.")
    text = serializers.CharField()


class ClaimSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    video = PlayableVideoSerializer()
    price = money()
    expires_at = serializers.DateTimeField()
    why = serializers.SerializerMethodField()

    @extend_schema_field(WhyChosenSerializer)
    def get_why(self, claim: Claim) -> dict[str, Any]:
        return vars(workbench.why_chosen(claim, self.context["view"].campaign))


class SubmittedSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    paid = serializers.SerializerMethodField()

    def get_paid(self, annotation: Annotation) -> bool:
        return annotation.status != Annotation.Status.LATE


class GivenTagSerializer(serializers.Serializer):
    name = serializers.CharField(source="tag.name")
    suggested = serializers.BooleanField()


class AnnotationSerializer(SubmittedSerializer):
    claim_id = serializers.IntegerField()
    video = PlayableVideoSerializer()
    annotator = serializers.CharField(source="annotator.username")
    tags = GivenTagSerializer(source="annotation_tags", many=True)
    status = serializers.ChoiceField(Annotation.Status.choices)
    review_note = serializers.CharField()
    price = money(source="claim.price")
    seconds = serializers.FloatField(allow_null=True)
    created_at = serializers.DateTimeField()


class RevisionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    tags = serializers.ListField(child=serializers.CharField())
    by_reviewer = serializers.BooleanField()
    created_at = serializers.DateTimeField()


class AnnotationHistorySerializer(AnnotationSerializer):
    revisions = RevisionSerializer(many=True)
