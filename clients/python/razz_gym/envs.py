"""The Gymnasium environments: one table, and many."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import cache, wraps
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from numpy.typing import ArrayLike, NDArray

from .arguments import MOST_ENVS, Rules, checked_actions, checked_count, checked_seed, config_of
from .engine import EngineOwner
from .observations import Flags, Observations
from .tables import STAY, Opponents, Tables

_RENDERING: dict[str, Any] = {"render_modes": ["ansi", "human"], "render_fps": 1}


class RazzEnv(gymnasium.Env[Observations, Any], EngineOwner):
    """One learner at a table of 2 to 8 seats, which are drawn anew for each hand.

    `opponents` has an item for each other seat: an entry as in a config's `bots`, a function from a batch of
    observations to actions or weights, or a list of those from which one is drawn for each match. `rules`, `start`,
    `timeout` and `memory_limit` are as in a config. With `adjusted`, rewards have the same mean and less luck.

    A hand that ends before the learner's turn is an episode of one step: its observation is all 0, and its action does
    nothing. So 100 times the mean reward of an episode is the learner's bb100.
    """

    metadata = _RENDERING

    def __init__(
        self,
        opponents: Opponents = ("builtin:tight",),
        *,
        encoding: int = 1,
        rules: Rules = None,
        start: Sequence[str] | None = None,
        adjusted: bool = False,
        timeout: float | str | None = None,
        memory_limit: int | str | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = _checked_render_mode(render_mode)
        config = config_of(rules, start, adjusted, timeout=timeout, memoryLimit=memory_limit)
        self._tables = Tables("RazzEnv", 1, opponents, encoding, config)
        self.observation_space = self._tables.observation_space
        self.action_space = Discrete(3)
        self._is_over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Starts a seed's first hand, or with no seed, a new one. In the middle of a hand, that drops the match too."""
        super().reset(seed=checked_seed(seed, options))
        if seed is not None or not self._is_over or self._tables.engine.is_closed:
            self._tables.reset(seed, self.np_random)
        self._is_over = False
        if self.render_mode == "human":
            self.render()
        return self._tables.observations()[0], {}

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        """Plays 0, 1 or 2, each of which is always legal. The observation that ends a hand is all 0."""
        if self._is_over:
            raise gymnasium.error.ResetNeeded("the hand is over. Call reset()")
        tables = self._tables
        tables.step(checked_actions(action, ()))
        self._is_over = bool(tables.ended[0])
        if self.render_mode == "human":
            self.render()
        return tables.observations(blank=tables.ended)[0], float(tables.rewards[0]), self._is_over, False, {}

    def action_masks(self) -> Flags:
        """For fold, call and raise: false for one that would be played as a call."""
        mask: Flags = self._tables.action_masks(blank=np.array([self._is_over]))[0]
        return mask

    def render(self) -> Any:
        """The learner's decision as text. With `render_mode="human"` it is printed, at every step."""
        [text] = self._tables.describe(over=np.array([self._is_over]))
        return print(text) if self.render_mode == "human" else text

    def close(self) -> None:
        """Ends the engine and the opponents."""
        self._tables.engine.close()


class RazzVectorEnv(VectorEnv[Observations, Any, NDArray[Any]], EngineOwner):
    """Many `RazzEnv` tables in one engine. One seed deals them all, and no deal comes twice.

    As in Gymnasium, the step after a hand's last ignores its action and starts the next hand. With
    `autoreset_mode="SameStep"`, the last step gives the next hand's observation instead.
    """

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
        render_mode: str | None = None,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        if autoreset_mode not in ("NextStep", "SameStep", AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP):
            raise ValueError(f'autoreset_mode must be "NextStep" or "SameStep", not {autoreset_mode!r}')
        self.metadata = {**_RENDERING, "autoreset_mode": AutoresetMode(autoreset_mode)}
        if self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
            _mend_episode_statistics()
        self.render_mode = _checked_render_mode(render_mode)
        self.num_envs = checked_count("num_envs", num_envs, 1, MOST_ENVS)
        config = config_of(rules, start, adjusted, timeout=timeout, memoryLimit=memory_limit)
        self._tables = Tables("RazzVectorEnv", self.num_envs, opponents, encoding, config)
        if max_episode_steps not in (None, -1) and not (max_episode_steps or 0) >= self._tables.most_steps:
            self.close()
            raise ValueError(
                f"a hand is never cut short, and can take {self._tables.most_steps} steps, "
                f"so max_episode_steps cannot be {max_episode_steps!r}"
            )
        self.single_observation_space = self._tables.observation_space
        self.single_action_space = Discrete(3)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._are_over = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Starts a seed's first hands, or with no seed, new ones."""
        super().reset(seed=checked_seed(seed, options))
        self._tables.reset(seed, self.np_random)
        self._are_over[:] = False
        if self.render_mode == "human":
            self.render()
        return self._tables.observations(), {}

    def step(self, actions: ArrayLike) -> tuple[Observations, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        """Plays an action at each table. The arrays that it returns are the caller's to keep."""
        tables = self._tables
        checked = checked_actions(actions, (self.num_envs,))
        checked[self._are_over] = STAY
        tables.step(checked)
        ended = tables.ended.copy()
        if self.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP:
            self._are_over[:] = ended
            observations, info = tables.observations(blank=ended), {}
        else:
            observations = tables.observations()
            info = _final_info(ended, observations[0])
        if self.render_mode == "human":
            self.render()
        return observations, tables.rewards.copy(), ended, np.zeros_like(ended), info

    def action_masks(self) -> Flags:
        """A row for each table, as `RazzEnv` gives it."""
        return self._tables.action_masks(blank=self._are_over)

    def render(self) -> Any:
        """A text for each table, as `RazzEnv` gives it."""
        texts = tuple(self._tables.describe(over=self._are_over))
        return print(*texts, sep="\n") if self.render_mode == "human" else texts

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_tables"):  # Gymnasium also closes one that could not be made.
            self._tables.engine.close()


@cache
def _mend_episode_statistics() -> None:
    """Has Gymnasium's vector `RecordEpisodeStatistics` count rightly when it wraps a `RazzVectorEnv` in SameStep mode.

    Up to Gymnasium 1.3.0 it takes the step after each episode for a reset, in any mode, and drops that step's reward.
    Nothing that an environment returns can prevent that, so its `step` is extended to start the next episode at once.
    That changes nothing over any other environment, or in a Gymnasium that already does so.
    """
    step = RecordEpisodeStatistics.step

    @wraps(step)
    def mended(self: RecordEpisodeStatistics, actions: Any) -> Any:
        result: Any = step(self, actions)
        env = self.unwrapped
        if isinstance(env, RazzVectorEnv) and env.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
            ended = result[2] | result[3]
            self.episode_returns[ended] = 0
            self.episode_lengths[ended] = 0
            self.episode_start_times[ended] = time.perf_counter()
            self.prev_dones = np.zeros_like(ended)
        return result

    RecordEpisodeStatistics.step = mended  # type: ignore[method-assign]


def _checked_render_mode(mode: str | None) -> str | None:
    if mode is None or mode in _RENDERING["render_modes"]:
        return mode
    # Stable-Baselines3 tries "rgb_array" first, and goes on without it after a TypeError.
    raise TypeError(f'Razz is drawn as text, so render_mode must be "ansi", "human" or None, not {mode!r}')


def _final_info(ended: Flags, like: Observations) -> dict[str, Any]:
    """What Gymnasium's own vector environments tell of the episodes that end, when they reset in the same step."""
    if not ended.any():
        return {}
    choices = np.full(2, None, object)
    choices[1] = np.broadcast_to(like.dtype.type(0), like.shape)
    final = choices[ended.astype(np.intp)]
    return {"final_obs": final, "_final_obs": ended.copy(), "final_info": {}, "_final_info": ended.copy()}
