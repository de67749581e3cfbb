"""The paper's encoder: Inception-v3's last pooling layer on one frame a second.

The network is laid out here, over the published weights, because the libraries that hold it need
torchvision. Its vectors are stored as they come; `whitening` is fitted to a campaign's frames afterwards.
"""

from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, max_pool2d

from recommender.dataset import Floats, Indices
from recommender.encoders.image_model import ImageModelEncoder, middle_square
from recommender.encoders.visual import Pictures
from recommender.encoders.weights import load_pretrained

MODEL = "timm/inception_v3.tv_in1k"
WEIGHTS_FILE = "model.safetensors"

# Every other convolution has stride 1 and keeps the size.
HALVING = {"Conv2d_1a_3x3", "Mixed_6a.branch3x3", "Mixed_6a.branch3x3dbl_3"} | {
    "Mixed_7a.branch3x3_2",
    "Mixed_7a.branch7x7x3_4",
}
UNPADDED = HALVING | {"Conv2d_2a_3x3", "Conv2d_4a_3x3"}
BLOCKS = ("5b", "5c", "5d", "6a", "6b", "6c", "6d", "6e", "7a", "7b", "7c")
BRANCHES = ("1x1", "5x5", "3x3", "3x3dbl", "7x7", "7x7dbl", "7x7x3")


class Inception(ImageModelEncoder):
    short_side = 342
    most_frames = 360
    videos_at_once = 2
    mean = deviation = (0.5, 0.5, 0.5)

    def load(self) -> nn.Module:
        return InceptionV3(load_pretrained(_read_weights, MODEL))

    def choose(self, frames: Pictures) -> tuple[Indices, Floats]:
        return np.arange(len(frames)), np.full(len(frames), 1 / len(frames), np.float32)

    def fit(self, picture: Image.Image) -> Image.Image:
        return middle_square(picture, 299)

    def forward(self, pixels: Tensor) -> Tensor:
        return self.network(pixels)


def _read_weights(source: str, local_files_only: bool = False) -> dict[str, Tensor]:
    if Path(source).is_dir():
        return load_file(Path(source, WEIGHTS_FILE))
    return load_file(hf_hub_download(source, WEIGHTS_FILE, local_files_only=local_files_only))


class InceptionV3(nn.Module):
    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        names = sorted(key.removesuffix(".conv.weight") for key in weights if key.endswith(".conv.weight"))
        self.layers = nn.ModuleDict({name.replace(".", "/"): _layer(name, weights) for name in names})

    def forward(self, x: Tensor) -> Tensor:
        for name in ("1a_3x3", "2a_3x3", "2b_3x3", "3b_1x1", "4a_3x3"):
            x = self.layers[f"Conv2d_{name}"](x)
            if name in {"2b_3x3", "4a_3x3"}:
                x = max_pool2d(x, 3, 2)
        for block in BLOCKS:
            prefix = f"Mixed_{block}/branch"
            outputs = [output for branch in BRANCHES for output in self._branch(prefix + branch, x)]
            if f"{prefix}_pool" in self.layers:
                outputs.append(self.layers[f"{prefix}_pool"](avg_pool2d(x, 3, 1, 1)))
            else:
                outputs.append(max_pool2d(x, 3, 2))
            x = torch.cat(outputs, 1)
        return x.mean((2, 3))

    def _branch(self, branch: str, x: Tensor) -> list[Tensor]:
        """A chain of layers, which may end in two side by side. Empty where the block lacks the branch."""
        names = [name for name in self.layers if name == branch or name.startswith(f"{branch}_")]
        ends = [name for name in names if name.endswith(("a", "b"))] or names[-1:]
        for name in names[: len(names) - len(ends)]:
            x = self.layers[name](x)
        return [self.layers[name](x) for name in ends]


def _layer(name: str, weights: dict[str, Tensor]) -> nn.Module:
    """A convolution with its batch normalisation folded in."""
    kernel = weights[f"{name}.conv.weight"]
    outputs, inputs, height, width = kernel.shape
    padding = (0, 0) if name in UNPADDED else (height // 2, width // 2)
    convolution = nn.Conv2d(inputs, outputs, (height, width), 2 if name in HALVING else 1, padding)
    scale = weights[f"{name}.bn.weight"] / (weights[f"{name}.bn.running_var"] + 0.001).sqrt()
    bias = weights[f"{name}.bn.bias"] - weights[f"{name}.bn.running_mean"] * scale
    convolution.load_state_dict({"weight": kernel * scale[:, None, None, None], "bias": bias})
    return nn.Sequential(convolution, nn.ReLU(inplace=True))
