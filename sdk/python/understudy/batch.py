"""Many games in one `understudy env` process, stepped together in its binary form."""

import base64
import contextlib
import json
import math
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from io import BufferedReader
from typing import IO, Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Options = Mapping[str, str | int]

_FRAME_VERSION = 2
_TERMINATED, _TRUNCATED = 1, 2
_PIPE_BYTES = 1 << 20


class UnderstudyError(RuntimeError):
    """The program refused a request, or has ended."""


class _Unpacked(NamedTuple):
    observations: NDArray[np.uint8]
    masks: NDArray[np.int8]
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]


class Frame(_Unpacked):
    """What a step gave. Each array is indexed by game, and then by seat. It unpacks to all but `truncated`."""

    truncated: NDArray[np.bool_]


class Batch:
    """Plays the first `players - bots` seats of `envs` games.

    A step lasts `ticks` ticks. A game in which all those seats are terminated or truncated
    starts again at the next step, which ignores its actions. `options` are as for `--set`.
    A copy or a pickle has the same games, in a process of its own.
    """

    def __init__(
        self,
        game: str,
        envs: int = 1,
        *,
        players: int | None = None,
        bots: int = 0,
        ticks: int = 1,
        options: Options | None = None,
    ) -> None:
        self._made_with = {"game": game, "envs": envs, "players": players, "bots": bots, "options": dict(options or {})}
        self._started = False
        program = os.environ.get("UNDERSTUDY", "understudy")
        command = [program, "env", f"--players={players or 0}", f"--bots={bots}"]
        command += [f"--set={name}={value}" for name, value in (options or {}).items()]
        try:
            self._process = subprocess.Popen([*command, "--", game], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except FileNotFoundError:
            raise UnderstudyError(f"{program} was not found; put it on the PATH, or its path in UNDERSTUDY") from None
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(BufferedReader, self._process.stdout)
        if sys.platform == "linux":
            import fcntl

            # With room for a whole frame, the two processes take turns once a step.
            with contextlib.suppress(OSError):
                fcntl.fcntl(self._answers, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

        try:
            spec = self._ask(op="spec")
            if "actions" not in spec:
                raise UnderstudyError(f"{game} declares no actions or observations; give its Type Spaces")
        except UnderstudyError:
            self.close()
            raise
        self.envs = envs
        self.ticks = ticks
        self.seats: int = spec["players"] - spec["bots"]
        self.action_names: list[str] = spec["action_names"]
        self.shape: tuple[int, ...] = tuple(spec["observation"]["shape"])

    def reset(self, seed: int | Sequence[int | None] | None = None, mask: ArrayLike | None = None) -> Frame:
        """Starts every game again, or those of a mask. Give one seed for all, or one for each.

        The same seed and actions give the same frames, also after later resets with no seed.
        Until there is a seed, games are random.
        """
        request: dict[str, object] = {}
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.envs:
                raise ValueError(f"give a seed for each of the {self.envs} games")
            request["seeds"] = [None if one is None else int(one) for one in seed]
        elif seed is not None:
            request["seed"] = int(seed)
        if mask is not None:
            chosen = np.asarray(mask)
            if chosen.dtype != np.bool_ or chosen.shape != (self.envs,):
                raise ValueError(f"a mask is {self.envs} booleans, one for each game")
            request["mask"] = chosen.tolist()
        frame = self._read_frame(self._ask(op="batch_reset", envs=self.envs, version=_FRAME_VERSION, **request))
        self._started = True
        return frame

    def step(self, actions: ArrayLike) -> Frame:
        """Takes an action for each seat of each game. That of a seat with an empty mask is ignored."""
        chosen = np.asarray(actions).reshape(self.envs, self.seats)
        if chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= len(self.action_names):
            raise ValueError(f"an action is a whole number from 0 to {len(self.action_names) - 1}")
        packed = base64.b64encode(chosen.astype("<u2").tobytes()).decode()
        return self._read_frame(self._ask(op="batch_step", packed=packed, ticks=self.ticks))

    def save(self, env: int = 0) -> str:
        """Returns one game's state, for `load` in any batch of the same game, seats and options."""
        return str(self._ask(op="save", env=env)["state"])

    def load(self, state: str, env: int = 0) -> tuple[NDArray[np.uint8], NDArray[np.int8]]:
        """Replaces one game's state, and returns its observations and masks by seat."""
        answer = self._ask(op="load", env=env, state=state, arrays=True)
        observations = np.array(answer["arrays"], np.uint8).reshape(self.seats, *self.shape)
        return observations, np.array(answer["masks"], np.int8)

    def view(self, env: int = 0) -> dict[str, Any]:
        """Returns one game's screen: rows of `glyphs` and of `colours`, and a `status`."""
        return self._ask(op="view", env=env)

    def __getstate__(self) -> dict[str, Any]:
        saves = [self._ask(op="save", env=env) for env in range(self.envs if self._started else 0)]
        return {"arguments": {**self._made_with, "ticks": self.ticks}, "saves": saves}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Batch.__init__(self, **state["arguments"])
        if state["saves"]:
            self.reset()
        for env, saved in enumerate(state["saves"]):
            self._ask(op="load", env=env, state=saved["state"], next=saved["next"])

    def close(self) -> None:
        """Ends the process. It may be called again."""
        with contextlib.suppress(OSError):
            self._requests.close()
        self._answers.close()
        self._process.wait()

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, **request: object) -> dict[str, Any]:
        with contextlib.suppress(OSError):  # If it has ended, there is no answer either.
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
        line = self._answers.readline()
        if not line:
            raise self._ended()
        answer: dict[str, Any] = json.loads(line)
        if answer["event"] == "error":
            raise UnderstudyError(answer["message"])
        return answer

    def _ended(self) -> UnderstudyError:
        return UnderstudyError(f"understudy ended with status {self._process.wait()}; its reason is on stderr")

    def _read_frame(self, header: dict[str, Any]) -> Frame:
        # Fresh memory for each frame, so that a caller may keep its arrays.
        data = np.empty(header["bytes"], np.uint8)
        if self._answers.readinto(data.data) != len(data):
            raise self._ended()
        if header["version"] != _FRAME_VERSION:
            raise UnderstudyError(
                "the program is of another release than this package; use the package that came with it"
            )
        by_seat = (self.envs, self.seats)
        count = math.prod(by_seat)
        masks_end = count * (5 + len(self.action_names))
        flags = data[4 * count : 5 * count].reshape(by_seat)
        frame = Frame(
            rewards=data[: 4 * count].view("<i4").astype(np.float32).reshape(by_seat),
            terminated=flags == _TERMINATED,
            masks=data[5 * count : masks_end].view(np.int8).reshape(*by_seat, -1),
            observations=data[masks_end:].reshape(*by_seat, *self.shape),
        )
        frame.truncated = flags == _TRUNCATED
        return frame
