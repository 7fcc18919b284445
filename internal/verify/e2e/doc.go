// Package e2e tests whole nodes from outside, through the command line and --json.
//
// Most tests run the nodes inside the test's process, on a virtual clock, and only
// those assert times. The rest start real processes and assert outcomes; all but a
// few of these have the build tag lab. The benchmarks measure real timings.
package e2e
