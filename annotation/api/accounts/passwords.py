from django.contrib.auth import update_session_auth_hash
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView, SignedInView
from annotation.models.campaigns import Role
from annotation.services import passwords


class PasswordChangeSerializer(serializers.Serializer):
    current_password = serializers.CharField(trim_whitespace=False, max_length=1000)
    password = serializers.CharField(trim_whitespace=False, max_length=1000)


class ResetLinkSerializer(serializers.Serializer):
    url = serializers.CharField()


class OwnPassword(SignedInView):
    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change your password, which signs you out in other browsers."""
        passwords.change(request._request, self.user, **self.parse(PasswordChangeSerializer))
        if request.auth is None:
            update_session_auth_hash(request, self.user)
        return Response(status=204)


class MemberPasswordReset(CampaignView):
    roles = (Role.ADMIN,)
    open_when_archived = True

    @extend_schema(request=None, responses={201: ResetLinkSerializer})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """A link, good once and for a day, with which a member sets a new password."""
        member = self.one_of(self.campaign.members.all(), pk=id)
        return Response({"url": request.build_absolute_uri(passwords.reset_path(member, self.user))}, 201)
