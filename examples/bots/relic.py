"""A relic bot that walks to the nearest treasure in sight, or else wanders.

    understudy arena relic bot "python3 relic.py" --set time=60
"""
import json
import random
import sys

STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def act(view: dict) -> list[dict]:
    me = next(p for p in view["players"] if p["seat"] == view["seat"])
    if me["dx"] or me["dy"]:
        return []
    treasures = {(t["x"], t["y"]) for t in view["things"] if t["kind"] in ("coin", "gem", "relic")}

    def is_open(x: int, y: int) -> bool:
        x, y = x - view["left"], y - view["top"]
        return 0 <= x < view["width"] and 0 <= y < view["height"] and view["tiles"][y * view["width"] + x] == "."

    # Search outwards, and remember the first step to each cell.
    first_step, heading = {(me["x"], me["y"]): "stop"}, random.choice(list(STEPS))
    for x, y in (queue := list(first_step)):
        if (x, y) in treasures:
            heading = first_step[x, y]
            break
        for name, (dx, dy) in STEPS.items():
            if (x + dx, y + dy) not in first_step and is_open(x + dx, y + dy):
                first_step[x + dx, y + dy] = name if first_step[x, y] == "stop" else first_step[x, y]
                queue.append((x + dx, y + dy))
    return [{"op": "CMSG_MOVE", "dir": heading}]


for line in sys.stdin:
    message = json.loads(line)
    if message["event"] == "begin":
        random.seed(message["seed"])
    elif message["event"] == "observe":
        print(json.dumps(act(message["packets"][0])), flush=True)
