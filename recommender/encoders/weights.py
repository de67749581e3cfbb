"""Finds pretrained weights: in the operator's folder, in the download cache, or on the model hub."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

FOLDER_VARIABLE = "TAGWORTH_WEIGHTS"

Loaded = TypeVar("Loaded")


class WeightsUnavailable(RuntimeError):
    """A pretrained model could not be loaded. The message says how to supply it."""


def load_pretrained(load: Callable[..., Loaded], name: str, **options: Any) -> Loaded:
    """Call `load`, such as `AutoModel.from_pretrained`, on the best source of the model `name`."""
    from transformers.utils import logging

    # Otherwise each load prints a bar, and a table of the weights that it has no use for.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    short_name = name.rpartition("/")[2]
    root = os.environ.get(FOLDER_VARIABLE)
    try:
        if root and (folder := Path(root, short_name)).is_dir():
            return load(str(folder), **options)
        try:
            # The cache first, so that a worker with no network starts without waiting for one.
            return load(name, local_files_only=True, **options)
        except (OSError, ValueError):  # the latter for a tokenizer, where only its model is cached
            return load(name, **options)
    except Exception as error:  # the hub, its HTTP client and the file readers share no base class
        cause = str(error).strip().partition("\n")[0]
        raise WeightsUnavailable(
            f"The weights of {name} could not be loaded ({cause}). To use a local copy, run "
            f"`hf download {name} --local-dir FOLDER/{short_name}` where there is a network, bring "
            f"FOLDER here and set {FOLDER_VARIABLE}=FOLDER. The `stylistic` visual encoder and the "
            "`hashed` text encoder need no weights."
        ) from error
