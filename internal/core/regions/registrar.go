package regions

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// perPeer spaces out hellos, and reports, so that the directory gets at most a hundred of each a second.
	perPeer = 10 * time.Millisecond
	// SaveEvery is the rest between one save's end and the next's start.
	SaveEvery = 4 * time.Second
	// wakeTime is how long a new generation has to report, before another is tried.
	wakeTime = 3 * time.Second
	// smallWorld is how many waking regions are told of each line at once. More hear of it when they report.
	smallWorld = 16
	// birthsAtOnce fit one input.
	birthsAtOnce = 10
)

// A registrar is what the directory's coordinator knows besides the replicated state.
type registrar struct {
	*outpost
	staff
	since time.Duration
	// posts has one for each region, and then the directory's own.
	posts []post
	// seen has the players as regions last reported them.
	seen    map[string]whereabouts
	births  ids
	leaders board
	// offered has the serial of each run's last line that has been submitted.
	offered  map[uint64]int
	lineRate ratelimit.Bucket
	lastLine int

	// queue has the states that are being logged, of which the first has been as far as its Offset.
	queue []piece
	// cut is the last that regions have been told of. stirred: one has been awake since, and hurried: a leaver waits for a save.
	cut              int
	stirred, hurried bool

	someFrozen bool

	awake, busiest                         int
	savingAt, tendedAt, boardAt, announced time.Duration
}

// A post is one room, as the registrar knows it.
type post struct {
	address
	report
	appointments
	// from sent the report, at reportedAt.
	from                                  string
	reportedAt, wantedAt, wokeAt, wokenAt time.Duration
	// askedAt is when it was last asked for its state.
	askedAt time.Duration
}

func newRegistrar(o *outpost) *registrar {
	g := &registrar{
		outpost: o, staff: staff{candidates: map[string]*candidate{}}, since: o.peer.local, posts: make([]post, o.peer.shape.Count()+1),
		seen: map[string]whereabouts{}, offered: map[uint64]int{}, leaders: o.directory().Leaders, stirred: true,
		savingAt: o.peer.local, tendedAt: never, boardAt: never, announced: never,
	}
	for i := range g.posts {
		g.posts[i] = post{address: address{Region: i}, reportedAt: never, wantedAt: never, wokeAt: never, wokenAt: never, askedAt: never}
	}
	g.own().address.Region, o.peer.helloAt = theDirectory, never
	return g
}

func (g *registrar) own() *post { return &g.posts[len(g.posts)-1] }

func (g *registrar) now() time.Duration { return g.directory().Zero + g.member.RoomTime(g.peer.local) }

func (g *registrar) reportEvery() time.Duration {
	return max(time.Second, time.Duration(g.awake)*perPeer)
}

func (g *registrar) news() *news {
	d := g.directory()
	return &news{Official: true, Now: g.now(), Line: lastLine(d.Lines), Busiest: g.busiest, Cut: d.Cut, Saved: d.Saved.Cut, Frozen: g.someFrozen}
}

func (g *registrar) handle(from string, m message) {
	reply := g.news()
	switch m := m.(type) {
	case *hello:
		reply.Echo, reply.Every = m.SentAt, g.onHello(g.peer, from, m)
		if g.hurried = g.hurried || m.Leaving; m.Heard != g.officersAt {
			reply.Addresses = []address{g.peer.directoryAddress()}
		}
	case *ask:
		if m.Atlas {
			g.peer.send(from, g.atlas())
		} else if !g.answer(m, reply) {
			return
		}
	case *report:
		if m.Region >= g.peer.shape.Count() {
			return
		}
		g.onReport(from, m, reply)
	case *filing:
		g.onFiling(m.piece)
	case *saying:
		reply.Said = g.onSaying(m.Lines)
	}
	g.peer.send(from, reply)
}

func (g *registrar) answer(m *ask, reply *news) bool {
	d := g.directory()
	switch home, known := d.Homes[m.Player]; {
	case m.Player != "" && !known:
		if !slices.Contains(g.births, m.Player) && len(g.births) < maxWaiting {
			g.births = append(g.births, m.Player)
		}
	case m.Player != "":
		if seen, ok := g.seen[m.Player]; ok && seen.Hops > home.Hops {
			home = seen
		}
		reply.Found = []whereabouts{home}
	case m.Region == theDirectory:
		reply.Addresses = []address{g.peer.directoryAddress()}
	case m.Region >= len(d.Entries):
		return false
	default:
		if m.Wake {
			g.posts[m.Region].wantedAt = g.peer.local
		}
		g.review(m.Region)
		reply.Addresses = []address{g.posts[m.Region].address}
	}
	return true
}

func (g *registrar) onReport(from string, m *report, reply *news) {
	post := &g.posts[m.Region]
	if e := &g.directory().Entries[m.Region]; m.Generation == e.Generation && e.Phase != asleep {
		g.review(m.Region)
		g.takeOfficers(post, m.Officers)
		post.report, post.from, post.reportedAt = *m, from, g.peer.local
		for _, player := range m.Players {
			if _, known := g.directory().Homes[player.ID]; known && player.Hops >= g.seen[player.ID].Hops {
				g.seen[player.ID] = whereabouts{player.ID, m.Region, player.Hops}
			}
		}
		g.leaders = g.leaders.with(m.Leaders...)
	}
	g.review(m.Region)
	reply.Echo, reply.Every, reply.Orders = m.SentAt, g.reportEvery(), []orders{g.orders(m.Region)}
	if m.Phase != awake {
		reply.Every = retryAfter
	}
	// Stamps are compared loosely, since the last news may have come from another coordinator's clock.
	for _, region := range append(g.peer.shape.Around(m.Region), m.Region, len(g.posts)-1) {
		if a := g.posts[region].address; a.Stamp > m.Heard-retryAfter {
			reply.Addresses = append(reply.Addresses, a)
		}
	}
}

func (g *registrar) orders(region int) orders {
	d := g.directory()
	e, lines := &d.Entries[region], linesAfter(d.Lines, max(g.posts[region].Line, lastLine(d.Lines)-keptLines))
	return orders{
		Region: region, Generation: e.Generation, Open: e.Phase == awake, WokenIn: e.WokenIn,
		Cut: d.Cut, Filed: e.Filed || d.Saved.Cut == d.Cut, Lines: lines, Leaders: d.Leaders,
	}
}

// order tells a region's coordinator, unasked.
func (g *registrar) order(region int, send bool) {
	if post := &g.posts[region]; post.from != "" && post.address.Phase == awake {
		m := g.news()
		m.Orders = []orders{g.orders(region)}
		m.Orders[0].Send = send
		g.peer.send(post.from, m)
	}
}

// review brings a region's address into line with the replicated state, and with its reports.
func (g *registrar) review(region int) {
	e, p := &g.directory().Entries[region], &g.posts[region]
	if e.Generation != p.address.Generation || e.Phase == asleep {
		p.report, p.appointments, p.from, p.reportedAt = report{}, appointments{}, "", never
	}
	now := address{Region: region, Generation: e.Generation, Phase: e.Phase, Contacts: voters(p.Officers), Stamp: p.Stamp}
	now.Frozen = e.Phase == awake && g.peer.local-max(p.reportedAt, g.since) > 2*time.Second+2*g.reportEvery()
	was := p.address
	if now.Generation != was.Generation || now.Phase != was.Phase || now.Frozen != was.Frozen || !slices.EqualFunc(now.Contacts, was.Contacts, sameContact) {
		now.Stamp = g.now()
	}
	if p.address = now; now.Phase == awake && was.Phase == waking {
		g.order(region, false)
	}
}

func sameContact(a, b wire.Contact) bool { return a.Key == b.Key && slices.Equal(a.Addrs, b.Addrs) }

// tend follows each confirmation.
func (g *registrar) tend() {
	p, d := g.peer, g.directory()
	if born := g.births[:min(len(g.births), birthsAtOnce)]; len(born) > 0 {
		g.births = g.births[len(born):]
		g.submit(opBirths, &born)
	}
	g.logPieces()
	if p.due(&g.tendedAt, choresEvery) {
		g.tendPosts()
		g.tendSave()
	}
	if !slices.Equal(g.leaders, d.Leaders) && p.due(&g.boardAt, time.Second) {
		g.submit(opBoard, &g.leaders)
	}
	if tell := d.Cut != g.cut || lastLine(d.Lines) != g.lastLine && g.awake <= smallWorld; tell {
		g.cut, g.lastLine = d.Cut, lastLine(d.Lines)
		for region := range d.Entries {
			g.order(region, false)
		}
	}
}

func (g *registrar) tendPosts() {
	p, d := g.peer, g.directory()
	g.takeOfficers(g.own(), g.officers)
	g.own().address, g.own().Officers, g.awake = p.directoryAddress(), g.officers, 0
	g.weigh(p, g.posts)
	g.appoint(p, g.own(), directoryStewards)
	for region := range d.Entries {
		g.review(region)
		e, post := &d.Entries[region], &g.posts[region]
		reporting := p.local-post.reportedAt < wakeTime
		switch {
		case e.Phase == awake:
			if g.awake, g.stirred = g.awake+1, true; len(post.Players) > len(g.posts[g.busiest].Players) {
				g.busiest = region
			}
			if !post.Frozen && post.report.Phase == awake {
				g.appoint(p, post, regionStewards)
			}
		case e.Phase == waking && reporting:
			g.appoint(p, post, regionStewards)
			// Once it is open, nothing can replace it. So it must first be able to outlive its host, if any room here can.
			if few := max(len(g.seniority), g.member.State().Present()) < regionStewards; (few || len(post.Contacts) >= regionStewards) && p.due(&post.wokenAt, retryAfter) {
				g.submit(opWoken, &generation{Region: region, Generation: e.Generation})
			}
		case e.Phase == waking && p.local-post.wokeAt < wakeTime:
			g.callHost(p, post, e)
		case p.local-post.wantedAt < time.Second && p.local-post.wokeAt > retryAfter:
			g.forget(g.byRun(e.Host), e.Phase == waking)
			if host := g.idlest(post); host != nil {
				host.load++
				post.wokeAt = p.local
				g.submit(opWake, &generation{region, e.Generation + 1, host.Run})
			}
		}
	}
	g.someFrozen = slices.ContainsFunc(g.posts, func(room post) bool { return room.Frozen })
}

// tendSave announces each save, and asks regions for their states no faster than these can be logged.
func (g *registrar) tendSave() {
	p, d := g.peer, g.directory()
	if d.Saved.Cut != d.Cut {
		g.savingAt = p.local
	} else if (g.hurried || g.stirred && p.local-g.savingAt > SaveEvery) && p.due(&g.announced, retryAfter/2) {
		g.stirred, g.hurried = false, false
		g.submit(opAnnounce, new(count(d.Cut+1)))
	}
	const atOnce = 8
	asked := len(g.queue)
	for region := range d.Entries {
		if g.posts[region].askedAt > p.local-retryAfter {
			asked++
		}
	}
	for region := 0; region < len(d.Entries) && asked < atOnce; region++ {
		post := &g.posts[region]
		owed := d.Saved.Cut != d.Cut && !d.Entries[region].Filed && post.Cut == d.Cut || post.from != "" && post.report.Phase == asleep
		queued := slices.ContainsFunc(g.queue, func(q piece) bool { return q.Region == region })
		if queued {
			post.askedAt = max(post.askedAt, p.local-retryAfter) // Its last piece takes a while to be confirmed.
		} else if owed && post.address.Phase == awake && p.due(&post.askedAt, 2*retryAfter) {
			g.order(region, true)
			asked++
		}
	}
}

func (g *registrar) onFiling(whole piece) {
	if whole.Region < g.peer.shape.Count() && len(g.queue) < maxBatch && !slices.ContainsFunc(g.queue, func(q piece) bool { return q.Region == whole.Region }) {
		whole.Offset, whole.Total = 0, len(whole.Data)
		g.queue = append(g.queue, whole)
	}
}

// logPieces submits one a tick, which bounds what saving costs the directory's stewards.
func (g *registrar) logPieces() {
	if len(g.queue) == 0 || g.member.Backlogged() && g.member.Unconfirmed() > maxBatch {
		return
	}
	next := g.queue[0]
	next.Data = next.Data[next.Offset:min(next.Offset+pieceBytes, next.Total)]
	g.submit(opPiece, &next)
	if g.queue[0].Offset += len(next.Data); g.queue[0].Offset == next.Total {
		g.queue = g.queue[1:]
	}
}

// onSaying returns the serial of the last of a run's lines that is confirmed.
func (g *registrar) onSaying(lines []Line) (said int) {
	rate := ratelimit.Rate{Every: max(perPeer, time.Duration(g.awake)*perPeer/2), Burst: keptLines}
	if len(g.offered) > maxWaiting {
		clear(g.offered)
	}
	for _, line := range lines {
		if said = g.directory().said(line.Run); line.Serial <= max(said, g.offered[line.Run]) {
			continue
		}
		if !g.lineRate.Take(g.peer.local, rate) || !g.submit(opSay, &line) {
			break
		}
		g.offered[line.Run] = line.Serial
	}
	return said
}

func (g *registrar) atlas() *atlas {
	a := &atlas{}
	for i := range g.posts {
		post := &g.posts[i]
		square := Square{State: [...]string{asleep: "asleep", waking: "waking", awake: "awake"}[post.address.Phase], Players: len(post.Players)}
		if post.Frozen {
			square.State = "frozen"
		}
		for _, c := range post.Contacts {
			name := "?"
			if known := g.candidates[c.Key]; known != nil {
				name = known.Name
			}
			square.Stewards = append(square.Stewards, name)
		}
		a.Squares = append(a.Squares, square)
	}
	return a
}
