#!/bin/sh
# Puts libunderstudy, its header and its bindings where .goreleaser.yaml finds them, for each system.
# The library itself is built for x86-64 Linux and Windows, which takes gcc and MinGW.
set -eu
cd "$(dirname "$0")/.."
out=packaging/library
rm -rf $out
for system in linux_amd64 linux_arm64 windows_amd64 windows_arm64 darwin_amd64 darwin_arm64; do
	mkdir -p $out/$system
	cp sdk/c/understudy.h sdk/lua/understudy.lua sdk/csharp/*.cs $out/$system
done
build() {
	CGO_ENABLED=1 GOOS=$1 GOARCH=amd64 CC=$2 go build -buildmode=c-shared -trimpath -ldflags='-s -w' -o "$out/$3" ./sdk/c
	mv "$out/$3" "$out/$1_amd64" # cgo's own header stays behind.
}
build linux x86_64-linux-gnu-gcc libunderstudy.so
build windows x86_64-w64-mingw32-gcc understudy.dll
