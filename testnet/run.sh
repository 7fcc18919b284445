#!/bin/sh
# Builds understudy and runs a testnet. With no arguments: five bomber bots,
# whose coordinator is killed twice. See `understudy testnet --help`.
set -eu
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
trap 'exit 1' INT TERM
go -C "$(dirname "$0")/.." build -o "$build/understudy" ./cmd/understudy
case ${1:--} in
-*)
	case " $* " in
	*" --kill"* | *" --pause"* | *" --peers"* | *" --duration"*) set -- bomber "$@" ;;
	*) set -- bomber --peers 5 --duration 10s --kill coordinator@3s --kill coordinator@6s "$@" ;;
	esac
	;;
esac
"$build/understudy" testnet "$@"
