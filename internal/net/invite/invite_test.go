package invite

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/libp2p/go-libp2p/core/peer"
)

func testKey(n int) string { return keyPrefix + strings.Repeat(string(rune('A'+n)), keySize) }

var relay = "/ip4/198.51.100.1/udp/4747/quic-v1/p2p/" + peer.ID(testKey(50)).String()

func sample(members int) Invite {
	inv := Invite{Room: 0x0123456789abcdef, Secret: []byte("sixteen byte key"), Relays: []string{relay}}
	for n := range members {
		inv.Members = append(inv.Members, Member{testKey(n), []string{
			fmt.Sprintf("/ip4/192.168.1.%d/udp/4747/quic-v1", n+2), relay + circuit,
			fmt.Sprintf("/ip6/2001:db8::%d/udp/4747/quic-v1", n+2),
		}})
	}
	return inv
}

func TestSurvivesChat(t *testing.T) {
	want := sample(2)
	want.Relays = append(want.Relays, "relay.example:4747")
	text := want.String()
	for name, pasted := range map[string]string{
		"clean":       text,
		"upper case":  strings.ToUpper(text),
		"quotes":      "“`" + text + "`”",
		"wrapped":     regexp.MustCompile(".{3}").ReplaceAllString(text, "$0\r\n> "),
		"zero width":  text[:50] + "\u200b\u00ad" + text[50:],
		"surrounded":  "Usinv1 is odd, but join us: " + text + " see you at 8",
		"look-alikes": prefix + strings.NewReplacer("0", "O", "1", "l").Replace(text[len(prefix):]),
	} {
		if got, err := Parse(pasted); err != nil || !reflect.DeepEqual(got, want) || !Looks(pasted) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestLargeRoomKeepsItsFirstMembers(t *testing.T) {
	full := sample(32)
	text := full.String()
	got, err := Parse(text)
	if err != nil || len(text) > MaxText || len(got.Members) != 4 {
		t.Fatalf("%d characters, %d members, %v", len(text), len(got.Members), err)
	}
	for i, m := range got.Members {
		if want := (Member{testKey(i), full.Members[i].Addrs[:2]}); !reflect.DeepEqual(m, want) {
			t.Errorf("member %d = %v", i, m)
		}
	}
	if !reflect.DeepEqual(full, sample(32)) {
		t.Error("String changed its receiver")
	}
}

func TestDamageIsNamed(t *testing.T) {
	text := sample(2).String()
	for n := len(prefix); n < len(text); n++ {
		if _, err := Parse(text[:n]); !errors.Is(err, errCutShort) {
			t.Errorf("cut at %d: %v", n, err)
		}
		// The last character may hold nothing but one bit and padding.
		if got, err := Parse(text[:n] + "z" + text[n+1:]); err == nil && !reflect.DeepEqual(got, sample(2)) {
			t.Errorf("a change at %d gave another invite", n)
		}
	}
	for pasted, want := range map[string]error{
		text[20:]:                         errNoStart,
		text[:40] + "x" + text[40:]:       errDamaged,
		"usinv2" + text[6:]:               errVersion,
		strings.Repeat(" ", maxPaste+1):   errTooLong,
		"previous invite from understudy": errNotInvite,
		"192.168.1.2:4747":                errNotInvite,
		"":                                errNotInvite,
	} {
		if _, err := Parse(pasted); !errors.Is(err, want) || Looks(pasted) == errors.Is(want, errNotInvite) {
			t.Errorf("%.40q: %v, want %v", pasted, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample(1).String()))
	f.Add(sample(2).appendBody(nil))
	f.Fuzz(func(t *testing.T, b []byte) {
		// Sealing takes the fuzzer past the checksum.
		for _, text := range []string{string(b), seal(b[:min(len(b), maxBody)])} {
			inv, err := Parse(text)
			if err != nil {
				continue
			}
			if again, err := Parse(inv.String()); err != nil || !reflect.DeepEqual(again, inv) {
				t.Fatalf("%+v came back as %+v, %v", inv, again, err)
			}
		}
	})
}
