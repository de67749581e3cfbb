import numpy as np
import pytest

from recommender.encoders.text import text_encoder
from recommender.encoders.weights import WeightsUnavailable


def test_hashed_puts_like_spellings_together_in_any_script():
    dog, dogs, cat, _ = vectors = text_encoder("hashed")(["dog", "dogs", "cat", "猫"])

    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert dog @ dogs > dog @ cat + 0.3


def test_minilm_puts_like_meanings_together_across_languages():
    try:
        encode = text_encoder("minilm")
    except WeightsUnavailable as error:
        pytest.skip(str(error))

    dog, hund, _, tax = encode(["dog", "Hund", "a very long description " * 100, "tax return"])

    assert dog @ hund > dog @ tax + 0.3
    assert np.allclose(encode(["tax return"])[0], tax, atol=1e-5)
