"""Understudy's games for reinforcement learning. docs/ais.md is the manual.

The `understudy` program must be on the PATH, or named by the variable UNDERSTUDY.
"""

from .batch import Batch, Frame, UnderstudyError
from .envs import Env, ParallelEnv, VectorEnv
from .seat import Policy, play

__all__ = ["Batch", "Env", "Frame", "ParallelEnv", "Policy", "UnderstudyError", "VectorEnv", "play"]
