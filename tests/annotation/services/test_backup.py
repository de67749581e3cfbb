import pytest
from django.apps import apps
from django.core.management import call_command

from annotation import storage
from annotation.models.analysis import RoundAnalysis
from annotation.services.backup import backed_up_models
from tests.support.furnished import furnish


def every_row():
    return {model: list(model._base_manager.order_by("pk").values()) for model in backed_up_models(apps)}


@pytest.mark.django_db(transaction=True)
def test_every_value_and_file_comes_back_as_it_was(settings, tmp_path):
    furnish()
    assert RoundAnalysis.objects.update(draws=bytes(range(256)))
    rows, files = every_row(), set(storage.list_files(storage.CAMPAIGNS))

    call_command("backup", tmp_path / "backup.zip")
    call_command("flush", interactive=False)
    settings.MEDIA_ROOT = tmp_path / "empty"
    call_command("restore", tmp_path / "backup.zip")

    assert every_row() == rows
    assert set(storage.list_files(storage.CAMPAIGNS)) == files != set()
