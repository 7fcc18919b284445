package fairness

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/games"
)

const (
	// stagger is the time between the starts of races, which overlap.
	stagger = 10 * millisecond
	// longestSleep bounds how long a peer takes to notice that it must stop.
	longestSleep = 50 * millisecond
	patience     = 10_000 * millisecond
)

// A peer is a socket that holds back what it sends until it is due to arrive.
// Two peers are the servers; a third speaks for all the users.
type peer struct {
	conn    *net.UDPConn
	pending queue
	servers []server // One for each race.
}

// A stage is what the peers of one setting share: addresses and a clock.
type stage struct {
	addresses [servers + 1]netip.AddrPort
	start     time.Time
	origins   []int64 // When each race's time 0 is.
	// inFlight counts the events that are queued or sent, and not yet handled.
	inFlight atomic.Int64
	end      int64 // When to stop waiting for those that the system dropped.
}

func measureReal(ctx context.Context, settings []setting, seed uint64, runs int) ([]Row, error) {
	var rows []Row
	for _, s := range settings {
		seeds, races := games.Rand(seed), make([]*race, runs)
		for i := range races {
			races[i] = newRace(s, seeds.Uint64())
		}
		verdicts, err := playReal(ctx, races)
		if err != nil {
			return nil, fmt.Errorf("cannot use loopback UDP: %w; try without --real", err)
		}
		var sums tally
		for i, r := range races {
			sums.add(r, verdicts[i])
		}
		rows = append(rows, sums.row(s))
	}
	return rows, nil
}

func playReal(ctx context.Context, races []*race) ([][servers]verdict, error) {
	var st stage
	var peers [servers + 1]peer
	for i := range peers {
		conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		_ = conn.SetReadBuffer(1 << 20) // A smaller one only risks loss, which the results would show.
		peers[i].conn, st.addresses[i] = conn, conn.LocalAddr().(*net.UDPAddr).AddrPort()
	}
	crowd := &peers[servers].pending
	for n, r := range races {
		origin := int64(n)*stagger - r.begin
		st.origins = append(st.origins, origin)
		st.end = max(st.end, origin+r.end+patience)
		for _, e := range r.arrivals {
			e.race, e.at = n, e.at+origin
			crowd.events = append(crowd.events, e)
		}
		for id := range servers {
			peers[id].servers = append(peers[id].servers, newServer(id, r))
		}
	}
	slices.SortFunc(crowd.events, byTime)
	st.inFlight.Store(int64(len(crowd.events)))

	var wg sync.WaitGroup
	var errs [len(peers)]error
	st.start = time.Now()
	for i := range peers {
		wg.Go(func() { errs[i] = peers[i].run(ctx, &st) })
	}
	wg.Wait()
	verdicts := make([][servers]verdict, len(races))
	for n := range verdicts {
		verdicts[n] = [servers]verdict{peers[0].servers[n].verdict, peers[1].servers[n].verdict}
	}
	return verdicts, errors.Join(errs[:]...)
}

func (st *stage) now() int64 { return time.Since(st.start).Microseconds() }

func (p *peer) run(ctx context.Context, st *stage) error {
	buffer := make([]byte, 128)
	for ctx.Err() == nil && st.inFlight.Load() > 0 && st.now() < st.end {
		wake := st.now() + longestSleep
		for !p.pending.empty() && p.pending.next().at <= st.now() {
			if e := p.pending.take(); e.kind == alarm {
				p.handle(st, e)
			} else if _, err := p.conn.WriteToUDPAddrPort(encode(e), st.addresses[e.to]); err != nil {
				return err
			}
		}
		if !p.pending.empty() {
			wake = min(wake, p.pending.next().at)
		}
		if err := p.conn.SetReadDeadline(st.start.Add(time.Duration(wake) * time.Microsecond)); err != nil {
			return err
		}
		n, from, err := p.conn.ReadFromUDPAddrPort(buffer)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		if e, ok := decode(buffer[:max(n, 0)], len(p.servers)); ok && slices.Contains(st.addresses[:], from) {
			p.handle(st, e)
		}
	}
	return nil
}

func (p *peer) handle(st *stage, e event) {
	origin := st.origins[e.race]
	for _, caused := range p.servers[e.race].handle(st.now()-origin, e.message, nil) {
		caused.race, caused.at = e.race, caused.at+origin
		p.pending.add(caused)
		st.inFlight.Add(1)
	}
	st.inFlight.Add(-1)
}

func (m *message) numbers() []*int64 {
	return []*int64{&m.stamp, &m.expires, &m.position.X, &m.position.Y, &m.velocity.X, &m.velocity.Y}
}

func encode(e event) []byte {
	var w games.Writer
	w.Int(e.race)
	w.Int(int(e.kind))
	w.Int(e.user)
	for _, n := range e.numbers() {
		w.Uint64(uint64(*n))
	}
	return w.Data
}

func decode(data []byte, races int) (e event, ok bool) {
	r := games.Reader{Data: data}
	e.race, e.kind, e.user = r.IntIn(0, races-1), kind(r.IntIn(0, int(candidate))), r.IntIn(0, users-1)
	for _, n := range e.numbers() {
		*n = int64(r.Uint64())
	}
	return e, r.End() == nil
}
