from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.models.campaigns import Role
from annotation.models.jobs import Job
from annotation.services import uploads
from annotation.tables.columns import ALIASES, FIELDS
from annotation.tables.options import TAG_MODES, UNKNOWN_VIDEO_MODES, Options


class NewImportSerializer(serializers.Serializer):
    dry_run = serializers.BooleanField(default=False)
    tags = serializers.ChoiceField(TAG_MODES, required=False)
    threshold = serializers.FloatField(required=False, allow_null=True)
    unknown_videos = serializers.ChoiceField(UNKNOWN_VIDEO_MODES, required=False)
    replace_features = serializers.BooleanField(required=False)
    decimal = serializers.RegexField(r"^[.,]?$", required=False, allow_blank=True, allow_null=True)
    encoding = serializers.CharField(max_length=40, required=False, allow_blank=True, allow_null=True)
    columns = serializers.DictField(
        child=serializers.DictField(child=serializers.ChoiceField(list(ALIASES), allow_blank=True)),
        required=False,
        help_text='For a file\'s name, or "*" for all: the field of each column, or "" to leave it out.',
    )
    kinds = serializers.DictField(
        child=serializers.ChoiceField([*FIELDS, "skip"]),
        required=False,
        help_text="What each named file holds.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        columns = attrs.get("columns", {})
        for name in (
            *attrs.get("kinds", ()),
            *columns,
            *(column for file in columns.values() for column in file),
        ):
            serializers.CharField(allow_blank=True, max_length=1000).run_validation(name)
        return attrs


class TallySerializer(serializers.Serializer):
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class ImportedFileSerializer(serializers.Serializer):
    name = serializers.CharField()
    kind = serializers.CharField(allow_null=True, help_text="Null for a file that is skipped.")
    note = serializers.CharField()
    rows = serializers.IntegerField()
    encoding = serializers.CharField()
    header = serializers.ListField(child=serializers.CharField())
    columns = serializers.DictField(child=serializers.CharField(), source="fields")
    sample = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))


class ImportReportSerializer(serializers.Serializer):
    files = ImportedFileSerializer(many=True)
    changes = serializers.DictField(child=TallySerializer())
    problems = serializers.ListField(child=serializers.CharField())
    refused = serializers.IntegerField()
    unknown_rows = serializers.IntegerField()
    to_tag = serializers.IntegerField()


class ImportSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    dry_run = serializers.BooleanField(source="payload.dry_run")
    state = serializers.CharField(help_text="queued, running, done or failed.")
    step = serializers.CharField()
    percent = serializers.IntegerField(source="done")
    error = serializers.CharField()
    report = ImportReportSerializer(source="result", allow_null=True)
    created_at = serializers.DateTimeField()


class ImportView(CampaignView):
    roles = (Role.ADMIN,)
    serializer_class = ImportSerializer
    queryset = Job.objects.none()

    def get_queryset(self) -> QuerySet[Job]:
        return self.campaign.jobs.filter(kind="import")


class Imports(ListModelMixin, ImportView):
    ordering = "-pk"

    def get(self, request: Request, slug: str) -> Any:
        """Recent imports and previews, newest first."""
        return self.list(request)

    @extend_schema(request=NewImportSerializer, responses={202: ImportSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Import the waiting files, or with dry_run preview them, in the background."""
        chosen = self.parse(NewImportSerializer)
        dry_run = chosen.pop("dry_run")
        job = uploads.start_import(self.campaign, self.user, Options(**chosen), dry_run=dry_run)
        return Response(ImportSerializer(job).data, 202)


class OneImport(ImportView):
    def get(self, request: Request, slug: str, id: int) -> Response:
        """An import's progress, and then its report or its error."""
        return Response(ImportSerializer(self.one_of(self.get_queryset(), pk=id)).data)
