// Understudy hosts and joins peer-to-peer games that outlive their host.
package main

import "github.com/understudy/understudy"

func main() { understudy.Main() }
