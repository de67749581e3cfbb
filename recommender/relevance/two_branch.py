"""IceBreaker 3.3: an LSTM on frame features beside a dense branch on video features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, poisson_nll_loss
from torch.nn.utils.rnn import pad_sequence

from recommender.dataset import Floats, Indices
from recommender.relevance.arrays import column_sizes, standardised
from recommender.relevance.base import Task
from recommender.relevance.networks import batches, seeded

FRAME_WIDTH = 128
VIDEO_WIDTH = 256
DROPOUT = 0.5
MOST_FRAMES = 32
EPOCHS = 12
BATCH = 64
FEWEST_STEPS = 150


class Network(nn.Module):
    def __init__(self, task: Task, outputs: int) -> None:
        super().__init__()
        self.task = task
        self.visual = torch.from_numpy(standardised(task.content.visual, task.known))
        self.frame_mean = task.pooled_frames[task.known].mean(axis=0)
        sample = np.concatenate([task.frames_of(video) for video in task.queries[:BATCH]])
        self.frame_spread = max(float((sample - self.frame_mean).std()), 1e-6)

        self.each_frame = _dense(len(self.frame_mean), FRAME_WIDTH)
        self.lstm = nn.LSTM(FRAME_WIDTH, FRAME_WIDTH, batch_first=True)
        self.whole_video = _dense(self.visual.shape[1], VIDEO_WIDTH)
        self.output = nn.Linear(FRAME_WIDTH + VIDEO_WIDTH, outputs)

    def forward(self, videos: Indices) -> Tensor:
        sequences = [self._sequence(video) for video in videos]
        states, _ = self.lstm(self.each_frame(pad_sequence(sequences, batch_first=True)))
        last = states[torch.arange(len(videos)), [len(sequence) - 1 for sequence in sequences]]
        return self.output(torch.cat([last, self.whole_video(self.visual[videos])], dim=1))

    def _sequence(self, video: int) -> Tensor:
        frames = self.task.frames_of(video)
        frames = frames[:: -(-len(frames) // MOST_FRAMES)]
        return torch.from_numpy((frames - self.frame_mean) / self.frame_spread)


def _dense(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(DROPOUT))


@dataclass(frozen=True)
class TwoBranch:
    """There is one output for each training video, so it cannot return a new one."""

    network: Network

    @staticmethod
    def loss(logits: Tensor, relevant: Tensor) -> Tensor:
        raise NotImplementedError

    @classmethod
    def fit(cls, task: Task, rng: np.random.Generator) -> Self:
        queries, known = task.queries, np.flatnonzero(task.known)
        targets = task.lists[queries][:, known]
        with seeded(rng):
            network = Network(task, len(known))
            # Starting from each video's base rate saves the epochs that it would take to learn it.
            rates = (column_sizes(targets) + 0.5) / (len(queries) + 1)
            network.output.bias.data = torch.from_numpy(np.log(rates / (1 - rates))).float()
            optimiser = torch.optim.Adam(network.parameters(), lr=0.001, fused=True)
            for batch in batches(len(queries), BATCH, EPOCHS, FEWEST_STEPS, rng):
                optimiser.zero_grad()
                cls.loss(network(queries[batch]), torch.from_numpy(targets[batch].toarray())).backward()
                optimiser.step()
        return cls(network.eval())

    @torch.no_grad()
    def scores(self, queries: Indices) -> Floats:
        known = self.network.task.known
        scores = np.full((len(queries), len(known)), -np.inf, np.float32)
        for start in range(0, len(queries), BATCH):
            scores[start : start + BATCH, known] = self.network(queries[start : start + BATCH]).numpy()
        return scores


class CosineTwoBranch(TwoBranch):
    @staticmethod
    def loss(logits: Tensor, relevant: Tensor) -> Tensor:
        return -cosine_similarity(logits.sigmoid(), relevant).mean()


class PoissonTwoBranch(TwoBranch):
    @staticmethod
    def loss(logits: Tensor, relevant: Tensor) -> Tensor:
        return poisson_nll_loss(nn.functional.logsigmoid(logits), relevant, reduction="sum") / len(logits)
