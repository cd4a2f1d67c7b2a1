"""Plays the network that train.py saves. Its views come as the observations that it was trained on."""

import os
from collections.abc import Mapping
from typing import Any

os.environ.setdefault("OMP_NUM_THREADS", "1")  # The arena starts a process for each core.

import numpy as np
from numpy.typing import NDArray

from razz_arena import Setup, serve

# In double precision, the rounding that depends on a batch's size is too small to change an answer.
with np.load(os.path.join(os.path.dirname(__file__), "weights.npz")) as saved:
    W1, W2 = saved["w1"].astype(np.float64), saved["w2"].astype(np.float64)


class Player:
    """Made anew for each match. This one remembers nothing."""

    def __init__(self, setup: Setup) -> None:
        pass


def act_batch(players: list[Player], observations: NDArray[np.int8]) -> NDArray[np.intp]:
    """The likeliest action for each row: 0, 1 or 2. Rows of three weights would be a mixed strategy."""
    logits: NDArray[np.float64] = np.maximum(observations @ W1, 0) @ W2[:, :3]
    actions: NDArray[np.intp] = logits.argmax(axis=1)
    return actions


def check_table(table: Mapping[str, Any], setup: Setup) -> Mapping[str, str]:
    """An observation's length depends on the number of seats."""
    return {} if table["seats"] == 2 else {"refusal": "It was trained for two seats"}


if __name__ == "__main__":
    serve(Player, act_batch=act_batch, encoding=2, check_table=check_table)
