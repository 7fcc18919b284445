package room

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/topology"
)

// A snapshot is: what changes seldom, what changes on every tick, the game.
// It crosses the network only, so wire.Version covers its form.

// Bounds on Settings.
const (
	MaxGrace = time.Hour
	MaxHold  = 24 * time.Hour
)

// Hash summarises the whole state.
func (s *State) Hash() uint64 {
	if s.changed {
		s.encoded.Data = s.encoded.Data[:0]
		s.putSlow(&s.encoded)
		s.metaHash, s.changed = xxhash.Sum64(s.encoded.Data), false
	}
	s.encoded.Data = binary.LittleEndian.AppendUint64(s.encoded.Data[:0], s.metaHash)
	s.encoded.Data = binary.LittleEndian.AppendUint64(s.encoded.Data, s.gameHash)
	s.putFast(&s.encoded)
	return xxhash.Sum64(s.encoded.Data)
}

// GameHash summarises the game alone.
func (s *State) GameHash() uint64 { return s.gameHash }

// Snapshot returns the whole state.
func (s *State) Snapshot() []byte {
	var w games.Writer
	s.putSlow(&w)
	s.putFast(&w)
	w.Bool(s.timeline != nil)
	if s.timeline != nil {
		w.Bytes(s.timeline.Save())
	}
	return w.Data
}

// Load reads a snapshot. If only its game is missing, the error is the
// catalog's, and the state says which game and who has it.
func Load(snapshot []byte, catalog Catalog) (*State, error) {
	r := &games.Reader{Data: snapshot}
	s := newState(catalog)
	s.getSlow(r)
	s.getFast(r)
	var saved []byte
	hasGame := r.Bool()
	if hasGame {
		saved = r.Bytes(wire.MaxSnapshot)
	}
	if r.End() != nil || !s.consistent(hasGame) {
		return nil, games.ErrMalformed
	}
	s.route(s.Table())
	gameType, err := s.Type()
	if err != nil || !hasGame {
		return s, err
	}
	game, err := loadGame(gameType, s.Match.Setup, saved)
	if err != nil {
		return nil, err
	}
	s.timeline = rollback.New(game, rollback.RateOf(gameType), s.Match.Ticks)
	s.gameHash = s.timeline.Hash()
	return s, nil
}

// consistent checks what the rest of the package relies on without looking.
func (s *State) consistent(hasGame bool) bool {
	for _, m := range s.Members {
		if m.ID == 0 || m.ID > s.nextMember || s.byMember[m.ID] != nil {
			return false
		}
		s.byMember[m.ID] = m
	}
	taken := make([]bool, s.Seats)
	for i, x := range s.Sessions {
		if x.ID == 0 || x.ID > s.nextSession || i > 0 && x.ID <= s.Sessions[i-1].ID || x.Seat >= 0 && taken[x.Seat] {
			return false
		}
		if x.Seat >= 0 {
			taken[x.Seat] = true
		}
	}
	fits := len(s.Match.Entrants) == s.Seats && len(s.Match.Setup.Players) == s.Seats
	return len(s.Members) > 0 && slices.IsSorted(s.Voters) && (hasGame && fits || !hasGame && s.Match.Over)
}

func putMillis(w *games.Writer, d time.Duration) { w.Int(int(d / time.Millisecond)) }

func getMillis(r *games.Reader, most time.Duration) time.Duration {
	return time.Duration(r.IntIn(0, int(most/time.Millisecond))) * time.Millisecond
}

func getKey(r *games.Reader) string  { return r.Text(wire.MaxKey) }
func getName(r *games.Reader) string { return r.Text(MaxNameBytes) }

func (s *State) putSlow(w *games.Writer) {
	w.Uint64(s.ID)
	w.Text(s.Name)
	w.Int(int(s.Strategy))
	putMillis(w, s.Grace)
	putMillis(w, s.Hold)
	w.Int(s.Groups)
	w.Int(s.MemberLimit)
	w.Bool(s.HasPassword)
	w.Text(s.Invitation)
	w.Text(s.Kinship)
	w.Bool(s.Private)
	w.Bool(s.Public)
	w.Bool(s.Pooled)
	w.Bool(s.KeepSeats)
	w.Bool(s.Stewarded)
	putPlan(w, s.Plan)

	codec.Put(w, s.Branch)
	w.Bool(s.Sole)
	codec.PutList(w, s.Ancestors, func(w *games.Writer, a Ancestor) {
		codec.Put(w, a.Branch)
		codec.Put(w, a.Tick)
	})
	codec.Put(w, s.Epoch)
	codec.Put(w, s.Coordinator)
	codec.PutList(w, s.Voters, codec.Put[wire.Member])
	codec.PutList(w, s.Members, putMember)
	codec.PutList(w, s.Grouping, func(w *games.Writer, group []uint32) { codec.PutList(w, group, codec.Put[uint32]) })
	codec.PutList(w, s.Sessions, putSession)
	codec.Put(w, s.Owner)
	codec.Put(w, s.Runner)
	codec.Put(w, s.Leader)
	w.Bool(s.Sofa)
	codec.PutList(w, s.Banned, func(w *games.Writer, b Ban) {
		codec.Put(w, b.ID)
		w.Text(b.Name)
		w.Text(b.Owner)
		w.Text(b.Address)
		w.Text(b.Key)
	})
	codec.PutList(w, s.Knocks, putKnock)
	codec.PutList(w, s.former, (*games.Writer).Text)
	codec.PutList(w, s.Chat, func(w *games.Writer, line ChatLine) {
		codec.Put(w, line.Tick)
		w.Text(line.Name)
		w.Text(line.Text)
	})
	putMatch(w, &s.Match)
	codec.PutList(w, s.Records, putRecord)
	putScoreboard(w, s.Scoreboard)
	if w.Bool(s.chosen != nil); s.chosen != nil {
		putPlan(w, *s.chosen)
	}
	w.Int(s.Played)
	w.Bool(s.Unsound)
	codec.Put(w, s.BotHost)
	codec.Put(w, s.nextMember)
	codec.Put(w, s.nextSession)
	codec.Put(w, s.nextTicket)
	codec.Put(w, s.outrankedSince)
	w.Int(s.groupCount)
}

func (s *State) getSlow(r *games.Reader) {
	s.Settings = Settings{
		ID: r.Uint64(), Name: getName(r), Strategy: failover.Strategy(r.IntIn(0, len(Strategies)-1)),
		Grace: getMillis(r, MaxGrace), Hold: getMillis(r, MaxHold), Groups: r.IntIn(0, topology.MaxGroups),
		MemberLimit: r.IntIn(1, MaxMembers), HasPassword: r.Bool(), Invitation: getKey(r), Kinship: getKey(r),
		Private: r.Bool(), Public: r.Bool(), Pooled: r.Bool(), KeepSeats: r.Bool(), Stewarded: r.Bool(),
	}
	s.Plan = getPlan(r)

	s.Branch, s.Sole = codec.Get[uint32](r), r.Bool()
	s.Ancestors = codec.GetList(r, keptAncestors, func(r *games.Reader) Ancestor {
		return Ancestor{codec.Get[uint32](r), codec.GetTick[wire.Tick](r)}
	})
	s.Epoch = codec.Get[wire.Epoch](r)
	s.Coordinator = codec.Get[wire.Member](r)
	s.Voters = codec.GetList(r, wire.MaxMembers, codec.Get[wire.Member])
	s.Members = codec.GetList(r, wire.MaxMembers, getMember)
	s.Grouping = codec.GetList(r, topology.MaxGroups, func(r *games.Reader) []uint32 {
		return codec.GetList(r, wire.MaxMembers, codec.Get[uint32])
	})
	s.Sessions = codec.GetList(r, MaxSessions+MaxSeats, func(r *games.Reader) *Session { return getSession(r, s.Seats) })
	s.Owner = codec.Get[SessionID](r)
	s.Runner, s.Leader, s.Sofa = codec.Get[SessionID](r), codec.Get[SessionID](r), r.Bool()
	s.Banned = codec.GetList(r, keptBans, func(r *games.Reader) Ban {
		return Ban{codec.Get[SessionID](r), getName(r), getKey(r), getKey(r), getKey(r)}
	})
	s.Knocks, s.former = codec.GetList(r, MaxKnocks, getKnock), codec.GetList(r, keptFormer, getKey)
	s.Chat = codec.GetList(r, keptChat, func(r *games.Reader) ChatLine {
		// Marks for control characters take three bytes each.
		return ChatLine{codec.GetTick[wire.Tick](r), getName(r), r.Text(3 * MaxChatBytes)}
	})
	s.Match = getMatch(r)
	s.Match.teams = len(s.Teams)
	s.Records = codec.GetList(r, keptRecords, getRecord)
	if s.Scoreboard = getScoreboard(r); r.Bool() {
		s.chosen = new(getPlan(r))
	}
	s.Played, s.Unsound, s.BotHost = r.Int(), r.Bool(), codec.Get[wire.Member](r)
	s.nextMember = codec.Get[wire.Member](r)
	s.nextSession = codec.Get[SessionID](r)
	s.nextTicket = codec.Get[uint32](r)
	s.outrankedSince = codec.GetTick[wire.Tick](r)
	s.groupCount = r.IntIn(0, topology.MaxGroups)
}

func (s *State) putFast(w *games.Writer) {
	codec.Put(w, s.Tick)
	codec.Put(w, s.idleAt)
	w.Int(s.Match.Ticks)
	codec.PutList(w, s.Match.waiting, func(w *games.Writer, in games.Input) {
		w.Int(in.Seat)
		w.Int(in.Lag)
		w.Int(in.Step)
		w.Int(int(in.Op))
		w.Bytes(in.Data)
	})
}

func (s *State) getFast(r *games.Reader) {
	s.Tick, s.idleAt = codec.GetTick[wire.Tick](r), codec.GetTick[wire.Tick](r)
	s.Match.Ticks = r.IntIn(0, codec.LastTick)
	s.Match.waiting = codec.GetList(r, 2*maxWaiting, func(r *games.Reader) games.Input {
		in := games.Input{Seat: r.IntIn(games.Watcher, s.Seats-1), Lag: r.IntIn(0, MaxSeatLag), Step: r.IntIn(0, rollback.MaxSteps-1)}
		in.Op, in.Data = games.Opcode(r.IntIn(0, 0xffff)), bytes.Clone(r.Bytes(games.MaxInputBytes))
		return in
	})
}

func putMember(w *games.Writer, m *Member) {
	codec.Put(w, m.ID)
	wire.PutApplicant(w, m.Applicant)
	putMeasures(w, m.Measures)
	codec.Put(w, m.Session)
	w.Text(m.GuestURL)
	w.Int(int(m.Leaving))
	codec.Put(w, m.Since)
	codec.Put(w, m.StalledUntil)
	w.Int(m.MaxLag)
	w.Int(m.UsualLag)
	codec.Put(w, m.Refusals)
	w.Byte(codec.Bits(m.Away, m.Voting, m.Apart, m.Resting))
}

func getMember(r *games.Reader) *Member {
	m := &Member{
		ID: codec.Get[wire.Member](r), Applicant: wire.GetApplicant(r), Measures: getMeasures(r),
		Session: codec.Get[SessionID](r), GuestURL: r.Text(wire.MaxAddr), Leaving: Departure(r.IntIn(0, int(Removed))),
		Since: codec.GetTick[wire.Tick](r), StalledUntil: codec.GetTick[wire.Tick](r),
		MaxLag: r.IntIn(0, MaxSeatLag), UsualLag: r.IntIn(0, MaxSeatLag), Refusals: codec.Get[uint32](r),
	}
	codec.GetBits(r, &m.Away, &m.Voting, &m.Apart, &m.Resting)
	return m
}

func putSession(w *games.Writer, x *Session) {
	codec.Put(w, x.ID)
	w.Int(int(x.Kind))
	w.Text(x.Name)
	w.Text(x.Owner)
	codec.Put(w, x.Carrier)
	w.Int(x.Seat)
	codec.Put(w, x.Queued)
	codec.Put(w, x.Since)
	w.Int(x.turns)
	w.Uint64(uint64(x.chat))
	codec.Put(w, x.ReadyAt)
	w.Text(x.Address)
	w.Int(x.overruled)
	w.Byte(codec.Bits(x.Bot, x.Ready, x.Away, x.Screen))
}

func getSession(r *games.Reader, seats int) *Session {
	x := &Session{
		ID: codec.Get[SessionID](r), Kind: SessionKind(r.IntIn(0, int(HouseBot))), Name: getName(r), Owner: getKey(r),
		Carrier: codec.Get[wire.Member](r), Seat: r.IntIn(games.Watcher, seats-1), Queued: codec.Get[uint32](r),
		Since: codec.GetTick[wire.Tick](r), turns: r.Int(), chat: ratelimit.Bucket(r.Uint64()),
		ReadyAt: codec.GetTick[wire.Tick](r), Address: getKey(r), overruled: r.Int(),
	}
	codec.GetBits(r, &x.Bot, &x.Ready, &x.Away, &x.Screen)
	return x
}

func putKnock(w *games.Writer, k Knock) {
	codec.Put(w, k.ID)
	putCaller(w, k.Caller)
	codec.Put(w, k.Carrier)
	w.Text(k.Why)
	w.Bool(k.Refused)
}

func getKnock(r *games.Reader) Knock {
	return Knock{codec.Get[SessionID](r), getCaller(r), codec.Get[wire.Member](r), r.Text(MaxChatBytes), r.Bool()}
}

func putMatch(w *games.Writer, m *Match) {
	w.Uint64(m.ID)
	w.Int(m.Number)
	putGameRef(w, m.Game)
	codec.PutList(w, m.Setup.Players, (*games.Writer).Text)
	putOptions(w, m.Setup.Options)
	w.Uint64(m.Setup.Seed)
	w.Int(m.Setup.Match)
	codec.Put(w, m.EndedAt)
	w.Text(m.Outcome)
	codec.PutList(w, m.Entrants, putEntrant)
	codec.PutList(w, m.quitters, func(w *games.Writer, q Placing) {
		putEntrant(w, q.Entrant)
		w.Int(q.Seat)
	})
	w.Text(m.unrated)
	codec.Put(w, m.pausedBy)
	w.Byte(codec.Bits(m.Over, m.Paused, m.Stopped, m.Resumed))
}

func getMatch(r *games.Reader) Match {
	m := Match{
		ID: r.Uint64(), Number: r.Int(), Game: getGameRef(r),
		Setup:   games.Setup{Players: codec.GetList(r, MaxSeats, getName), Options: getOptions(r), Seed: r.Uint64(), Match: r.Int()},
		EndedAt: codec.GetTick[wire.Tick](r), Outcome: r.Text(MaxChatBytes),
		Entrants: codec.GetList(r, MaxSeats, getEntrant),
		quitters: codec.GetList(r, MaxSeats, func(r *games.Reader) Placing {
			return Placing{Entrant: getEntrant(r), Seat: r.IntIn(0, MaxSeats)}
		}),
		unrated: r.Text(MaxChatBytes), pausedBy: codec.Get[SessionID](r),
	}
	codec.GetBits(r, &m.Over, &m.Paused, &m.Stopped, &m.Resumed)
	return m
}

func putEntrant(w *games.Writer, e Entrant) {
	w.Text(e.Name)
	w.Int(int(e.Kind))
	w.Text(e.Owner)
	w.Byte(codec.Bits(e.Bot, e.started, e.cutOff))
}

func getEntrant(r *games.Reader) Entrant {
	e := Entrant{Name: getName(r), Kind: SessionKind(r.IntIn(0, int(HouseBot))), Owner: getKey(r)}
	codec.GetBits(r, &e.Bot, &e.started, &e.cutOff)
	return e
}
