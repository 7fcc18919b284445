#!/usr/bin/env bash
# Plays the example in three windows on a virtual screen, by its keys, and kills
# the host. It needs root, for a closed network, and Xvfb, xdotool, xwd and netpbm.
# Screenshots go to the folder given as an argument, if there is one.
set -euo pipefail
cd "$(dirname "$0")"

if [ -z "${work:-}" ]; then
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	CGO_ENABLED=0 go build -o "$work/game" .
	work=$work unshare --net xvfb-run -a -s '-screen 0 1440x400x24' bash ./kill-test.sh "$@"
	exit
fi
shots=${1:-$work}
# Rooms are found by multicast, which needs an interface. This one leads nowhere.
ip link add lan type veth peer name nowhere
ip addr add 10.0.0.1/24 dev lan
for link in lo lan nowhere; do ip link set $link up; done
declare -A pid window
trap 'kill -9 "${pid[@]}" 2>/dev/null || true' EXIT

await() {
	for _ in $(seq 300); do
		"$@" && return
		sleep 0.1
	done
	echo "kill-test: never true: $*" >&2
	tail "$work"/*.log >&2
	exit 1
}
said() { grep -q "$2" "$work/$1.log"; }
# A key is held until it has had its effect, since a slow frame can miss a tap.
press() {
	xdotool windowfocus --sync "${window[$1]}" keydown "$2"
	"${@:3}"
	xdotool keyup "$2"
}
shoot() { xwd -root -silent | xwdtopnm 2>/dev/null | pnmtopng >"$shots/$1.png"; }
picture() { xwd -id "${window[$1]}" -silent | cksum; }
differs() { [ "$(picture "$1")" != "$2" ]; }

x=0
for name in Ann Bo Cy; do
	"$work/game" -name $name 2>"$work/$name.log" &
	pid[$name]=$!
	window[$name]=$(timeout 60 xdotool search --sync --onlyvisible --name "Bomber: $name")
	xdotool windowmove "${window[$name]}" $x 0
	x=$((x + 480))
done

press Ann h await said Ann "in the room"
for name in Bo Cy; do
	await said $name "rooms on the LAN: 1"
	shoot lobby
	press $name 1 await said $name "in the room"
done
press Ann r await said Ann "Ann is ready"
press Bo r await said Bo "Bo is ready"
press Cy r await said Cy "match 1 has started"

kill -9 "${pid[Ann]}"
for name in Bo Cy; do
	await said $name "\(Bo\|Cy\) coordinates now"
	# More changes than the news and the last predicted ticks could make.
	for _ in $(seq 30); do await differs $name "$(picture $name)"; done
done
shoot killed
if grep "cut off" "$work"/{Bo,Cy}.log; then exit 1; fi
echo "kill-test: Bo and Cy played on"
