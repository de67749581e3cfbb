import numpy as np
import pytest

from recommender import reduction
from recommender.reduction import Reduction

rng = np.random.default_rng(0)
VIEW = (rng.normal(size=(600, 3)) @ rng.normal(size=(3, 40)) + 0.01 * rng.normal(size=(600, 40))).astype(
    np.float32
)


def test_the_strongest_components_come_first_with_a_mean_squared_length_of_one():
    reduced = Reduction.fit([VIEW], 8).apply(VIEW)

    assert reduced.shape == (600, 8)
    assert np.square(reduced).sum(axis=1).mean() == pytest.approx(1, abs=1e-3)
    assert reduced[:, :3].var(axis=0).sum() > 0.99


def test_the_units_of_a_column_do_not_matter():
    rescaled = VIEW * np.logspace(-3, 3, 40, dtype=np.float32)

    assert np.allclose(
        Reduction.fit([rescaled], 3).apply(rescaled), Reduction.fit([VIEW], 3).apply(VIEW), atol=1e-3
    )


def test_blocks_and_chunks_give_the_same_view_as_one_matrix(monkeypatch):
    monkeypatch.setattr(reduction, "SAMPLE_ROWS", 100)
    whole = Reduction.fit([VIEW], 3).apply(VIEW)
    monkeypatch.setattr(reduction, "CHUNK_ROWS", 64)

    assert np.allclose(Reduction.fit([VIEW[:7], VIEW[7:410], VIEW[410:]], 3).apply(VIEW), whole, atol=1e-5)


@pytest.mark.parametrize("view", [np.full((5, 4), 0.1), np.zeros((5, 4)), np.ones((1, 4))])
def test_a_view_that_never_varies_becomes_zeros(view):
    assert not Reduction.fit([view]).apply(view).any()
