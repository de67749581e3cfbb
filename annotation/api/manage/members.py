from django.conf import settings
from django.contrib.auth import login
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import SignedInView
from annotation.api.manage.base import AdminView, role_list
from annotation.errors import Invalid
from annotation.models.campaigns import Role
from annotation.selectors.members import members_of, open_invitations
from annotation.services import invitations, members
from annotation.services.locking import locked

MAX_INVITATION_DAYS = 90


class MemberSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    username = serializers.CharField(source="user.username")
    roles = role_list()
    pause_reason = serializers.CharField()
    is_service_account = serializers.BooleanField()
    joined_at = serializers.DateTimeField()


class MemberChangesSerializer(serializers.Serializer):
    roles = role_list(required=False)
    pause_reason = serializers.CharField(
        max_length=300, allow_blank=True, required=False, help_text="Stops their tagging; empty resumes it."
    )


class NewServiceAccountSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=150)
    roles = role_list(default=[Role.SERVICE.value])


class ServiceTokenSerializer(serializers.Serializer):
    member = MemberSerializer()
    token = serializers.CharField(help_text="Shown only this once.")


class InvitationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    roles = role_list()
    note = serializers.CharField()
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()


class NewInvitationSerializer(serializers.Serializer):
    roles = role_list()
    note = serializers.CharField(max_length=100, allow_blank=True, default="", help_text="Who it is for.")
    days = serializers.IntegerField(
        min_value=1, max_value=MAX_INVITATION_DAYS, default=invitations.DEFAULT_DAYS
    )


class InvitationLinkSerializer(InvitationSerializer):
    url = serializers.CharField(help_text="Shown only this once.")


class JoinSerializer(serializers.Serializer):
    secret = serializers.CharField(max_length=100, help_text="The last part of the link.")
    username = serializers.CharField(max_length=150, required=False, help_text="For a new account.")
    password = serializers.CharField(max_length=1000, required=False, trim_whitespace=False)


class JoinedSerializer(serializers.Serializer):
    username = serializers.CharField()
    campaign = serializers.SlugField(allow_null=True, help_text="Null for the first account.")


class Members(AdminView):
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The campaign's members and their roles."""
        return self.listed(members_of(self.campaign), MemberSerializer)


class OneMember(AdminView):
    # Who may read an archive must stay in the admins' hands.
    open_when_archived = True

    @extend_schema(request=MemberChangesSerializer, responses=MemberSerializer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Change a member's roles, or pause or resume their tagging. The last admin stays one."""
        given, member = self.parse(MemberChangesSerializer), self.one_of(members_of(self.campaign), pk=id)
        with locked(self.campaign.pk):
            if "roles" in given:
                member = members.set_roles(member, given["roles"], self.user)
            if "pause_reason" in given:
                member = members.set_pause(member, given["pause_reason"], self.user)
        return Response(MemberSerializer(member).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove a member. Their annotations and ledger entries stay."""
        members.remove(self.one_of(members_of(self.campaign), pk=id), self.user)
        return Response(status=204)


class ServiceAccounts(AdminView):
    @extend_schema(request=NewServiceAccountSerializer, responses={201: ServiceTokenSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make an account for a program, and its token."""
        given = self.parse(NewServiceAccountSerializer)
        member, token = members.add_service_account(self.campaign, actor=self.user, **given)
        return Response(ServiceTokenSerializer({"member": member, "token": token}).data, 201)


class ServiceToken(AdminView):
    open_when_archived = True

    @extend_schema(request=None, responses={201: ServiceTokenSerializer})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Give a service account a new token. Its old one stops working."""
        member = self.one_of(members_of(self.campaign), pk=id)
        token = members.replace_token(member, self.user)
        return Response(ServiceTokenSerializer({"member": member, "token": token}).data, 201)


class Invitations(AdminView):
    open_when_archived = True

    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Invitations that can still be used."""
        return self.listed(open_invitations(self.campaign), InvitationSerializer)

    @extend_schema(request=NewInvitationSerializer, responses={201: InvitationLinkSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make a link that lets one person join."""
        invitation, path = invitations.invite(
            self.campaign, actor=self.user, **self.parse(NewInvitationSerializer)
        )
        url = request.build_absolute_uri(path)
        return Response({**InvitationSerializer(invitation).data, "url": url}, 201)


class OneInvitation(AdminView):
    open_when_archived = True

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Revoke an invitation."""
        invitations.revoke(self.campaign, self.one_of(self.campaign.invitations.all(), pk=id), self.user)
        return Response(status=204)


class Join(SignedInView):
    permission_classes = (AllowAny,)

    @extend_schema(request=JoinSerializer, responses=JoinedSerializer)
    def post(self, request: Request) -> Response:
        """Use an invitation as yourself, or give a name and password to make an account and sign in."""
        given = self.parse(JoinSerializer)
        if "username" in given and "password" in given:
            user, campaign = invitations.join_as_new(**given)
            login(request._request, user, settings.PASSWORD_BACKEND)
        elif request.user.is_authenticated:
            user, campaign = self.user, invitations.join(given["secret"], self.user)
        else:
            raise Invalid("Give a name and a password for your account, or sign in first.")
        return Response({"username": user.username, "campaign": campaign and campaign.slug})
