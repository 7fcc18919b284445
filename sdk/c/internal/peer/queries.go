package peer

import (
	"encoding/json"
	"fmt"

	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

// Query answers in JSON.
func (p *Peer) Query(what string) ([]byte, error) {
	var answer any
	var err error
	switch what {
	case "rooms":
		answer, err = p.rooms()
	case "fetching":
		answer = p.fetching()
	case "status", "view", "observation":
		answer, err = p.ask(what)
	default:
		err = Errorf(CodeArgument, "unknown query %.40q; use rooms, fetching, status, view or observation", what)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

func (p *Peer) ask(what string) (any, error) {
	if _, err := p.room(); err != nil {
		return nil, err
	}
	answer, err := p.visit.session.Do(session.Query(what))
	return answer.Fields, err
}

func (p *Peer) rooms() (any, error) {
	var found []node.Found
	if isClosed(p.opened) {
		if p.openErr != nil {
			return nil, p.openErr
		}
		found = p.node.Browse()
	}
	return session.Each(found, func(f node.Found) any {
		return map[string]any{
			"id": fmt.Sprintf("%016x", f.ID), "name": f.Name, "game": f.Game, "addr": f.Addr,
			"members": f.Members, "seated": f.Seated, "seats": f.Seats, "locked": f.Locked, "playing": f.Playing,
		}
	}), nil
}

func (p *Peer) fetching() node.Progress {
	if !isClosed(p.opened) || p.openErr != nil {
		return node.Progress{}
	}
	return p.node.Fetching()
}
