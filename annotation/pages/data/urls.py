from django.urls import path

from annotation.pages.data import views

urlpatterns = [path("c/<slug:slug>/data/", views.data, name="data")]
