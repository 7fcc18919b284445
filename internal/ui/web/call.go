package web

import (
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

// packedCore is internal/browser, which makes a guest's page a peer. `.ci/core` builds it.
//
//go:embed core/core.wasm.gz
var packedCore string

const (
	maxCallBytes = 32 << 10
	// apartTime is how long one page's word that the network keeps phones apart holds for the others.
	apartTime = time.Minute
)

var callRate = ratelimit.Rate{Every: 10 * time.Millisecond, Burst: 200}

func serveCore(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/wasm")
	w.Header().Set("Content-Encoding", "gzip")
	const checksumAndSize = 8 // gzip's trailer
	w.Header().Set("ETag", `"`+hex.EncodeToString([]byte(packedCore[len(packedCore)-checksumAndSize:]))+`"`)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(packedCore))
}

func (s *Server) serveCall(w http.ResponseWriter, r *http.Request) {
	var call session.Call
	reply := session.Reply{SeenAs: remoteIP(r)}
	err := session.ErrGarbled
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxCallBytes)).Decode(&call) == nil {
		err = s.answer(call, &reply)
	}
	if err != nil {
		reply.Error = new(session.Describe("failed", err))
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // It calls again.
}

func (s *Server) answer(call session.Call, reply *session.Reply) error {
	id, err := strconv.ParseUint(call.Room, 36, 64)
	if err != nil || len(call.Guest) < session.MinGuestKey {
		return session.ErrGarbled
	}
	if err := s.vetCall(call); err != nil {
		return err
	}
	asked := node.Call{Room: id, Guest: call.Guest, Offer: call.Signal}
	if s.cfg.Returns {
		asked.Return = new(s.cfg.Player)
		asked.Return.Name = s.name("")
	}
	answer, pass, err := s.cfg.Node.Answer(asked)
	if err == nil {
		reply.Signal, reply.Pass, reply.Games = answer, pass, builtIn(s.cfg.Node.Catalog().Linked)
	}
	return err
}

// vetCall keeps pages as guests in a game that they cannot run. So it does for a
// while after one has found the network keeping phones apart, unless others are peers all the same.
func (s *Server) vetCall(call session.Call) error {
	s.mu.Lock()
	allowed := s.calls.Take(time.Since(clockStart), callRate)
	s.mu.Unlock()
	if !allowed {
		return session.Refusal("busy", "too many pages are calling")
	}
	r := s.room()
	here := r != nil && call.Room == session.RoomID(r.ID()) && r.HasGuest(call.Guest)
	var status seat.Status
	if here {
		status = r.Status()
	}
	hasBrowsers := slices.ContainsFunc(status.Peers, func(p seat.Peer) bool { return p.Browser })
	linked := s.cfg.Node.Catalog().Linked
	isLinked := slices.ContainsFunc(linked, func(t *games.Type) bool { return t.Name == status.Game })
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case isLinked && !slices.Contains(builtIn(linked), status.Game):
		return session.ErrLinkedGame
	case status.World != nil:
		return session.Refusal("game", "in a world of regions a page is a plain guest")
	case call.Apart && !here:
		return session.Refusal("no_room", "this peer is not in the caller's room")
	case call.Apart:
		s.apartAt = time.Now()
	case !here || hasBrowsers || call.Member || time.Since(s.apartAt) > apartTime:
		return nil
	}
	return session.Refusal("apart", "this network keeps phones apart")
}

// builtIn names the linked games that a page's core has too. A program's own may have taken one's name.
func builtIn(linked []*games.Type) (names []string) {
	ours := reflect.TypeFor[games.Type]().PkgPath() + "/"
	for _, t := range linked {
		if strings.HasPrefix(runtime.FuncForPC(reflect.ValueOf(t.New).Pointer()).Name(), ours+t.Name+".") {
			names = append(names, t.Name)
		}
	}
	return names
}
