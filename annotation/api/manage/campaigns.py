from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import SignedInView
from annotation.api.manage.base import AdminView, role_list
from annotation.errors import Forbidden
from annotation.learning.choices import CHOICES
from annotation.models.campaigns import Campaign, Role
from annotation.models.catalogue import MAX_ID_LENGTH
from annotation.selectors.members import may_create_campaigns
from annotation.selectors.overview import checklist
from annotation.services import campaigns, deletion, erasure


class CampaignSerializer(serializers.Serializer):
    slug = serializers.SlugField(source="campaign.slug")
    name = serializers.CharField(source="campaign.name")
    state = serializers.ChoiceField(Campaign.State.values, source="campaign.state")
    pause_reason = serializers.CharField(source="campaign.pause_reason")
    generated = serializers.BooleanField(source="campaign.generated")
    videos = serializers.IntegerField(source="campaign.video_count")
    roles = role_list(help_text="Your own.")


class NewCampaignSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200)


class DeleteCampaignSerializer(serializers.Serializer):
    confirm = serializers.CharField(max_length=200, help_text="The campaign's name or slug.")


class CampaignStateSerializer(serializers.Serializer):
    state = serializers.ChoiceField(Campaign.State.values)
    reason = serializers.CharField(
        max_length=300, allow_blank=True, default="", help_text="Annotators see it."
    )


class SettingsSerializer(serializers.ModelSerializer):
    model = serializers.ChoiceField(CHOICES["model"])
    strategy = serializers.ChoiceField(CHOICES["strategy"])
    visual_encoder = serializers.ChoiceField(CHOICES["visual_encoder"])
    text_encoder = serializers.ChoiceField(CHOICES["text_encoder"])
    model_options = serializers.DictField()

    class Meta:
        model = Campaign
        fields = tuple(campaigns.SETTINGS)


class SetUpStepSerializer(serializers.Serializer):
    code = serializers.CharField()
    title = serializers.CharField()
    done = serializers.BooleanField()
    required = serializers.BooleanField(help_text="Nobody can tag without it.")  # type: ignore[assignment]
    detail = serializers.CharField()


class ChecklistSerializer(serializers.Serializer):
    steps = SetUpStepSerializer(many=True)


class ErasureSerializer(serializers.Serializer):
    user_id = serializers.CharField(max_length=MAX_ID_LENGTH)


class ErasedSerializer(serializers.Serializer):
    records = serializers.IntegerField()


class Campaigns(ListModelMixin, SignedInView):
    serializer_class = CampaignSerializer

    def get(self, request: Request) -> Response:
        """The campaigns that you are a member of."""
        self.queryset = self.user.memberships.select_related("campaign")
        return self.list(request)

    @extend_schema(request=NewCampaignSerializer, responses={201: CampaignSerializer})
    def post(self, request: Request) -> Response:
        """Make a campaign, with you as its admin."""
        if not may_create_campaigns(self.user):
            raise Forbidden("Only the first account and the admins of a campaign can make another.")
        campaign = campaigns.create_named(self.parse(NewCampaignSerializer)["name"], self.user)
        return Response(CampaignSerializer(campaign.members.get()).data, 201)


class OneCampaign(AdminView):
    roles = tuple(Role.values)  # type: ignore[assignment]
    write_roles = (Role.ADMIN,)
    open_when_archived = True

    @extend_schema(responses=CampaignSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The campaign's name and state, and your roles in it."""
        return Response(CampaignSerializer(self.member).data)

    @extend_schema(request=CampaignStateSerializer, responses=CampaignSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Pause, resume, archive or restore the campaign."""
        given = self.parse(CampaignStateSerializer)
        state = Campaign.State(given["state"])
        self.member.campaign = campaigns.set_state(self.campaign, state, self.user, given["reason"])
        return Response(CampaignSerializer(self.member).data)


class Deletion(AdminView):
    open_when_archived = True

    @extend_schema(request=DeleteCampaignSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Delete the campaign for good, with its videos, records, ledger and stored files."""
        deletion.delete_campaign(self.campaign, self.parse(DeleteCampaignSerializer)["confirm"])
        return Response(status=204)


class Settings(AdminView):
    @extend_schema(responses=SettingsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Every setting, with the budget and costs."""
        return Response(SettingsSerializer(self.campaign).data)

    @extend_schema(request=SettingsSerializer, responses=SettingsSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change the given settings, all of them or none. A change of costs re-ranks the queue."""
        changed = campaigns.configure(self.campaign, self.parse(SettingsSerializer, partial=True), self.user)
        return Response(SettingsSerializer(changed).data)


class Checklist(AdminView):
    @extend_schema(responses=ChecklistSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What is still missing before tagging can begin."""
        return Response(ChecklistSerializer({"steps": checklist(self.campaign)}).data)


class Erasures(AdminView):
    open_when_archived = True

    @extend_schema(request=ErasureSerializer, responses=ErasedSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Erase one viewer's profile and records, and the models that learned from them."""
        records = erasure.erase_viewer(self.campaign, self.parse(ErasureSerializer)["user_id"], self.user)
        return Response({"records": records})
