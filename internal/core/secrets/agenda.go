package secrets

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
)

const (
	// sharesAtOnce is how many fit in one input.
	sharesAtOnce = 12
	// piecesAhead is how many of a pass's pieces are planned at once. A frame takes two.
	piecesAhead = 8
	// Each holder of a seed waits standInAfter ticks more than the one before it. Once it has stood in, it keeps on for standInFor.
	standInAfter, standInFor = 12, 50
	// pageTime is how long a page gets to become a peer, before the peer that serves it reads its
	// secrets for it. One that has been a peer gets reloadTime, and then needs the others' consent.
	pageTime, reloadTime = 10 * time.Second, 30 * time.Second
)

// An agenda is what a holder has to do. It is drawn from a confirmed Dealer, and done a little at a time.
type agenda struct {
	// checks come first, so that nothing is built on what is false.
	checks []claim
	tasks  []task
	// sent has the topics of the messages that may still be on their way.
	sent map[topic]bool
	// against names a device that has been found false, until the dealer has heard.
	against         string
	standingInUntil uint32
}

type topic struct {
	what       string
	a, b, c, d int
}

type task struct {
	topics []topic
	seat   int
	cost   int
	make   func() message
}

// Work is one piece of a holder's. Message is nil after a check that found nothing.
type Work struct {
	Seat    int
	Message []byte
	// Cost is in cells, each of which takes about 0.1 ms natively.
	Cost int
}

// Busy reports whether there is Work.
func (h *Holder) Busy() bool { return len(h.checks)+len(h.tasks) > 0 }

// Work does the next thing on the agenda.
func (h *Holder) Work() (done Work) {
	for len(h.checks) > 0 && done.Cost < pieceCells {
		c := h.checks[0]
		if h.checks, done.Cost = h.checks[1:], done.Cost+c.cost; !c.isTrue(h.seeds[c.key]) {
			h.against, h.checks, h.tasks = c.by.name, nil, nil
		}
	}
	if done.Cost > 0 || len(h.tasks) == 0 {
		return done
	}
	t := h.tasks[0]
	h.tasks = h.tasks[1:]
	for _, topic := range t.topics {
		h.sent[topic] = true
	}
	return Work{t.seat, encodeMessage(t.make()), t.cost}
}

// Rest drops the tasks, as for a pause.
func (h *Holder) Rest() { h.tasks = nil }

// Follow takes a confirmed step. quiet says that none of this member's messages is still on its way.
func (h *Holder) Follow(d *Dealer, at Standpoint, quiet bool) {
	if h.tasks = nil; quiet || h.sent == nil {
		h.sent = map[topic]bool{}
	}
	for _, g := range h.Look(d, at.Seats) {
		h.used[g.keys[0]] = at.Moment
	}
	h.queueChecks(d)
	if d.run != at.Run || len(at.Seats) == 0 && !slices.ContainsFunc(d.generations, func(g *generation) bool { return g.indexOf(h.device.public) >= 0 }) {
		return
	}
	spoilt := slices.ContainsFunc(d.generations, func(g *generation) bool { return !g.void && h.spoilt[g.keys[0]] })
	if d.keyOf(at.Member) == "" {
		h.plan(topic{what: "hello"}, 1, func() message { return &hello{h.device.public, h.device.sign(helloText(at.Run, at.Member)), spoilt} })
	}
	h.planBindings(d, at.Seats)
	switch against := h.against; {
	case d.closing > 0:
		h.planPublishing(d)
	case d.dispute != "" || d.current() < 0 && against != "":
		h.against = ""
	case against != "":
		h.plan(topic{what: "objection"}, 0, func() message { return &objection{against} })
	case !d.halted() && !spoilt && d.keyOf(at.Member) != "":
		h.planDraws(d)
		h.planShares(d, at)
		h.planPieces(d, at)
	}
}

func (h *Holder) plan(about topic, cost int, make func() message) {
	if !h.sent[about] {
		h.tasks = append(h.tasks, task{[]topic{about}, games.Watcher, cost, make})
	}
}

func (h *Holder) queueChecks(d *Dealer) {
	for _, g := range d.generations {
		for seed := range seeds {
			if !g.void || d.closing > 0 {
				h.seed(g, seed)
			}
		}
	}
	for _, c := range d.takeClaims() {
		if h.seeds[c.key] != nil && c.by.key != h.device.public {
			h.checks = append(h.checks, c)
		}
	}
}

func (h *Holder) planBindings(d *Dealer, carried []Carried) {
	for _, c := range carried {
		s, reader := d.seats[c.Seat], h.readerOf(d, c)
		switch {
		case reader != nil:
		case !c.Plain:
			reader = h.device
		case c.PlainFor >= reloadTime, c.PlainFor >= pageTime && s.reader == "":
			reader = h.guestKey(c)
		}
		about := topic{what: "bound", a: c.Seat}
		if reader == nil || s.name == "" || h.sent[about] {
			continue
		}
		if b := (binding{reader.public, h.device.public, c.Player}); s.asking == b || s.reader == b.reader && s.device == b.device && s.asking.reader == "" && !s.claimed {
			continue
		}
		h.tasks = append(h.tasks, task{[]topic{about}, c.Seat, 0, func() message {
			m := &bound{reader: reader.public, player: c.Player}
			if reader != h.device {
				m.signature = reader.sign(boundText(h.device.public))
			}
			return m
		}})
	}
}

func (h *Holder) planDraws(d *Dealer) {
	g := d.draft()
	for seed := 0; g != nil && seed < seeds; seed++ {
		if holders, text := g.holdersOf(seed), g.drawText(seed); g.keys[seed] == "" && holders[0].key == h.device.public {
			h.plan(topic{what: "drawn", a: seed}, len(holders), func() message {
				fresh := h.draw()
				return &drawn{seed, fresh.public, fresh.sign(text), seal(fresh, holders)}
			})
		}
	}
}

func (h *Holder) planPublishing(d *Dealer) {
	for i, g := range d.generations {
		for seed := range seeds {
			if held := h.seed(g, seed); held != nil && d.owes(g, seed) {
				h.plan(topic{what: "published", a: i, b: seed}, 0, func() message { return &published{string(held.private.Seed())} })
			}
		}
	}
}

// duty returns a seed if it is this device's turn to work with it, or nil.
func (h *Holder) duty(d *Dealer, generation, seed int, at Standpoint) *keyPair {
	g := d.generations[generation]
	rank := slices.IndexFunc(d.workers(g, seed), func(w holder) bool { return w.key == h.device.public })
	if rank > 0 && d.idle >= d.steps(rank*standInAfter) {
		h.standingInUntil = at.Tick + standInFor
	}
	if rank < 0 || rank > 0 && at.Tick >= h.standingInUntil {
		return nil
	}
	h.used[g.keys[0]] = at.Moment
	return h.seed(g, seed)
}

func (h *Holder) planPieces(d *Dealer, at Standpoint) {
	for _, j := range d.jobs {
		if !j.started() {
			continue
		}
		id, p, done := j.id, d.passOf(j), len(j.output)/cellSize
		seed := h.duty(d, j.generation, p.seed(), at)
		for first := done; seed != nil && first < min(p.cells(), done+piecesAhead*pieceCells); first += pieceCells {
			count := min(pieceCells, p.cells()-first)
			h.plan(topic{what: "piece", a: id, b: p.stage, c: first}, count, func() message { return &piece{id, p.stage, first, p.piece(seed, first, count)} })
		}
	}
}

// A batch is the shares of one message, before they are worked out.
type batch struct {
	task
	shares
	cells []string
}

func (h *Holder) planShares(d *Dealer, at Standpoint) {
	var batches []*batch
	d.eachLack(func(s *slot, to, seed int) {
		generation, cost := s.cipher.generation, cellsIn(s.isText)
		about := topic{"share", int(s.secret), to, seed, generation}
		held := h.duty(d, generation, seed, at)
		if held == nil || h.sent[about] {
			return
		}
		i := slices.IndexFunc(batches, func(b *batch) bool {
			return b.generation == generation && b.seed == seed && b.to == to && b.cost+cost <= sharesAtOnce
		})
		if i < 0 {
			i, batches = len(batches), append(batches, newBatch(d, held, shares{generation: generation, seed: seed, to: to}))
		}
		b := batches[i]
		b.topics, b.cost, b.parts, b.cells = append(b.topics, about), b.cost+cost, append(b.parts, part{secret: s.secret}), append(b.cells, s.cipher.cells)
	})
	for _, b := range batches {
		h.tasks = append(h.tasks, b.task)
	}
}

func newBatch(d *Dealer, seed *keyPair, m shares) *batch {
	b, reader := &batch{shares: m}, ""
	if m.to != everyone {
		reader, b.bindings = d.seats[m.to].reader, d.seats[m.to].bindings
	}
	b.seat, b.make = games.Watcher, func() message {
		for i, cells := range b.cells {
			b.parts[i].data = shareFor(seed, reader, cells)
		}
		return &b.shares
	}
	return b
}
