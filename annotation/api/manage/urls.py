from django.urls import include, path

from annotation.api.manage import budget, campaigns, catalogue, jobs, ledger, members

in_campaign = [
    path("", campaigns.OneCampaign.as_view(), name="campaign"),
    path("deletion/", campaigns.Deletion.as_view(), name="campaign-deletion"),
    path("settings/", campaigns.Settings.as_view(), name="settings"),
    path("checklist/", campaigns.Checklist.as_view(), name="checklist"),
    path("viewer-erasures/", campaigns.Erasures.as_view(), name="viewer-erasures"),
    path("budget/", budget.Budget.as_view(), name="budget"),
    path("budget/top-ups/", budget.TopUps.as_view(), name="top-ups"),
    path("budget/preview/", budget.Preview.as_view(), name="budget-preview"),
    path("tagging-time/", budget.TaggingTime.as_view(), name="tagging-time"),
    path("catalogue/", catalogue.Catalogue.as_view(), name="catalogue"),
    path("catalogue/<path:video_id>/", catalogue.CatalogueVideo.as_view(), name="catalogue-video"),
    path("video-deletions/", catalogue.VideoDeletions.as_view(), name="video-deletions"),
    path("open-claims/", catalogue.OpenClaims.as_view(), name="open-claims"),
    path("open-claims/<int:id>/", catalogue.OpenClaim.as_view(), name="open-claim"),
    path("ledger/", ledger.Ledger.as_view(), name="ledger"),
    path("payouts/", ledger.Payouts.as_view(), name="payouts"),
    path("payouts.csv", ledger.PayoutFile.as_view(), name="payout-file"),
    path("members/", members.Members.as_view(), name="members"),
    path("members/<int:id>/", members.OneMember.as_view(), name="member"),
    path("members/<int:id>/token/", members.ServiceToken.as_view(), name="service-token"),
    path("service-accounts/", members.ServiceAccounts.as_view(), name="service-accounts"),
    path("invitations/", members.Invitations.as_view(), name="invitations"),
    path("invitations/<int:id>/", members.OneInvitation.as_view(), name="invitation"),
    path("jobs/", jobs.Jobs.as_view(), name="jobs"),
    path("jobs/<int:id>/", jobs.OneJob.as_view(), name="job"),
    path("jobs/<int:id>/retry/", jobs.Retry.as_view(), name="job-retry"),
    path("retrain/", jobs.Retrain.as_view(), name="retrain"),
    path("active-round/", jobs.ActiveRound.as_view(), name="active-round"),
    path("evaluation-sets/", jobs.EvaluationSets.as_view(), name="evaluation-sets"),
    path("log/", jobs.ChangeLog.as_view(), name="log"),
]
urlpatterns = [
    path("join/", members.Join.as_view(), name="join"),
    path("campaigns/", campaigns.Campaigns.as_view(), name="campaigns"),
    path("campaigns/<slug:slug>/", include(in_campaign)),
]
