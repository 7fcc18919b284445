package clock_test

import (
	"fmt"
	"time"

	"github.com/understudy/understudy/clock"
)

// A member whose own clock reads a minute learns that the room's reads an hour.
func Example() {
	local := func() time.Duration { return time.Minute }
	member := clock.Start(local(), 0)

	// The request and its answer can cross any transport.
	answers := make(chan []byte, 1)
	send := func(request []byte) { answers <- clock.Answer(request, time.Hour) }
	sample, err := clock.Query(local, send, answers)
	if err != nil {
		panic(err)
	}
	member.Add(local(), sample)
	fmt.Println(member.Now(local()+time.Second), "from", member.Status().Samples, "sample")
	// Output: 1h0m1s from 1 sample
}
