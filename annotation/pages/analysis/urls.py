from django.urls import path

from annotation.pages.analysis import views

urlpatterns = [
    path("c/<slug:slug>/results/", views.results, name="results"),
    path("c/<slug:slug>/rounds/", views.round_list, name="rounds"),
    path("c/<slug:slug>/rounds/<int:number>/", views.one_round, name="round"),
    path("c/<slug:slug>/compare/", views.compare, name="compare"),
]
