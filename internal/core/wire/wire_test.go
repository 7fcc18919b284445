package wire

import (
	"bytes"
	"fmt"
	"testing"
	"time"
)

func samples() []Message {
	run := []Frame{
		{Tick: 70, Epoch: 2, Inputs: []Input{{Member: 300, Seq: 9, Lag: 41, Data: []byte("up")}}},
		{Tick: 71, Epoch: 3, Leader: 4, Toggle: 5, Idle: true},
	}
	report := Report{Epoch: 3, Held: 70, Gap: true, Flag: true, Choice: 2, Confirmed: 68, Inputs: []Pending{
		{Seq: 7, Tick: 73, Lag: 12, Data: []byte("a")}, {Seq: 8, Tick: 69, Data: []byte("bc")},
	}}
	contact := Contact{Key: "key", Addrs: []string{"/ip4/192.0.2.1/udp/1/quic-v1"}}
	return []Message{
		&Probe{Game: "bomber"},
		&Info{Version: Version, Asked: "relic", Pools: []string{"relic"}, Rooms: []Listing{{ID: 1 << 60, Name: "den", Game: "relic", Members: 3, Seated: 2, Seats: 4, Locked: true}}},
		&Join{Version: Version, Applicant: Applicant{Contact: contact, Nonce: 5, Name: "Å", Priority: -1, Bot: true}, Proof: []byte{1}, Exact: true},
		&Refusal{Code: "full", Message: "no space"},
		&Redirect{Contacts: []Contact{contact}},
		&Welcome{Nonce: 5, Proof: []byte{2}, RoomTime: time.Hour, State: []byte{3}, Checkpoint: Checkpoint{
			Tick: 9, FrameEpoch: 1, Epoch: 2, Coordinator: 3, Voters: []Member{1, 3}, Cursors: []Cursor{{1, 4}},
		}},
		&Beacon{Live: true, Members: 2}, &Gone{Member: 7}, &Ping{Serial: 1},
		&Pong{Serial: 1, RoomTime: time.Second, Vitals: Vitals{RoundTrip: time.Millisecond, ClockOffset: -time.Microsecond, Loss: 50}},
		&TimeQuery{NTP: make([]byte, 48)}, &TimeAnswer{NTP: make([]byte, 48)},
		&report, &Batch{Reports: []Forwarded{{Member: 9, Report: report}}},
		&Frames{Epoch: 3, Maker: 4, Deaf: true, Confirmed: 69, Hash: 0xdeadbeef, Run: run},
		&Status{Epoch: 3, Coordinator: 4, Oldest: 1, Live: true}, &Poll{},
		&VoteRequest{Epoch: 4, Confirmed: 69, LastEpoch: 3, LastTick: 71},
		&Vote{Epoch: 4, Confirmed: 70, Run: run}, &Handover{Epoch: 3},
		&ModuleQuery{Digest: "ab", Offset: 4}, &ModuleChunk{ModuleQuery: ModuleQuery{Digest: "ab"}, Total: 1, Data: []byte{0}},
	}
}

func decode(packet []byte) (Header, Message, error) {
	header, body, err := Split(packet)
	if err != nil {
		return header, nil, err
	}
	msg, err := new(Decoder).Decode(header.Kind, body)
	return header, msg, err
}

func TestEveryMessageSurvivesAndEveryTruncationFails(t *testing.T) {
	for i, sent := range samples() {
		if sent.Kind() != Kind(i+1) || len(samples()) != int(kindEnd)-1 {
			t.Fatal("there must be one sample of each kind, in order")
		}
		want := Header{Kind: sent.Kind(), Room: 0xabcd, Branch: 1 << 31, Sender: 200}
		packet := Encode(want, sent)
		if header, got, err := decode(packet); err != nil || header != want || fmt.Sprint(got) != fmt.Sprint(sent) {
			t.Errorf("sent %+v, got %+v %+v, %v", sent, header, got, err)
		}
		for size := range packet {
			if _, _, err := decode(packet[:size]); err == nil {
				t.Errorf("%T was accepted cut to %d bytes", sent, size)
			}
		}
		if _, _, err := decode(append(packet, 0)); err == nil {
			t.Errorf("%T was accepted with a byte too many", sent)
		}
	}
}

// Peers of any two versions must be able to tell each other that they differ.
func TestGreetingsKeepTheirBytes(t *testing.T) {
	for packet, want := range map[string]string{
		"\x02\x00\x00\x00\x00\x7eanything": "&{63  [] []}",
		"\x04\x00\x00\x00\x00\x01a\x01b":   "&{a b}",
		"\x01\x00\x00\x00\x00\x00":         "&{}",
	} {
		if _, got, err := decode([]byte(packet)); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%q gives %v, %v", packet, got, err)
		}
	}
	if _, got, err := decode([]byte("\x03\x00\x00\x00\x00\x7eanything")); err != nil || got.(*Join).Version != 63 {
		t.Errorf("a later Join gives %v, %v", got, err)
	}
}

func TestAFullFrameFitsADatagram(t *testing.T) {
	const most = 1<<31 - 1
	frame := Frame{Tick: most, Epoch: most - 1, Leader: most, Toggle: most}
	for space := MaxFrameBytes; space > 0; space -= 100 {
		frame.Inputs = append(frame.Inputs, Input{Data: make([]byte, 96)})
	}
	packet := Encode(Header{Branch: most, Sender: most}, &Frames{Epoch: most, Maker: most, Confirmed: 1 << 30, Run: []Frame{frame}})
	if _, _, err := decode(packet); err != nil || len(packet) > MaxDatagram {
		t.Errorf("%d bytes, %v", len(packet), err)
	}
	frame.Inputs = append(frame.Inputs, Input{Data: []byte{1}})
	if _, _, err := decode(Encode(Header{}, &Frames{Epoch: most, Confirmed: most, Run: []Frame{frame}})); err == nil {
		t.Error("an oversized frame was accepted")
	}
}

func FuzzDecode(f *testing.F) {
	for _, msg := range samples() {
		f.Add(Encode(Header{Sender: 1}, msg))
	}
	f.Fuzz(func(t *testing.T, packet []byte) {
		header, msg, err := decode(packet)
		if err != nil {
			return
		}
		once := Encode(header, msg)
		if _, again, err := decode(once); err != nil || !bytes.Equal(Encode(header, again), once) {
			t.Errorf("%+v does not survive encoding: %v", msg, err)
		}
	})
}
