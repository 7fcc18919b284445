package failover

import (
	"bytes"
	"fmt"
	"testing"
)

func sampleMessages() []message {
	run := []Frame{
		{Tick: 70, Epoch: 2, Inputs: []Input{{Member: 300, Seq: 9, Lag: 41, Data: []byte("up")}}},
		{Tick: 71, Epoch: 3, Leader: 4, Toggle: 5, Idle: true},
	}
	inputs := []Input{{Seq: 7, Tick: 73, Lag: 12, Data: []byte("a")}, {Seq: 8, Tick: 69, Data: []byte("bc")}}
	flagged := Report{Epoch: 3, Held: 70, Gap: 2, Ask: true, Flag: true, Choice: 2, Confirmed: 68, Inputs: inputs}
	return []message{
		&flagged, &hurried{inputs: inputs},
		&frames{epoch: 3, maker: 4, deaf: true, confirmed: 69, hash: 0xdeadbeef, run: run},
		&status{epoch: 3, coordinator: 4, oldest: 1, live: true, declines: true}, &poll{},
		&voteRequest{epoch: 4, confirmed: 69, end: position{3, 71}}, &vote{epoch: 4, confirmed: 70, run: run}, &handover{epoch: 3}, &pledge{epoch: 3},
	}
}

func encode(m message) []byte { return new(outbox).encode(m) }

func TestEveryMessageSurvivesAndEveryTruncationFails(t *testing.T) {
	for _, sent := range sampleMessages() {
		data := encode(sent)
		if got := decode(t, data); got.kind() != sent.kind() || fmt.Sprint(got) != fmt.Sprint(sent) {
			t.Errorf("sent %+v, got %+v", sent, got)
		}
		for size := range data {
			if _, err := new(decoder).decode(data[:size]); err == nil {
				t.Errorf("%T was accepted cut to %d bytes", sent, size)
			}
		}
		if _, err := new(decoder).decode(append(data, 0)); err == nil {
			t.Errorf("%T was accepted with a byte too many", sent)
		}
	}
}

func TestAFullFrameFitsADatagram(t *testing.T) {
	const most = 1<<31 - 1
	frame := Frame{Tick: most, Epoch: most - 1, Leader: most, Toggle: most}
	for range MaxFrameBytes / 100 {
		frame.Inputs = append(frame.Inputs, Input{Data: make([]byte, 96)})
	}
	data := encode(&frames{epoch: most, maker: most, confirmed: 1 << 30, run: []Frame{frame}})
	if decode(t, data); len(data) > maxDatagram {
		t.Errorf("it takes %d bytes", len(data))
	}
	frame.Inputs = append(frame.Inputs, Input{Data: []byte{1}})
	if _, err := new(decoder).decode(encode(&frames{epoch: most, confirmed: most, run: []Frame{frame}})); err == nil {
		t.Error("an oversized frame was accepted")
	}
}

func FuzzDecode(f *testing.F) {
	for _, msg := range sampleMessages() {
		f.Add(encode(msg))
	}
	f.Add(encode(&frames{echoThrough: 1, run: []Frame{{Tick: 1, Inputs: []Input{{Data: []byte("a long input")}}}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if msg, err := new(decoder).decode(data); err == nil {
			if once := encode(msg); !bytes.Equal(encode(decode(t, once)), once) {
				t.Errorf("%+v does not survive encoding", msg)
			}
		}
	})
}
