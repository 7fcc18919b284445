package member

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// A member asks only proven keys to let it in again. The answer to a Join can end
// the membership, so a key that this member has never seen as a member's must first show that it is one.

// proof shows that one key knows a secret, to one other key, for one nonce.
// The transport authenticates both keys, so no third can replay it.
func (p *forks) proof(secret string, kind wire.Kind, from, to string, nonce uint64) []byte {
	if secret == "" {
		return nil
	}
	w := games.Writer{Data: binary.BigEndian.AppendUint64([]byte{byte(kind)}, nonce)}
	w.Text(from)
	w.Text(to)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(w.Data)
	return mac.Sum(nil)
}

// trusts reports whether a key is or was a member's, and has not been removed.
func (p *forks) trusts(key string) bool { return p.Knows(key) && !p.state.Bars(key) }

// onUnknownSender handles a packet of this branch whose sender is no member here.
func (p *forks) onUnknownSender(from string, header wire.Header, msg wire.Message) {
	log := p.node.Status()
	// All whom we knew may have gone while we were cut off, and this one come since.
	adrift := log.Stalled > time.Second/2 && p.joiner.attempt == nil && !log.Leading
	vouch, isVouch := msg.(*wire.Vouch)
	switch {
	case msg.Kind() == wire.KindGone:
		if p.trusts(from) && log.Stalled > time.Second && p.joiner.attempt == nil {
			p.joiner.try(attempt{contacts: []wire.Contact{{Key: from}}, nonce: p.rand.Uint64(), branch: p.state.Branch, exact: true})
		}
	case p.state.WasMember(header.Sender):
		p.tellGone(from, header.Sender)
	case !adrift || p.state.Bars(from):
	case p.trusts(from) || isVouch && p.vouched(from, vouch):
		p.joiner.try(attempt{contacts: []wire.Contact{{Key: from}}, nonce: p.cfg.Nonce, branch: p.state.Branch, exact: true, reload: true})
	case msg.Kind() == wire.KindLog && p.strangers.Take(p.local, strangerRate):
		p.out.SendKey(from, &wire.Challenge{Nonce: p.challenge()})
	}
}

func (p *forks) tellGone(key string, m wire.Member) {
	if p.strangers.Take(p.local, strangerRate) {
		p.out.SendKey(key, &wire.Gone{Member: m})
	}
}

// challenge stays the same through a stall. It need not be secret, since an answer serves only its own key.
func (p *forks) challenge() uint64 { return uint64(p.state.Tick) }

func (p *forks) onChallenge(from string, m *wire.Challenge) {
	if p.trusts(from) && p.strangers.Take(p.local, strangerRate) {
		p.out.SendKey(from, &wire.Vouch{Proof: p.proof(p.state.Kinship, wire.KindVouch, p.cfg.Key, from, m.Nonce)})
	}
}

func (p *forks) vouched(from string, m *wire.Vouch) bool {
	return len(m.Proof) > 0 && hmac.Equal(m.Proof, p.proof(p.state.Kinship, wire.KindVouch, from, p.cfg.Key, p.challenge()))
}
