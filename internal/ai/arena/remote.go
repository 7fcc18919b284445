package arena

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/subprocess"
	"github.com/understudy/understudy/internal/net/transport"
)

// A remote player is a peer that has joined the arena with a command of its
// own user's choosing. The arena sends it positions and clocks, never commands.
// Each message is JSON, on the transport's reliable stream.

const (
	remoteVersion = 1
	maxNote       = 4 << 20
	helloEvery    = time.Second
	// networkGrace is waited past a clock, and is never charged to it.
	networkGrace = 10 * time.Second
)

// note is any message: hello, welcome, refuse, start, act, close, answer or done.
type note struct {
	Version int    `json:"version"`
	Type    string `json:"type"`
	Name    string `json:"name,omitempty"`
	Proof   []byte `json:"proof,omitempty"`
	// Game, with Rules and Seats, is what a hello offers.
	Game  string `json:"game,omitempty"`
	Seats int    `json:"seats,omitempty"`
	// Build, in a hello, is a hash of the player's program.
	Build string `json:"build,omitempty"`
	// Seat numbers one seat of one game, in all its messages.
	Seat    uint64              `json:"seat,omitempty"`
	Seating *contestant.Seating `json:"seating,omitempty"`
	Rules   int                 `json:"rules,omitempty"`
	Clock   *contestant.Clock   `json:"clock,omitempty"`
	Request *contestant.Request `json:"request,omitempty"`
	Answer  *contestant.Answer  `json:"answer,omitempty"`
	Error   string              `json:"error,omitempty"`
	Late    bool                `json:"late,omitempty"`
}

func send(e *transport.Endpoint, key string, n note) {
	n.Version = remoteVersion
	text, _ := json.Marshal(n)
	e.SendMessage(key, text)
}

// listen hands each message to take, once the endpoint can be used.
func listen(addr string, take func(e *transport.Endpoint, from string, n note)) (*transport.Endpoint, error) {
	var endpoint *transport.Endpoint
	ready := make(chan struct{})
	defer close(ready)
	endpoint, err := transport.Listen(transport.Config{
		Listen: addr, MaxMessage: func(string) int { return maxNote }, OnDatagram: func(string, []byte) {},
		OnMessage: func(from string, b []byte) {
			<-ready
			if n := (note{}); json.Unmarshal(b, &n) == nil {
				take(endpoint, from, n)
			}
		},
	})
	return endpoint, err
}

// secretFor is slow, so that a false arena cannot guess cheaply at a proof.
func secretFor(password, arenaKey string) []byte {
	secret, _ := pbkdf2.Key(sha256.New, password, []byte("understudy arena "+arenaKey), 100_000, 32)
	return secret
}

func proof(secret []byte, key string) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(key))
	return mac.Sum(nil)
}

// A Lobby is where remote players join an arena.
type Lobby struct {
	endpoint *transport.Endpoint
	secret   func() []byte
	locked   bool // with a password
	notify   func(string)
	game     *games.Type
	admit    func(name, build string) error
	atOnce   int // the most games that one player is in

	mu      sync.Mutex
	guests  map[string]*guest // by name
	seats   map[uint64]*remoteSeat
	seated  uint64
	changed chan struct{}
}

type guest struct {
	key     string
	heardAt time.Time
}

func (g *guest) present() bool { return time.Since(g.heardAt) < 4*helloEvery }

// OpenLobby listens for the players of these names. notify gets a line when one joins.
func (t *Tournament) OpenLobby(addr, password string, names []string, notify func(string)) (l *Lobby, err error) {
	l = &Lobby{
		locked: password != "", notify: notify, game: t.Type, atOnce: min(t.Concurrency, t.Total()),
		guests: map[string]*guest{}, seats: map[uint64]*remoteSeat{}, changed: make(chan struct{}),
	}
	l.admit = func(name, build string) error { return t.programs.admit(map[string]string{name + "'s program": build}) }
	for _, name := range names {
		l.guests[name] = &guest{}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.secret = sync.OnceValue(func() []byte { return secretFor(password, l.endpoint.Key()) })
	l.endpoint, err = listen(addr, l.take)
	return l, err
}

// Addr returns the address to tell remote players.
func (l *Lobby) Addr() string { return l.endpoint.Addr() }

// Close tells them that the tournament is over.
func (l *Lobby) Close() {
	l.mu.Lock()
	for _, g := range l.guests {
		if g.present() {
			send(l.endpoint, g.key, note{Type: "done"})
		}
	}
	l.mu.Unlock()
	_ = l.endpoint.Close()
}

func (l *Lobby) take(e *transport.Endpoint, from string, n note) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.seats[n.Seat]; n.Type == "answer" && s != nil && s.key == from && len(s.answers) == 0 {
		s.answers <- n
	}
	if n.Type != "hello" {
		return
	}
	reply := note{Type: "refuse"}
	switch g := l.guests[n.Name]; {
	case n.Version != remoteVersion:
		reply.Error = "the arena speaks another protocol version; run the same release on both"
	case !hmac.Equal(n.Proof, proof(l.secret(), from)):
		reply.Error = "wrong password for this arena; give the right one with --password"
	case !l.locked && g != nil && g.key != from && !e.Link(from).Nearby:
		reply.Error = "from beyond its own network, an arena lets in only those with its password; give both a --password"
	case g == nil:
		reply.Error = fmt.Sprintf("the arena expects no player named %.64q; set name= to one that it does", n.Name)
	// Let in, either of these would forfeit game after game.
	case n.Game != l.game.Name || n.Rules != l.game.Rules:
		reply.Error = fmt.Sprintf("the arena plays %s, rules version %d; name that game, in the same release", l.game.Name, l.game.Rules)
	case n.Seats < l.atOnce:
		reply.Error = fmt.Sprintf("the arena plays %[1]d games at once; give --concurrency %[1]d, or lower the arena's", l.atOnce)
	case g.key != from && g.present():
		reply.Type = "busy" // It may be the same user, whose last process has just died.
	default:
		if err := l.admit(n.Name, n.Build); err != nil {
			reply.Error = err.Error() + "; have the arena use another --out"
			break
		}
		if g.key != from {
			l.notify(n.Name + " has joined")
		}
		g.key, g.heardAt, reply.Type = from, time.Now(), "welcome"
		close(l.changed)
		l.changed = make(chan struct{})
	}
	send(e, from, reply)
}

// remoteSeat is a player.Player on another machine.
type remoteSeat struct {
	lobby     *Lobby
	key       string
	number    uint64
	tolerance time.Duration
	answers   chan note
}

// start waits for the player to be there, however long that takes.
func (l *Lobby) start(ctx context.Context, spec contestant.Spec, seating contestant.Seating, rules int) (contestant.Player, time.Duration, error) {
	l.mu.Lock()
	for !l.guests[spec.Name].present() {
		changed := l.changed
		l.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, 0, ctx.Err()
		}
		l.mu.Lock()
	}
	l.seated++
	s := &remoteSeat{lobby: l, key: l.guests[spec.Name].key, number: l.seated, tolerance: spec.Tolerance, answers: make(chan note, 1)}
	l.seats[s.number] = s
	l.mu.Unlock()
	answer, err := s.call(ctx, note{Type: "start", Seating: &seating, Rules: rules, Clock: &spec.Clock}, spec.Start)
	if err != nil {
		s.Close(nil)
		return nil, 0, err
	}
	return s, answer.Took, nil
}

func (s *remoteSeat) call(ctx context.Context, n note, limit time.Duration) (contestant.Answer, error) {
	n.Seat = s.number
	send(s.lobby.endpoint, s.key, n)
	select {
	case reply := <-s.answers:
		switch {
		case reply.Late:
			return contestant.Answer{}, subprocess.ErrTimeout
		case reply.Error != "":
			return contestant.Answer{}, errors.New(reply.Error)
		case reply.Answer == nil || !sound(reply.Answer):
			return contestant.Answer{}, errors.New("its peer gave a bad answer")
		}
		return *reply.Answer, nil
	case <-time.After(limit + networkGrace):
		return contestant.Answer{}, errors.New("its peer stopped answering")
	case <-ctx.Done():
		return contestant.Answer{}, ctx.Err()
	}
}

func sound(a *contestant.Answer) bool {
	for _, p := range a.Inputs {
		if p.Op < games.FirstOpcode || len(p.Data) > games.MaxInputBytes {
			return false
		}
	}
	return len(a.Inputs) <= contestant.MaxInputs && a.Took >= 0
}

func (s *remoteSeat) Act(ctx context.Context, r contestant.Request) (contestant.Answer, error) {
	// A program may be started again within one turn, as for Swap2.
	return s.call(ctx, note{Type: "act", Request: &r}, 2*(r.Turn+s.tolerance)+contestant.Defaults().Start)
}

func (s *remoteSeat) Close(last []games.Packet) {
	send(s.lobby.endpoint, s.key, note{Type: "close", Seat: s.number, Request: &contestant.Request{Observation: last}})
	s.lobby.mu.Lock()
	defer s.lobby.mu.Unlock()
	delete(s.lobby.seats, s.number)
}
