package machine

import (
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

func TestALinkGivesTheMedianOfItsLatestRoundTrips(t *testing.T) {
	m, now := New(Config{}), time.Duration(0)
	for _, millis := range []time.Duration{900, 10, 10, 10, 10, 10, 20, 30, 30, 30, 30, 40} {
		now += time.Second
		m.NotePong(now, "bo", &wire.Pong{Stamp: m.Stamp(now - millis*time.Millisecond)}, true)
	}
	if got, want := m.Link("bo"), (Link{12, 20 * time.Millisecond, 10 * time.Millisecond, 40 * time.Millisecond}); got != want {
		t.Errorf("got %+v", got)
	}
}
