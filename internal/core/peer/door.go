package peer

import (
	"crypto/hmac"
	"crypto/sha256"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// A password buys a pass. The joiner proves it to the members that its user named,
// and one that has typed it too proves it back, with the pass. Only the pass goes
// to anyone else, so a page is sent nothing by which to test a guess.

// codeUnchecked says that this member cannot tell whether a password is right. Another may.
const codeUnchecked = "unchecked"

// credential returns what a Join to a key shows. Its pass is nil while it has only a password.
func (p *Peer) credential(to string, nonce uint64) (pass, proof []byte) {
	if p.state != nil {
		if current := p.state.PassFor(p.cfg.Key); current != nil {
			p.pass = current
		}
	} else if p.pass == nil {
		return nil, p.proof(p.cfg.Password, wire.KindJoin, p.cfg.Key, to, nonce)
	}
	return p.pass, nil
}

// sellPass answers a Join that has a proof of the password.
func (p *Peer) sellPass(from string, m *wire.Join) {
	switch pass := p.state.PassFor(from); {
	case p.state.HasPassword && p.cfg.Password == "":
		p.out.SendKey(from, &wire.Refusal{Code: codeUnchecked, Message: "that member came by invite, and cannot check a password; join by way of the host, or ask for an invite"})
	case !hmac.Equal(m.Proof, p.proof(p.cfg.Password, wire.KindJoin, from, p.cfg.Key, m.Nonce)):
		p.out.SendKey(from, &wire.Refusal{Code: "password", Message: "wrong password for this room"})
	case pass != nil:
		p.out.SendKey(from, &wire.Redirect{Contacts: p.leaders(), Pass: pass, Proof: p.proof(p.cfg.Password, wire.KindRedirect, p.cfg.Key, from, m.Nonce)})
	}
}

// takePass starts afresh with the member that has proved the password, so that no false one knows the nonce.
func (p *Peer) takePass(from string, m *wire.Redirect) bool {
	if p.pass != nil || p.state != nil || !hmac.Equal(m.Proof, p.proof(p.cfg.Password, wire.KindRedirect, from, p.cfg.Key, p.attempt.nonce)) {
		return false
	}
	p.pass = append([]byte{}, m.Pass...)
	p.try(attempt{contacts: []wire.Contact{{Key: from}}, nonce: p.rand.Uint64()})
	return true
}

// renewInvitation is the coordinator's, after a removal.
func (p *Peer) renewInvitation() {
	if p.state.WantsInvitation() && (p.invitedAt == 0 || p.since(p.invitedAt) > time.Second) {
		p.invitedAt, p.cfg.Entropy = p.now.Ran, sha256.Sum256(p.cfg.Entropy[:])
		p.submit(room.InvitationInput(string(room.Pass(string(p.cfg.Entropy[:]), p.cfg.Key)[:room.InvitationSize])))
	}
}
