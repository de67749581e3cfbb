import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.learning.inputs import Inputs
from annotation.models.tags import Tag
from tests.support.tags import SPELLINGS, names, tags_of
from tests.support.worlds import LiveWorld


def path_of(admin, name):
    return f"tags/{admin.campaign.tags.get(name=name).pk}/"


def upload(admin, name, content, status=200):
    url = f"/api/v1/campaigns/{admin.campaign.slug}/vocabulary/imports/"
    response = admin.client.post(url, {"file": SimpleUploadedFile(name, content)}, format="multipart")
    assert response.status_code == status, response.content
    return response.json()


def test_case_spacing_and_unicode_form_make_one_tag_in_any_script(admin, annotator):
    first = annotator.tag(*(row[0] for row in SPELLINGS))
    every = annotator.tag(*(text for row in SPELLINGS for text in reversed(row)))
    assert names(every) == names(first)
    assert admin.campaign.tags.count() == len(SPELLINGS)


@pytest.mark.parametrize(
    ("tags", "words"),
    [
        ([" ", "\u200b"], "at least one tag"),
        (["new", "x" * 101], "longer than 100"),
        ([f"tag {number}" for number in range(101)], "at most 100"),
        (["a\0b"], "null character"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause_and_leaves_no_tag(admin, annotator, tags, words):
    refusal = annotator.answer(annotator.claim(), "annotation", 400, tags=tags)
    assert words in refusal["detail"] and not admin.campaign.tags.exists()


def test_a_table_brings_tags_aliases_and_blocks_and_can_be_repeated(admin, annotator):
    table = "Tag;Aliases;Blocked\nCat;kitten|猫;\nCAT;;no\nspam;;yes\n007;;\n".encode()
    assert upload(admin, "tags.csv", table) == {"tags": 3, "aliases": 2, "known": 0}
    assert upload(admin, "tags.csv", table) == {"tags": 0, "aliases": 0, "known": 3}
    assert annotator("GET", "vocabulary/") == {
        "closed": False,
        "tags": ["007", "Cat"],
        "blocked": ["spam"],
        "aliases": [{"name": "kitten", "tag": "Cat"}, {"name": "猫", "tag": "Cat"}],
    }
    assert names(annotator.tag("猫", "Kitten")) == ["Cat"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "red, dark\r\n\r\nкошка\r\n".encode("utf-8-sig")),
        ("list.txt", "red, dark\nкошка".encode("utf-16")),
        ("list.csv", '"red, dark"\nкошка\n'.encode()),
        ("list.jsonl", '{"label": "red, dark"}\n{"label": "кошка"}\n'.encode()),
    ],
)
def test_a_plain_list_is_read_as_people_write_it(admin, name, content):
    upload(admin, name, content)
    assert admin("GET", "vocabulary/")["tags"] == ["red, dark", "кошка"]


@pytest.mark.parametrize(
    ("name", "content", "status", "words"),
    [
        ("tags.csv", b"tag,aliases\ncat,pet\ndog,pet\n", 409, "“pet” cannot be an alias of “dog”"),
        ("tags.csv", b"tag,blocked\ncat,no\ndog,maybe\n", 400, "row 3, column blocked"),
        ("tags.csv", b"colour,size\nred,2\n", 400, "no column is called tag"),
        ("tags.txt", b"\n\n", 400, "no tags"),
        ("tags.pdf", b"%PDF", 400, "a .txt file or a table"),
    ],
)
def test_a_faulty_file_adds_nothing(admin, name, content, status, words):
    assert words in upload(admin, name, content, status)["detail"]
    assert not admin.campaign.tags.exists()


def test_a_closed_vocabulary_takes_only_its_tags_and_their_aliases(admin, annotator):
    admin("POST", "tags/", tags=[{"name": "cat", "aliases": ["kitten"]}])
    admin("PATCH", "settings/", closed_vocabulary=True)
    claim = annotator.claim()
    refusal = annotator.answer(claim, "annotation", 400, tags=["cat", "dog"])
    assert refusal["code"] == "unknown_tag" and "“dog”" in refusal["detail"]
    annotator.answer(claim, "annotation", 201, tags=["KITTEN"])
    assert tags_of(admin.campaign, "v0") == ["cat"]


def test_a_renamed_tag_follows_in_old_annotations_and_keeps_its_old_name_as_an_alias(admin, annotator):
    old = annotator.tag("kat", "dog")
    assert admin("PATCH", path_of(admin, "kat"), 409, name="Dog")["code"] == "tag_exists"
    renamed = admin("PATCH", path_of(admin, "kat"), name="cat")
    assert [alias["name"] for alias in renamed["aliases"]] == ["kat"]
    assert names(admin("GET", f"annotations/{old['id']}/")) == ["cat", "dog"]
    assert names(annotator.tag("KAT")) == ["cat"]
    assert admin("PATCH", path_of(admin, "cat"), name="Kat")["name"] == "Kat"


def test_a_merge_moves_every_use_once(admin, annotator):
    both, one = annotator.tag("cat", "kitten"), annotator.tag("kitten")
    admin("POST", f"{path_of(admin, 'kitten')}aliases/", name="kitty")
    admin("POST", "gold/", video_id="v4", tags=["kitten"])
    merged = admin("POST", f"{path_of(admin, 'kitten')}merge/", into="CAT")
    assert merged["videos"] == 3 and {alias["name"] for alias in merged["aliases"]} == {"kitten", "kitty"}
    assert [names(admin("GET", f"annotations/{old['id']}/")) for old in (both, one)] == [["cat"], ["cat"]]
    assert admin("GET", "gold/")["results"][0]["tags"] == ["cat"]
    assert "itself" in admin("POST", f"{path_of(admin, 'cat')}merge/", 400, into="kitty")["detail"]
    assert "no tag" in admin("POST", f"{path_of(admin, 'cat')}merge/", 400, into="lion")["detail"]
    assert [tag["name"] for tag in admin("GET", "tags/", search="KITT")["results"]] == ["cat"]


def test_a_blocked_tag_cannot_be_given_but_a_repeat_of_an_old_submit_is_still_safe(admin, annotator):
    old = annotator.tag("spam", "cat")
    admin("POST", f"{path_of(admin, 'spam')}aliases/", name="junk")
    admin("PATCH", path_of(admin, "spam"), blocked=True)
    annotator.answer(old["claim"], "annotation", 200, tags=["spam", "cat"])
    claim = annotator.claim()
    assert annotator.answer(claim, "annotation", 400, tags=["JUNK"])["code"] == "blocked_tag"
    admin("PATCH", path_of(admin, "spam"), blocked=False)
    annotator.answer(claim, "annotation", 201, tags=["JUNK"])


def test_only_an_alias_or_an_unused_tag_can_be_deleted(admin, annotator):
    admin("POST", "tags/", tags=[{"name": "cat", "aliases": ["kitten"]}, {"name": "dog"}])
    annotator.tag("cat")
    assert admin("DELETE", path_of(admin, "cat"), 409)["code"] == "tag_in_use"
    for name in ("kitten", "dog"):
        admin("DELETE", path_of(admin, name), 204)
    assert [tag.name for tag in admin.campaign.tags.all()] == ["cat"]


def test_the_next_round_learns_from_the_vocabulary_as_it_is_then(admin_of):
    def learned_from():
        keys = Inputs.for_active_model(world.campaign.pk).training_tags[:, 1]
        return {tag.name for tag in Tag.objects.filter(pk__in=keys.tolist())}

    world = LiveWorld(evaluation_size=0)
    admin = admin_of(world.campaign)
    world.tag(10)
    first, before = world.next_round(), learned_from()
    merged, blocked, renamed, target = sorted(before)[:4]
    admin("POST", f"{path_of(admin, merged)}merge/", into=target)
    admin("PATCH", path_of(admin, blocked), blocked=True)
    admin("PATCH", path_of(admin, renamed), name="renamed")
    assert learned_from() == before - {merged, blocked, renamed} | {"renamed"}
    assert world.next_round().number == first.number + 1
