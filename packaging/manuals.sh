#!/bin/sh
# Writes the man page and the shell completions that a release ships.
set -eu
out=packaging/generated
mkdir -p "$out"
program=$(mktemp)
trap 'rm -f "$program"' EXIT
CGO_ENABLED=0 go build -trimpath -o "$program" ./cmd/understudy
"$program" man >"$out/understudy.6"
gzip -9nf "$out/understudy.6"
for shell in bash zsh fish; do
	"$program" completion "$shell" >"$out/understudy.$shell"
done
"$program" completion powershell >"$out/understudy.ps1"
