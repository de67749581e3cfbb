from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.models.catalogue import MAX_ID_LENGTH
from annotation.selectors.recommendations import MOST_RESULTS, USUAL_LIMIT

MOST_WATCHED_IDS = 1_000
MOST_PROFILE_FIELDS = 200


class RankingQuerySerializer(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=MOST_RESULTS, default=USUAL_LIMIT)


class VideoRankingQuerySerializer(RankingQuerySerializer):
    new_only = serializers.BooleanField(default=False, help_text="Only videos that nobody had watched.")


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "number"}]})
class ProfileValueField(serializers.CharField):
    pass


class NewViewerSerializer(VideoRankingQuerySerializer):
    watched = serializers.ListField(
        child=serializers.CharField(max_length=MAX_ID_LENGTH), max_length=MOST_WATCHED_IDS, default=list
    )
    profile = serializers.DictField(child=ProfileValueField(allow_blank=True, max_length=1_000), default=dict)

    def validate_profile(self, profile: dict[str, Any]) -> dict[str, Any]:
        if len(profile) > MOST_PROFILE_FIELDS:
            raise serializers.ValidationError(f"Give at most {MOST_PROFILE_FIELDS} fields.")
        return profile


class RankedVideoSerializer(serializers.Serializer):
    video_id = serializers.CharField()
    score = serializers.FloatField()


class RankedViewerSerializer(serializers.Serializer):
    user_id = serializers.CharField()
    score = serializers.FloatField()


class RankingSerializer(serializers.Serializer):
    model_version = serializers.IntegerField()
    next = serializers.CharField(allow_null=True, help_text="Always null: ask for more with `limit`.")


class VideoRankingSerializer(RankingSerializer):
    results = RankedVideoSerializer(many=True)


class ViewerRankingSerializer(RankingSerializer):
    results = RankedViewerSerializer(many=True)


class ServingModelSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    seconds = serializers.FloatField()
    videos = serializers.IntegerField()
    tagged = serializers.IntegerField()
    watches = serializers.IntegerField()
    lists = serializers.IntegerField()
    imported_lists = serializers.IntegerField()
    judged_viewers = serializers.IntegerField()
    recall = serializers.FloatField(allow_null=True, help_text="recall@20 on held-out watches.")
    most_popular_recall = serializers.FloatField(allow_null=True)


class MethodFiguresSerializer(serializers.Serializer):
    method = serializers.CharField()
    figures = serializers.SerializerMethodField()

    def get_figures(self, row: dict[str, Any]) -> dict[str, float]:
        return dict(row["figures"])


class MethodComparisonSerializer(serializers.Serializer):
    created_at = serializers.DateTimeField()
    videos = serializers.IntegerField()
    tagged = serializers.IntegerField()
    queries = serializers.IntegerField()
    methods = MethodFiguresSerializer(many=True)


class ComparisonJobSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    state = serializers.CharField()
