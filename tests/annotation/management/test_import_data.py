import io

import pytest
from django.core.management import CommandError, call_command

from annotation.models.campaigns import Campaign
from tests.support.files import records_of, write_files

pytestmark = pytest.mark.django_db


def command(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


@pytest.fixture
def published(tmp_path):
    return write_files(
        tmp_path / "in",
        movies_csv="movieId,title,genres\n1,Toy Story,Animation|Comedy\n2,Heat,(no genres listed)\n",
        ratings_csv="member_no,movieId,rating,timestamp\n1,1,4.0,964982703\n1,2,2.5,964981247\n",
        notes_txt="Terms of use",
    )


def test_the_command_says_what_it_read_skipped_and_left_to_tag(published, tmp_path):
    options = ["--column", "ratings.csv:user_id=member_no", "--threshold", "3", "--text-encoder", "hashed"]
    assert "nothing was changed" in command("import_data", "films", published, *options, "--dry-run")
    printed = command("import_data", "films", published, *options)
    assert "ratings.csv: records, 2 rows (member_no as user_id" in printed
    assert "Skipped notes.txt" in printed
    assert "1 of the 2 videos of “films” remain to tag" in printed
    campaign = Campaign.objects.get()
    assert (campaign.text_encoder, records_of(campaign)) == ("hashed", {("1", "1", True), ("1", "2", False)})
    command("export_data", "films", tmp_path / "out", "--table", "tags", "--format", "jsonl")
    assert len((tmp_path / "out/tags.jsonl").read_text().splitlines()) == 2


def test_a_skipped_watch_log_is_followed_by_how_to_import_it(tmp_path):
    write_files(tmp_path, videos_csv="video_id\nheat\n", report_csv="Who;What\nann;heat\n")
    assert '--column "user_id=NAME"' in command("import_data", "films", tmp_path)
    printed = command("import_data", "films", tmp_path, "--column=user_id=Who", "--column=video_id=What")
    assert "No viewing records" not in printed
    assert records_of(Campaign.objects.get()) == {("ann", "heat", True)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "ratings.csv: the column user_id is missing"),
        (["--dry-run"], "would be refused"),
        (["missing.csv"], "missing.csv: no such file"),
        (["--column", "user_id=typo"], "No table has the column typo"),
        (["--kind", "ratings.csv=skip", "--threshold", "3"], "no table of records has a rating"),
        (["--encoding", "klingon"], "not a text encoding"),
    ],
)
def test_a_refusal_names_its_cause_and_makes_no_campaign(published, arguments, message):
    with pytest.raises(CommandError, match=message):
        command("import_data", "films", published, *arguments)
    assert not Campaign.objects.exists()
