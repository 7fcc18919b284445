//go:build lab

package failover

import (
	"flag"
	"testing"
)

var deep = flag.Bool("deep", false, "explore the largest scopes too, which takes minutes")

func TestEveryInterleavingOfALargerScopeIsSafe(t *testing.T) {
	scopes := []scope{
		{peers: 3, voters: 2, ticks: 3, elections: 1, voterChanges: 2},
		{peers: 4, voters: 3, ticks: 1, elections: 1, voterChanges: 1},
	}
	if *deep {
		scopes = append(scopes, []scope{
			{peers: 3, voters: 3, ticks: 3, elections: 1, voterChanges: 2},
			{peers: 3, voters: 3, ticks: 2, elections: 2, voterChanges: 1},
			{peers: 4, voters: 3, ticks: 2, elections: 1, voterChanges: 1},
			{peers: 4, voters: 4, ticks: 2, elections: 1, voterChanges: 1},
		}...)
	}
	explore(t, scopes)
}
