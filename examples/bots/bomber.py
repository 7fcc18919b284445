"""A bomber bot that plants beside blocks and runs from blasts.

    understudy arena bomber bot "python3 bomber.py"
"""
import json
import sys

STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def act(view: dict) -> list[dict]:
    me = next((p for p in view["players"] if p["seat"] == view["seat"]), None)
    if me is None or me["dx"] or me["dy"]:
        return []

    def tile(x: int, y: int) -> str:
        return view["tiles"][y * view["width"] + x]

    def wanted(x: int, y: int) -> bool:
        if view["bombs"]:
            return not any((b["x"] == x or b["y"] == y) and abs(b["x"] - x + b["y"] - y) <= b["range"] for b in view["bombs"])
        return any(tile(x + dx, y + dy) == "D" for dx, dy in STEPS.values())

    # Search outwards for the nearest wanted cell, and remember the first step to it.
    first_step = {(me["x"], me["y"]): "stop"}
    for x, y in (queue := list(first_step)):
        if wanted(x, y):
            if first_step[x, y] == "stop":
                return [] if view["bombs"] or "*" in view["tiles"] else [{"op": "CMSG_PLANT"}]
            return [{"op": "CMSG_MOVE", "dir": d} for d in (first_step[x, y], "stop")]  # A tap moves one cell.
        for name, (dx, dy) in STEPS.items():
            if (x + dx, y + dy) not in first_step and tile(x + dx, y + dy) in ".brs":
                first_step[x + dx, y + dy] = name if first_step[x, y] == "stop" else first_step[x, y]
                queue.append((x + dx, y + dy))
    return []


for line in sys.stdin:
    message = json.loads(line)
    if message["event"] == "observe":
        print(json.dumps(act(message["packets"][0])), flush=True)
