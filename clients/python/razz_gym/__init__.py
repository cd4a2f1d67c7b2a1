"""Razz for reinforcement learning and search, on numpy and Gymnasium. The arena's own engine deals, so this needs Node.

    from razz_gym import RazzEnv

    with RazzEnv(opponents=["builtin:tight"], encoding=2) as env:
        observation, info = env.reset(seed=1)
        observation, reward, terminated, truncated, info = env.step(2)

An episode is a hand. The actions are 0, 1 and 2 for fold, call and raise, and a reward is in big bets.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

import gymnasium

from .engine import EngineError, OpponentFault
from .envs import RazzEnv, RazzVectorEnv
from .game import RazzGame, States
from .self_play import RazzSelfPlay, State

# RazzVecEnv is left out, since it imports PyTorch.
__all__ = [
    "ENCODING", "EngineError", "OpponentFault", "RazzEnv", "RazzGame", "RazzSelfPlay", "RazzVectorEnv", "State", "States",
]  # fmt: skip

#: The version of the observations' layout, unless `encoding` asks for another.
ENCODING = 1

gymnasium.register("Razz-v0", entry_point="razz_gym:RazzEnv", vector_entry_point="razz_gym:RazzVectorEnv")

if TYPE_CHECKING:
    from .sb3 import RazzVecEnv as RazzVecEnv
else:

    def __getattr__(name: str) -> object:
        if name != "RazzVecEnv":
            raise AttributeError(f"module 'razz_gym' has no attribute {name!r}")
        from .sb3 import RazzVecEnv

        return RazzVecEnv

    def __dir__() -> list[str]:
        # unittest's discovery reads every name that is listed.
        return [*globals(), *(["RazzVecEnv"] if find_spec("stable_baselines3") else [])]
