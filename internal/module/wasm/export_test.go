package wasm

// For the test that needs package node, which imports this one.
var Build = build

func SharedLibrary() *Library { return library }
