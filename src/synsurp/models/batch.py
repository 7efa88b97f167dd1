"""Arrays as tensors on a device, padded to shapes that recur."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from synsurp.models.gold import GoldActions
from synsurp.models.kernels import rounded


def on_device(array: np.ndarray, like: Tensor) -> Tensor:
    return torch.from_numpy(array).to(like.device, non_blocking=True)


def on_host(tensor: Tensor) -> np.ndarray:
    """The host waits here for a GPU. On a CPU the array shares the tensor's memory."""
    return tensor.cpu().numpy()


def together_on_host(*tensors: Tensor) -> list[np.ndarray]:
    """Tensors of one type, for a single wait."""
    flat = on_host(torch.cat([tensor.flatten() for tensor in tensors]))
    parts = np.split(flat, np.cumsum([tensor.numel() for tensor in tensors[:-1]]))
    return [part.reshape(tensor.shape) for part, tensor in zip(parts, tensors, strict=True)]


def padded(array: np.ndarray) -> np.ndarray:
    """Repeat the last row up to a rounded length."""
    return array.take(np.arange(rounded(len(array))), axis=0, mode="clip")


class Grid(NamedTuple):
    """The way between a flat list of nodes and a [sentences, time] rectangle."""

    node: Tensor  # [sentences, time] a sentence's last node fills the rest of its row
    cell: Tensor  # [padded nodes] index into the flattened rectangle

    @classmethod
    def of(cls, gold: GoldActions, like: Tensor) -> "Grid":
        starts, ends = gold.offsets[:-1, None], gold.offsets[1:, None]
        node = starts + np.arange(-(-(ends - starts).max() // 4) * 4)
        cell = padded(np.flatnonzero(node < ends))
        return cls(on_device(np.minimum(node, ends - 1), like), on_device(cell, like))

    def spread(self, flat: Tensor) -> Tensor:
        return flat.index_select(0, self.node.flatten()).unflatten(0, self.node.shape)

    def gather(self, rectangle: Tensor) -> Tensor:
        return rectangle.flatten(0, 1).index_select(0, self.cell)
