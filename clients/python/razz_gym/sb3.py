"""Many tables in one engine, for Stable-Baselines3."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from .arguments import MOST_ENVS, Rules, checked_actions, checked_count, checked_seed, config_of
from .engine import EngineOwner
from .observations import Flags, Observations
from .tables import Opponents, Tables


class RazzVecEnv(VecEnv, EngineOwner):
    """A `VecEnv` with the options of `RazzEnv`. It reports each hand as `Monitor` would, so it needs no `VecMonitor`."""

    def __init__(
        self,
        num_envs: int,
        opponents: Opponents = ("builtin:tight",),
        *,
        encoding: int = 1,
        rules: Rules = None,
        start: Sequence[str] | None = None,
        adjusted: bool = False,
        timeout: float | str | None = None,
        memory_limit: int | str | None = None,
    ) -> None:
        self.num_envs = checked_count("num_envs", num_envs, 1, MOST_ENVS)
        self.render_mode = "ansi"
        config = config_of(rules, start, adjusted, timeout=timeout, memoryLimit=memory_limit)
        self._tables = Tables("RazzVecEnv", self.num_envs, opponents, encoding, config)
        self._lengths = np.zeros(self.num_envs, np.int64)
        super().__init__(self.num_envs, self._tables.observation_space, Discrete(3))

    def reset(self) -> Observations:
        """Starts the first hands of the seed that `seed()` was given, or else new ones."""
        self._tables.reset(checked_seed(self._seeds[0], self._options[0]), np.random.default_rng())
        self._reset_seeds()
        self._lengths[:] = 0
        return self._tables.observations()

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = checked_actions(actions, (self.num_envs,))

    def step_wait(self) -> VecEnvStepReturn:
        tables = self._tables
        tables.step(self._actions)
        self._lengths += 1
        observations, ended = tables.observations(), tables.ended.copy()
        last = np.zeros_like(observations[0])
        infos: list[dict[str, Any]] = [
            {"terminal_observation": last, "TimeLimit.truncated": False, "episode": {"r": reward, "l": length}}
            if is_over
            else {"TimeLimit.truncated": False}
            for is_over, reward, length in zip(ended.tolist(), tables.rewards.tolist(), self._lengths.tolist())
        ]
        self._lengths[ended] = 0
        return observations, tables.rewards.astype(np.float32), ended, infos

    def action_masks(self) -> Flags:
        """A row for each table, for fold, call and raise: false for one that would be played as a call."""
        return self._tables.action_masks(blank=np.zeros(self.num_envs, np.bool_))

    def render(self, mode: str | None = None) -> Any:
        """A text for each table."""
        return self._tables.describe(over=np.zeros(self.num_envs, np.bool_))

    def close(self) -> None:
        """Ends the engine and the opponents."""
        self._tables.engine.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"the tables of a RazzVecEnv have no {attr_name!r} to set. Give options when you make it")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **options: Any) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the tables of a RazzVecEnv have action_masks and render, and no {method_name!r}")
        results = getattr(self, method_name)(*args, **options)
        return [results[index] for index in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
