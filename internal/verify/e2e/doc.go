// Package e2e tests the understudy binary as real processes. Its tests assert
// outcomes; its benchmarks measure the timings and make the long runs.
package e2e
