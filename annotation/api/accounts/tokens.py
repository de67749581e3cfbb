from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import SignedInView
from annotation.errors import Missing
from annotation.models.accounts import Token
from annotation.services import accounts


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = Token
        fields = ("id", "name", "created_at")


class NewTokenSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    secret = serializers.CharField()


class Tokens(ListModelMixin, SignedInView):
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[Token]:
        return Token.objects.filter(user_id=self.user.pk)

    def get(self, request: Request) -> Response:
        """Your API tokens."""
        return self.list(request)

    @extend_schema(responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token that acts as you. Its secret is shown this once."""
        token, secret = accounts.issue_token(self.user, self.parse(TokenSerializer)["name"])
        return Response({"id": token.pk, "secret": secret}, 201)


class OneToken(SignedInView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Revoke one of your tokens."""
        if not self.user.tokens.filter(pk=id).delete()[0]:
            raise Missing("You have no such token.")
        return Response(status=204)
