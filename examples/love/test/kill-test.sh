#!/usr/bin/env bash
# Four play the example, and the host is killed: one heir must go on from the last world.
# It needs a display, and libunderstudy.so in LD_LIBRARY_PATH; .ci/engines gives both.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
declare -A pid
trap 'kill -9 "${pid[@]}" 2>/dev/null || true; rm -rf "$work"' EXIT
export LUA_PATH="$PWD/../../../sdk/lua/?.lua" LP_NUM_THREADS=0

start() {
	ORDERS=$work/$1.order REPORT=$work/$1.report love . "$2" 127.0.0.1:0 >"$work/$1.log" 2>&1 &
	pid[$1]=$!
	disown
}
await() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		if [ $SECONDS -ge $deadline ] || ! kill -0 "${pid[@]}"; then
			echo "kill-test: never true: $*" >&2
			tail "$work"/*.report "$work"/*.log >&2
			exit 1
		fi
		sleep 0.1
	done
}
says() { grep -qs "$2" "$work/$1.report"; }
field() { grep -o "\b$2=[^ ]*" "$work/$1.report" | cut -d= -f2; }
all_say() { for name in "${!pid[@]}"; do says "$name" "$1" || return; done; }
order() {
	for name in "${!pid[@]}"; do echo "$1" >"$work/$name.order"; done
	await all_say "order=$1 "
}
# Everyone has the same crates, at rest, and each crate is simulated once.
agree() {
	local mine=0
	all_say "settled=true drift=$1 world=$(field Bo world) " || return
	for name in "${!pid[@]}"; do mine=$((mine + $(field "$name" mine))); done
	[ "$mine" -eq "$(field Bo crates)" ] && [ "$mine" -gt 150 ]
}
one_heir() { agree near && all_say "dozers=3 .* owner=$(field Bo owner) " && says Bo 'owner=[123] '; }
someone_asked() { grep -q asked=true "$work"/*.report; }

start Ann host
await says Ann 'address=127.* crates=200 '
for name in Bo Cy Di; do start $name "$(field Ann address)"; done
await all_say 'dozers=4 crates=200 '

order drive
await someone_asked
order stop
await agree '[a-z]*'
order mark
order shove
await agree far

# The drivers, and any stall, have taken crates from the host. It gets them all back, to die with them.
order mark
echo gather >"$work/Ann.order"
await says Ann gathered=true
await agree near
kill -9 "${pid[Ann]}"
unset 'pid[Ann]'
await one_heir
heir=$(field Bo owner)

order shove
await agree far
echo "kill-test: seat $heir went on with $(field Bo crates) crates, from where the host left them"
