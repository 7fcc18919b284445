//go:build !unix

package cli

func allowBackground() {}
