package invite

// The body, big-endian:
//
//	room u64 | secret: length u8, bytes | relays: count u8, places | members: count u8, members
//
//	member  Ed25519 public key [32] | count u8 | places
//	place   tag u8, then by tag:
//	  4, 6    IP [4 or 16] | port u16
//	  5, 7    the same, then a relay's public key [32]
//	  8       length u8 | "HOST:PORT"
//	  16 + n  the same as the nth place with tag 5 or 7
//
// Among a member's places, a relay stands for the circuit through it.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/libp2p/go-libp2p/core/peer"
)

const (
	tagIP4, tagIP6 = 4, 6
	tagWithKey     = 1
	tagName        = 8
	tagRepeat      = 16

	keyPrefix = "\x00\x24\x08\x01\x12\x20" // of a libp2p id that holds an Ed25519 key
	keySize   = 32
	maxName   = 100
	circuit   = "/p2p-circuit"
)

// place is a QUIC address, with a key if it is a relay's.
type place struct {
	at  netip.AddrPort
	key string
}

func (p place) String() string {
	family := "ip6"
	if p.at.Addr().Is4() {
		family = "ip4"
	}
	text := fmt.Sprintf("/%s/%s/udp/%d/quic-v1", family, p.at.Addr(), p.at.Port())
	if p.key != "" {
		text += "/p2p/" + peer.ID(p.key).String()
	}
	return text
}

func parsePlace(text string) (p place, ok bool) {
	parts := strings.Split(text, "/")
	if len(parts) < 6 {
		return p, false
	}
	ip := parts[2]
	if parts[1] == "ip6" {
		ip = "[" + ip + "]"
	}
	at, err := netip.ParseAddrPort(ip + ":" + parts[4])
	if err != nil || at.Addr().Zone() != "" {
		return p, false
	}
	p.at = at
	if len(parts) == 8 {
		if id, err := peer.Decode(parts[7]); err == nil && isKey(string(id)) {
			p.key = string(id)
		}
	}
	return p, p.String() == text
}

func isKey(key string) bool {
	return len(key) == len(keyPrefix)+keySize && strings.HasPrefix(key, keyPrefix)
}

func isName(text string) bool {
	return text != "" && len(text) <= maxName && !strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c > '~' })
}

// encodable returns a copy with only what the body can hold.
func (inv Invite) encodable() Invite {
	out := Invite{Room: inv.Room, Secret: inv.Secret}
	for _, text := range inv.Relays {
		if _, ok := parsePlace(text); (ok || isName(text)) && len(out.Relays) < maxRelays {
			out.Relays = append(out.Relays, text)
		}
	}
	for _, m := range inv.Members {
		kept := Member{Key: m.Key}
		for _, text := range m.Addrs {
			bare, relayed := strings.CutSuffix(text, circuit)
			if p, ok := parsePlace(bare); ok && relayed == (p.key != "") && len(kept.Addrs) < maxAddrs {
				kept.Addrs = append(kept.Addrs, text)
			}
		}
		if isKey(m.Key) && len(out.Members) < maxMembers {
			out.Members = append(out.Members, kept)
		}
	}
	return out
}

func (inv Invite) appendBody(b []byte) []byte {
	var relays []place
	appendPlace := func(text string) {
		p, ok := parsePlace(text)
		if !ok {
			b = append(append(b, tagName, byte(len(text))), text...)
			return
		}
		if n := slices.Index(relays, p); n >= 0 {
			b = append(b, byte(tagRepeat+n))
			return
		}
		tag := byte(tagIP6)
		if p.at.Addr().Is4() {
			tag = tagIP4
		}
		if p.key != "" {
			tag, relays = tag|tagWithKey, append(relays, p)
		}
		b = binary.BigEndian.AppendUint16(append(append(b, tag), p.at.Addr().AsSlice()...), p.at.Port())
		b = append(b, strings.TrimPrefix(p.key, keyPrefix)...)
	}

	b = binary.BigEndian.AppendUint64(b, inv.Room)
	b = append(append(b, byte(len(inv.Secret))), inv.Secret...)
	b = append(b, byte(len(inv.Relays)))
	for _, text := range inv.Relays {
		appendPlace(text)
	}
	b = append(b, byte(len(inv.Members)))
	for _, m := range inv.Members {
		b = append(append(b, m.Key[len(keyPrefix):]...), byte(len(m.Addrs)))
		for _, text := range m.Addrs {
			appendPlace(strings.TrimSuffix(text, circuit))
		}
	}
	return b
}

// reader gives zeros once it has failed, so its caller checks only at the end.
type reader struct {
	rest   []byte
	relays []place
	failed bool
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.rest, r.failed = nil, true
		return make([]byte, n)
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) count(limit int) int {
	n := int(r.take(1)[0])
	if n > limit {
		r.failed = true
		return 0
	}
	return n
}

func (r *reader) key() string { return keyPrefix + string(r.take(keySize)) }

func (r *reader) place(tag byte) (p place) {
	if n := int(tag) - tagRepeat; n >= 0 && n < len(r.relays) {
		return r.relays[n]
	}
	size, ok := map[byte]int{tagIP4: 4, tagIP6: 16}[tag&^tagWithKey]
	if !ok {
		r.failed = true
		return p
	}
	ip, _ := netip.AddrFromSlice(r.take(size))
	p.at = netip.AddrPortFrom(ip, binary.BigEndian.Uint16(r.take(2)))
	if tag&tagWithKey != 0 {
		p.key = r.key()
		r.relays = append(r.relays, p)
	}
	return p
}

func parseBody(body []byte) (Invite, error) {
	r := reader{rest: body}
	inv := Invite{Room: binary.BigEndian.Uint64(r.take(8))}
	if n := r.count(SecretSize); n > 0 {
		inv.Secret, r.failed = bytes.Clone(r.take(n)), r.failed || n != SecretSize
	}
	for range r.count(maxRelays) {
		if tag := r.take(1)[0]; tag != tagName {
			inv.Relays = append(inv.Relays, r.place(tag).String())
			continue
		}
		name := string(r.take(r.count(maxName)))
		inv.Relays, r.failed = append(inv.Relays, name), r.failed || !isName(name)
	}
	for range r.count(maxMembers) {
		m := Member{Key: r.key()}
		for range r.count(maxAddrs) {
			p := r.place(r.take(1)[0])
			text := p.String()
			if p.key != "" {
				text += circuit
			}
			m.Addrs = append(m.Addrs, text)
		}
		inv.Members = append(inv.Members, m)
	}
	if r.failed || len(r.rest) > 0 {
		return Invite{}, errDamaged
	}
	return inv, nil
}
