package transport

import "testing"

func TestARepeatedMessageIsDeliveredOnce(t *testing.T) {
	var in inbox
	for i, m := range []struct {
		session, sequence uint64
		isNew             bool
	}{
		{1, 0, true}, {1, 0, false}, {1, 1, true}, {1, 1, false}, {1, 0, false},
		{2, 0, true},  // The sender has restarted,
		{1, 1, false}, // and a late stream still carries its earlier run.
		{1, 2, true}, {2, 0, false}, {2, 1, true},
	} {
		if in.accept(m.session, m.sequence) != m.isNew {
			t.Errorf("step %d: want %+v", i, m)
		}
	}
}
