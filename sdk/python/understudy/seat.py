"""A trained policy as a JSON bot, for a live room or the arena."""

import base64
import json
import sys
from collections.abc import Callable
from typing import SupportsInt

import numpy as np
from numpy.typing import NDArray

from .batch import UnderstudyError

Policy = Callable[[NDArray[np.uint8], NDArray[np.int8]], SupportsInt]
"""Chooses an action, given one seat's observation and mask as in training."""


def play(policy: Policy, *, ticks: int = 1) -> None:
    """Plays one match over stdin and stdout, so print to stderr only.

    For a real-time game, give the `ticks` that the policy was trained with.
    """
    shape: list[int] = []
    due = 0
    for line in sys.stdin:
        event = json.loads(line)
        if event["event"] == "begin":
            if "observation" not in event:
                raise UnderstudyError(f"{event['game']} declares no actions or observations")
            shape = event["observation"]["shape"]
        elif event["event"] == "observe":
            observation = np.frombuffer(bytearray(base64.b64decode(event["array"])), np.uint8).reshape(shape)
            mask = np.frombuffer(bytearray(base64.b64decode(event["mask"])), np.int8)
            if mask.any() and (ticks == 1 or event["tick"] >= due):
                due = event["tick"] + ticks
                print(int(policy(observation, mask)), flush=True)
            else:
                print("[]", flush=True)
