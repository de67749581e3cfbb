"""What the OpenAPI schema says of every operation: its area, who may call it, and the one error shape."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField()
    detail = serializers.CharField()

    def get_fields(self) -> dict[str, Any]:
        # Declared here, since a serializer has an attribute of this name.
        return super().get_fields() | {
            "fields": serializers.DictField(child=serializers.CharField(), required=False)
        }


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "annotation.api.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.split(".")[2]]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            error = self.resolve_serializer(ErrorSerializer, "response").ref
            refused = {"description": "Refused", "content": {"application/json": {"schema": error}}}
            operation["responses"]["4XX"] = refused
            writing = self.method not in SAFE_METHODS and getattr(self.view, "write_roles", None)
            if roles := writing or getattr(self.view, "roles", None):
                operation["description"] = (
                    f"{operation.get('description', '')}\n\nRole: {' or '.join(roles)}."
                )
        return operation
