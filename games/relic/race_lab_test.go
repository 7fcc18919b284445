//go:build lab

package relic_test

import "testing"

func TestAThousandRacesInARoom(t *testing.T) { raceUnderEachArbiter(t, 1000) }
