"""Tags, titles and descriptions to unit vectors. Importing this module does not import torch."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby

import numpy as np

from recommender.dataset import Floats
from recommender.encoders.weights import load_pretrained

TextEncoder = Callable[[Sequence[str]], Floats]


class Hashed:
    """Hashed character n-grams: no weights and no meaning, but `dog` lies near `dogs` in any script."""

    def __init__(self) -> None:
        from sklearn.feature_extraction.text import HashingVectorizer

        self.hasher = HashingVectorizer(
            n_features=256, analyzer="char_wb", ngram_range=(2, 4), dtype=np.float32
        )

    def __call__(self, texts: Sequence[str]) -> Floats:
        return self.hasher.transform(texts).toarray()


class MiniLM:
    """A sentence encoder for some fifty languages, mean-pooled as it was trained."""

    WEIGHTS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    MOST_TOKENS = 128
    BATCH_TOKENS = 1024

    def __init__(self) -> None:
        import torch
        from transformers import AutoModel, AutoTokenizer, logging

        logging.disable_progress_bar()
        self.tokenizer = load_pretrained(AutoTokenizer.from_pretrained, self.WEIGHTS)
        self.network = load_pretrained(AutoModel.from_pretrained, self.WEIGHTS).eval()
        self.network.to("cuda" if torch.cuda.is_available() else "cpu")

    def __call__(self, texts: Sequence[str]) -> Floats:
        import torch

        tokens = self.tokenizer(list(texts), truncation=True, max_length=self.MOST_TOKENS)["input_ids"]
        vectors = np.empty((len(texts), self.network.config.hidden_size), np.float32)
        # Texts of one length go together, so that no time is spent on padding.
        by_length = sorted(range(len(texts)), key=lambda row: len(tokens[row]))
        for length, group in groupby(by_length, key=lambda row: len(tokens[row])):
            rows, size = list(group), self.BATCH_TOKENS // length
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                with torch.inference_mode():
                    ids = torch.tensor([tokens[row] for row in batch], device=self.network.device)
                    pooled = self.network(input_ids=ids).last_hidden_state.mean(dim=1)
                    vectors[batch] = torch.nn.functional.normalize(pooled).cpu().numpy()
        return vectors


TEXT_ENCODERS: dict[str, Callable[[], TextEncoder]] = {"minilm": MiniLM, "hashed": Hashed}
DEFAULT_TEXT_ENCODER = "minilm"


@cache
def text_encoder(name: str) -> TextEncoder:
    """Load an encoder, or raise `WeightsUnavailable`. Call it with at least one text."""
    return TEXT_ENCODERS[name]()
