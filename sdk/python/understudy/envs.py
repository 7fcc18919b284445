"""A Batch behind Gymnasium's and PettingZoo's interfaces. Each info has the `action_mask`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from . import rendering
from .batch import Batch, Frame, Options

Array = NDArray[np.uint8]
Info = dict[str, Any]

if TYPE_CHECKING:
    _ParallelBase = object
else:
    try:  # PettingZoo's wrappers ask for its own class, but nothing here needs it.
        from pettingzoo import ParallelEnv as _ParallelBase
    except ImportError:
        _ParallelBase = object


def _observation_space(batch: Batch) -> Box:
    return Box(0, 255, batch.shape, np.uint8)


def _next_seed(random: np.random.Generator) -> int:
    return int(random.integers(1 << 62))


def _show(env: "Env | VectorEnv | ParallelEnv") -> None:
    if env.render_mode == "human":
        env.render()


class Env(gymnasium.Env[Array, np.int64]):
    """The first seat of a game, against the built-in AI in the others."""

    metadata = rendering.metadata(1)

    def __init__(
        self,
        game: str,
        *,
        players: int = 2,
        ticks: int = 1,
        options: Options | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.metadata, self.render_mode = rendering.metadata(ticks), rendering.checked(render_mode)
        self._batch = Batch(game, players=players, bots=players - 1, ticks=ticks, options=options)
        self._mask = np.zeros(len(self._batch.action_names), np.int8)
        self.observation_space = _observation_space(self._batch)
        self.action_space = Discrete(len(self._mask))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        frame = self._batch.reset(_next_seed(self.np_random))
        _show(self)
        return frame.observations[0, 0], self._info(frame.masks[0, 0])

    def step(self, action: int | np.integer[Any]) -> tuple[Array, float, bool, bool, Info]:
        frame = self._batch.step(action)
        _show(self)
        terminated, truncated = bool(frame.terminated[0, 0]), bool(frame.truncated[0, 0])
        return (
            frame.observations[0, 0],
            float(frame.rewards[0, 0]),
            terminated,
            truncated,
            self._info(frame.masks[0, 0]),
        )

    def render(self) -> Any:
        return rendering.render(self._batch, self.render_mode)

    def action_masks(self) -> NDArray[np.bool_]:
        """Returns the legal actions, under the name that maskable learners look for."""
        return self._mask.astype(np.bool_)

    def save(self) -> str:
        """Returns the game's state, for tree search."""
        return self._batch.save()

    def load(self, state: str) -> tuple[Array, Info]:
        """Goes back to a saved state, and returns what `reset` does."""
        observations, masks = self._batch.load(state)
        return observations[0], self._info(masks[0])

    def close(self) -> None:
        self._batch.close()

    def _info(self, mask: NDArray[np.int8]) -> Info:
        self._mask = mask
        return {"action_mask": mask}


class VectorEnv(gymnasium.vector.VectorEnv[Array, NDArray[np.int64], NDArray[Any]]):
    """`num_envs` of Env in one process. One that ends starts again at the next step."""

    def __init__(
        self,
        game: str,
        num_envs: int,
        *,
        players: int = 2,
        ticks: int = 1,
        options: Options | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = rendering.checked(render_mode)
        self._batch = Batch(game, num_envs, players=players, bots=players - 1, ticks=ticks, options=options)
        self.metadata = {**rendering.metadata(ticks), "autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = num_envs
        self.single_observation_space = _observation_space(self._batch)
        self.single_action_space = Discrete(len(self._batch.action_names))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        """Takes one seed or a list, and `options={"reset_mask": booleans}` to start only some games again."""
        mask = (options or {}).get("reset_mask")
        if isinstance(seed, Sequence | np.ndarray):  # Each then starts as an Env with that seed does.
            seeds = [None if one is None else _next_seed(np.random.default_rng(one)) for one in seed]
            frame = self._batch.reset(seeds, mask)
        else:
            super().reset(seed=seed)
            frame = self._batch.reset(None if seed is None else _next_seed(self.np_random), mask)
        _show(self)
        return frame.observations[:, 0], self._info(frame)

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Array, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], Info]:
        frame = self._batch.step(actions)
        _show(self)
        terminated, truncated = frame.terminated[:, 0], frame.truncated[:, 0]
        return frame.observations[:, 0], frame.rewards[:, 0], terminated, truncated, self._info(frame)

    def render(self) -> tuple[Any, ...]:
        return tuple(rendering.render(self._batch, self.render_mode, env) for env in range(self.num_envs))

    def close_extras(self, **_: object) -> None:
        self._batch.close()

    def _info(self, frame: Frame) -> Info:
        return {"action_mask": frame.masks[:, 0], "_action_mask": np.ones(self.num_envs, np.bool_)}


class ParallelEnv(_ParallelBase):
    """Every seat that is not a bot's, as agents `player_0` and so on.

    In a game of turns, an agent that must wait has an empty mask, and its action is ignored.
    """

    def __init__(
        self,
        game: str,
        *,
        players: int | None = None,
        bots: int = 0,
        ticks: int = 1,
        options: Options | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = rendering.checked(render_mode)
        self._batch = Batch(game, players=players, bots=bots, ticks=ticks, options=options)
        self.metadata: Info = {"name": game, **rendering.metadata(ticks)}
        self.possible_agents = [f"player_{seat}" for seat in range(self._batch.seats)]
        self.agents: list[str] = []
        self.observation_spaces = {agent: _observation_space(self._batch) for agent in self.possible_agents}
        self.action_spaces: dict[str, Discrete[np.int64]] = {
            agent: Discrete(len(self._batch.action_names)) for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Info | None = None) -> tuple[dict[str, Array], dict[str, Info]]:
        frame = self._batch.reset(seed)
        self.agents = list(self.possible_agents)
        _show(self)
        return self._by_agent(frame.observations[0]), self._infos(frame)

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]]:
        if not self.agents:
            return {}, {}, {}, {}, {}
        frame = self._batch.step([actions[agent] if agent in self.agents else 0 for agent in self.possible_agents])
        observations, infos = self._by_agent(frame.observations[0]), self._infos(frame)
        rewards, terminated = self._by_agent(frame.rewards[0].tolist()), self._by_agent(frame.terminated[0].tolist())
        truncated = self._by_agent(frame.truncated[0].tolist())
        self.agents = [agent for agent in self.agents if not terminated[agent] and not truncated[agent]]
        _show(self)
        return observations, rewards, terminated, truncated, infos

    def render(self) -> rendering.Rendering:
        return rendering.render(self._batch, self.render_mode)

    def close(self) -> None:
        self._batch.close()

    def _by_agent(self, by_seat: NDArray[Any] | list[Any]) -> dict[str, Any]:
        return {agent: by_seat[seat] for seat, agent in enumerate(self.possible_agents) if agent in self.agents}

    def _infos(self, frame: Frame) -> dict[str, Info]:
        return {agent: {"action_mask": mask} for agent, mask in self._by_agent(frame.masks[0]).items()}
