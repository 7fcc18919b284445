// Package invite turns the way into a room to and from text fit for a chat message.
//
// The text is "usinv1-", in which 1 is the version, then these bytes in
// Crockford's base 32:
//
//	length u8 | body | CRC-32 of both u32
//
// The length says where the invite ends, so that anything but letters and
// digits can be ignored, and other text may surround it.
package invite

import (
	"encoding/base32"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
)

const (
	// MaxText is the longest invite, in characters.
	MaxText = 400
	// SecretSize is the length of a secret, in bytes.
	SecretSize = 16

	marker   = "usinv"
	version  = "1"
	prefix   = marker + version + "-"
	overhead = 1 + crc32.Size
	maxBody  = (MaxText-len(prefix))*5/8 - overhead
	maxPaste = 64 << 10

	maxMembers  = 8
	maxAddrs    = 8
	maxRelays   = 4
	enoughAddrs = 2 // one on the LAN and one from outside
)

var (
	errNotInvite = errors.New("that is not an invite: one starts with " + prefix)
	errNoStart   = errors.New("the invite has lost its start: copy all of it, from " + prefix)
	errCutShort  = errors.New("the invite is cut short: copy all of it")
	errDamaged   = errors.New("the invite is damaged: copy it again, or ask for a new one")
	errVersion   = errors.New("the invite is from another version of Understudy: use the same version as its sender")
	errTooLong   = errors.New("the pasted text is too long: paste only the invite")

	encoding  = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)
	lookAlike = strings.NewReplacer("o", "0", "i", "1", "l", "1")
	start     = regexp.MustCompile(marker + "[0-9]")
	headless  = regexp.MustCompile("[0-9A-Za-z]{70}") // longer than any label of a host name
)

// Invite names a room and ways to reach it.
type Invite struct {
	Room uint64
	// Secret is empty or SecretSize bytes long.
	Secret []byte
	// Members are the peers to try, best first.
	Members []Member
	// Relays are multiaddrs or "HOST:PORT".
	Relays []string
}

// Member is a peer's transport key and addresses, best first.
type Member struct {
	Key   string
	Addrs []string
}

// String is the invite as text. To fit MaxText it drops spare addresses, then
// the last members. It leaves out keys and addresses that the transport does
// not make, and panics on a secret of the wrong size.
func (inv Invite) String() string {
	if len(inv.Secret) != 0 && len(inv.Secret) != SecretSize {
		panic("invite: wrong size of secret")
	}
	inv = inv.encodable()
	body := inv.appendBody(nil)
	for len(body) > maxBody {
		inv.shrink()
		body = inv.appendBody(nil)
	}
	return seal(body)
}

func seal(body []byte) string {
	b := append([]byte{byte(len(body))}, body...)
	return prefix + encoding.EncodeToString(binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)))
}

// shrink drops the least useful part.
func (inv *Invite) shrink() {
	for i, m := range slices.Backward(inv.Members) {
		if len(m.Addrs) > enoughAddrs {
			inv.Members[i].Addrs = m.Addrs[:len(m.Addrs)-1]
			return
		}
	}
	if len(inv.Relays) > 1 || len(inv.Relays) == 1 && len(inv.Members) <= 1 {
		inv.Relays = inv.Relays[:len(inv.Relays)-1]
		return
	}
	inv.Members = inv.Members[:len(inv.Members)-1]
}

// Looks reports whether text is meant as an invite, even a damaged one, rather
// than as a room's name or an address.
func Looks(text string) bool {
	_, err := Parse(text)
	return !errors.Is(err, errNotInvite)
}

// Parse reads the first sound invite in text.
func Parse(text string) (Invite, error) {
	if len(text) > maxPaste {
		return Invite{}, errTooLong
	}
	plain := strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' {
			return c
		}
		return -1
	}, strings.ToLower(text))

	problem := errNotInvite
	if headless.MatchString(text) {
		problem = errNoStart
	}
	for _, at := range start.FindAllStringIndex(plain, -1) {
		if plain[at[0]:at[1]] != marker+version {
			problem = errVersion
			continue
		}
		var inv Invite
		if inv, problem = unseal(plain[at[1]:min(len(plain), at[1]+MaxText)]); problem == nil {
			return inv, nil
		}
	}
	return Invite{}, problem
}

func unseal(digits string) (Invite, error) {
	digits = lookAlike.Replace(digits)
	if len(digits) < 2 {
		return Invite{}, errCutShort
	}
	length, err := encoding.DecodeString(digits[:2])
	if err != nil || int(length[0]) > maxBody {
		return Invite{}, errDamaged
	}
	size := encoding.EncodedLen(int(length[0]) + overhead)
	if len(digits) < size {
		return Invite{}, errCutShort
	}
	b, err := encoding.DecodeString(digits[:size])
	if err != nil {
		return Invite{}, errDamaged
	}
	sealed, sum := b[:len(b)-crc32.Size], b[len(b)-crc32.Size:]
	if crc32.ChecksumIEEE(sealed) != binary.BigEndian.Uint32(sum) {
		return Invite{}, errDamaged
	}
	return parseBody(sealed[1:])
}
