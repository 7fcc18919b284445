package member

import (
	"crypto/hmac"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// A password buys a pass. The joiner proves it to the members that its user named,
// and one that has typed it too proves it back, with the pass. Only the pass goes
// to anyone else, so a page is sent nothing by which to test a guess.

// codeUnchecked says that this member cannot tell whether a password is right. Another may.
const codeUnchecked = "unchecked"

// showCredentials fills in a Join to a key.
func (p *host) showCredentials(join *wire.Join, to string) {
	a := p.joiner.attempt
	if p.state != nil && p.state.Invitation != "" {
		p.pass = p.state.PassFor(p.cfg.Key)
	}
	if join.Pass, join.OpenPass = p.pass, p.openPass; a.pass != nil {
		join.Pass = a.pass
	} else if p.lacksPass() || a.buysFrom == to {
		join.Pass, join.Proof = nil, p.forks.proof(p.cfg.Password, wire.KindJoin, p.cfg.Key, to, a.nonce)
	}
}

// lacksPass reports whether a newcomer has only a password, which no member has proved back yet.
func (p *host) lacksPass() bool {
	return p.state == nil && p.cfg.Password != "" && p.pass == nil && p.joiner.attempt.pass == nil
}

// mayBuyFrom reports whether a member whose pass has been refused, as on a branch with another invitation, can show its password.
func (p *host) mayBuyFrom(key string) bool {
	if p.state == nil || p.cfg.Password == "" || p.joiner.attempt.buysFrom != "" {
		return false
	}
	m := p.state.MemberByKey(key)
	return m != nil && !m.Browser
}

func (p *host) admits(key string, m *wire.Join) bool {
	return p.Knows(key) || p.state.Admits(key, m, p.cfg.Far != nil && p.cfg.Far(key))
}

// sellPass answers a Join that has a proof of the password.
func (p *host) sellPass(from string, m *wire.Join) {
	switch pass := p.state.PassFor(from); {
	case p.state.HasPassword && p.cfg.Password == "":
		p.out.SendKey(from, &wire.Refusal{Code: codeUnchecked, Message: "that member came by invite, and cannot check a password; join by way of the host, or ask for an invite"})
	case !hmac.Equal(m.Proof, p.forks.proof(p.cfg.Password, wire.KindJoin, from, p.cfg.Key, m.Nonce)):
		p.out.SendKey(from, &wire.Refusal{Code: "password", Message: "wrong password for this room"})
	case pass != nil:
		p.out.SendKey(from, &wire.Redirect{Contacts: p.leaders(), Pass: pass, Proof: p.forks.proof(p.cfg.Password, wire.KindRedirect, p.cfg.Key, from, m.Nonce)})
	}
}

// takePass reports whether a Redirect's pass, and so the rest of it, is believed.
func (p *host) takePass(from string, m *wire.Redirect) bool {
	a := p.joiner.attempt
	if !hmac.Equal(m.Proof, p.forks.proof(p.cfg.Password, wire.KindRedirect, from, p.cfg.Key, a.nonce)) {
		return false
	}
	if p.lacksPass() {
		// It starts afresh with the member that has proved the password, so that no false one knows the nonce.
		p.joiner.try(attempt{contacts: []wire.Contact{{Key: from}}, nonce: p.rand.Uint64()})
	}
	p.joiner.attempt.pass = slices.Clone(m.Pass)
	return true
}

// renewInvitation is the coordinator's, after a removal.
func (p *host) renewInvitation() {
	if p.state.WantsInvitation() && (p.invitedAt == 0 || p.since(p.invitedAt) > time.Second) {
		p.invitedAt, p.cfg.Entropy = p.now.Ran, sha256.Sum256(p.cfg.Entropy[:])
		p.submit(room.InvitationInput(string(room.Pass(string(p.cfg.Entropy[:]), p.cfg.Key))))
	}
}
