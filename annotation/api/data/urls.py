from django.urls import path

from annotation.api.data import exports, imports, records, uploads

urlpatterns = [
    path("campaigns/<slug:slug>/uploads/", uploads.Uploads.as_view(), name="uploads"),
    path("campaigns/<slug:slug>/uploads/<int:id>/", uploads.OneUpload.as_view(), name="upload"),
    path("campaigns/<slug:slug>/imports/", imports.Imports.as_view(), name="imports"),
    path("campaigns/<slug:slug>/imports/<int:id>/", imports.OneImport.as_view(), name="import"),
    path("campaigns/<slug:slug>/records/", records.Records.as_view(), name="records"),
    path("campaigns/<slug:slug>/exports/", exports.Export.as_view(), name="export"),
]
