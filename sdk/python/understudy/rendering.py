"""A game's plain view, in Gymnasium's render modes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .batch import Batch

MODES = ["ansi", "human", "rgb_array"]
Rendering = str | NDArray[np.uint8] | None

_CELL_PIXELS = 8
# By games.Colour.
_PALETTE = np.frombuffer(
    bytes.fromhex("c8c8c8 505050 e04040 4878f0 40b850 f0d838 d058d0 40c8d0 f09030 ffffff 986838"), np.uint8
).reshape(-1, 3)


def checked(mode: str | None) -> str | None:
    if mode is not None and mode not in MODES:
        raise ValueError(f"render_mode is one of {', '.join(MODES)}, or None")
    return mode


def metadata(ticks: int) -> dict[str, Any]:
    return {"render_modes": list(MODES), "render_fps": max(25 // max(ticks, 1), 1)}


def render(batch: Batch, mode: str | None, env: int = 0) -> Rendering:
    if mode is None:
        return None
    view = batch.view(env)
    if mode == "rgb_array":
        cells: NDArray[np.uint8] = _PALETTE[np.array(view["colours"] or [[0]]) % len(_PALETTE)]
        blank = np.array([[not glyph.strip() for glyph in row] for row in view["glyphs"]] or [[True]])
        cells[blank] = 0
        return cells.repeat(_CELL_PIXELS, 0).repeat(_CELL_PIXELS, 1)
    rows = ["".join(glyph.ljust(2) for glyph in row) for row in view["glyphs"]]
    text = "\n".join([*rows, view["status"]])
    if mode == "ansi":
        return text
    print(text)
    return None
