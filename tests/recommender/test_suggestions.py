import numpy as np
import pytest
from scipy.sparse import csr_array

from recommender import fields
from recommender.dataset import no_columns
from recommender.suggestions import Looks, Suggester

VIDEOS, TOPICS, TAGGED = 200, 5, 150
TOPIC = np.arange(VIDEOS) % TOPICS
TAGS = csr_array(np.eye(TOPICS, dtype=np.float32)[TOPIC])
NOISE = np.random.default_rng(0).standard_normal((VIDEOS, 16), np.float32)
ABSENT = NOISE[:, :0]


def looks_of(visual=ABSENT, titles=None, seconds=None):
    words = fields.caption_words(titles) if titles else no_columns(VIDEOS)
    return Looks.of(visual, ABSENT, words, np.full(VIDEOS, np.nan) if seconds is None else seconds)


@pytest.mark.parametrize(
    "looks",
    [
        looks_of(NOISE + 6 * np.eye(TOPICS, 16, dtype=np.float32)[TOPIC]),
        looks_of(NOISE, titles=[f"clip{row} about topic{topic}" for row, topic in enumerate(TOPIC)]),
        looks_of(seconds=10.0 ** (1 + TOPIC)),
    ],
    ids=["picture", "title", "length"],
)
def test_tags_are_learned_from_whichever_view_reveals_them(looks):
    model = Suggester.fit(looks[:TAGGED], TAGS[:TAGGED])

    assert (model.suggest(looks[TAGGED:], 3)[:, 0] == TOPIC[TAGGED:]).mean() > 0.9


def test_a_picture_that_says_nothing_leaves_the_most_used_tag_first():
    looks, tags = looks_of(NOISE), csr_array(np.eye(2, dtype=np.float32)[(TOPIC > 0).astype(int)])
    model = Suggester.fit(looks[:TAGGED], tags[:TAGGED])

    assert model.suggest(looks[TAGGED:], 5).tolist() == [[1, 0]] * (VIDEOS - TAGGED)


def test_one_tagged_video_with_no_views_is_enough():
    model = Suggester.fit(looks_of()[2:3], TAGS[2:3])

    assert model.suggest(looks_of()[:2], 1).tolist() == [[2], [2]]
