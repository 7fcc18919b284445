package wire

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/failover"
)

func samples() []Message {
	contact := Contact{Key: "key", Addrs: []string{"/ip4/192.0.2.1/udp/1/quic-v1"}}
	return []Message{
		&Probe{Game: "bomber"},
		&Info{Version: Version, Asked: "relic", Pools: []string{"relic"}, Rooms: []Listing{{ID: 1 << 60, Name: "den", Game: "relic", Members: 3, Seated: 2, Seats: 4, Locked: true}}},
		&Join{Version: Version, Applicant: Applicant{Contact: contact, Nonce: 5, Name: "Å", Priority: -1, Bot: true}, Pass: []byte{2}, OpenPass: []byte{3}, Proof: []byte{1}, Exact: true},
		&Refusal{Code: "full", Message: "no space"},
		&Redirect{Contacts: []Contact{contact}},
		&Welcome{Nonce: 5, RoomTime: time.Hour, State: []byte{3}, Parcel: "p", Holders: []Contact{contact}, Checkpoint: failover.Checkpoint{
			Tick: 9, FrameEpoch: 1, Epoch: 2, Coordinator: 3, Voters: []Member{1, 3}, NextInput: map[Member]uint32{1: 4},
		}},
		&Beacon{Live: true, Members: 2}, &Gone{Member: 7}, &Ping{Stamp: Stamp{time.Hour, 9, 2}, Padding: []byte{0}},
		&Pong{Stamp: Stamp{time.Hour, 9, 0}, ArrivedAt: time.Minute, RoomTime: time.Second, Vitals: Vitals{RoundTrip: time.Millisecond, ClockOffset: -time.Microsecond, Loss: 50, Dependent: true}},
		&TimeQuery{NTP: make([]byte, 48)}, &TimeAnswer{NTP: make([]byte, 48)},
		&Log{}, &Want{Parcel: "ab", Offset: 4, Size: 1}, &Chunk{Parcel: "ab", Total: 1, Sum: 7, Data: []byte{0}},
		&Challenge{Nonce: 4}, &Vouch{Proof: []byte{1}},
		&Signal{From: "a", To: "b", Serial: 3, Answer: true, SDP: "v=0", Signature: []byte{4}, Forwarded: true}, &Objects{}, &World{Pass: []byte{1}},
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
		if _, _, err := decode(append(packet, 0)); err == nil && sent.Kind() != KindLog && sent.Kind() != KindObjects && sent.Kind() != KindWorld {
			t.Errorf("%T was accepted with a byte too many", sent)
		}
	}
}

// Peers of any two versions must be able to tell each other that they differ.
func TestGreetingsKeepTheirBytes(t *testing.T) {
	for packet, want := range map[string]string{
		"\x02\x00\x00\x00\x00\x7eanything": "&{63  [] [] []}",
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

func TestABlockOfAParcelFitsADatagram(t *testing.T) {
	const most = 1<<32 - 1
	chunk := Chunk{Parcel: strings.Repeat("f", maxParcelID), Offset: maxPacked, Total: maxPacked, Sum: 1<<64 - 1, Data: make([]byte, 1000)}
	if size := len(Encode(Header{Branch: most, Sender: most}, &chunk)); size > MaxDatagram {
		t.Errorf("it takes %d bytes", size)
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
