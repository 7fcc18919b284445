package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/node"
)

// A WorldVerdict is what a verdict adds for a world of regions.
type WorldVerdict struct {
	Crossings int `json:"crossings"`
	// These are from the tick that hands a player over until its peer has the arrival confirmed.
	CrossingMedian  int64 `json:"crossing_median_ms"`
	LongestCrossing int64 `json:"longest_crossing_ms"`
	// MissedElsewhere of the ticks that were missed were in a region whose coordinator lived.
	MissedElsewhere int `json:"ticks_missed_elsewhere"`
	// Census is of the first save to be completed after the run.
	regions.Census
}

func (v *WorldVerdict) String() string {
	return fmt.Sprintf("crossings    %d, in a median of %d ms and at most %d\nobjects      %d, %d lost, %d doubled\nplayers      %d, %d lost, %d doubled\n",
		v.Crossings, v.CrossingMedian, v.LongestCrossing, v.Objects, v.ObjectsLost, v.ObjectsDoubled, v.Players, v.PlayersLost, v.PlayersDoubled)
}

// world is what a judge keeps besides for a world, in which each peer speaks of the region that it is in.
type world struct {
	crossings int
	took      []int64
	// roles are the newest of each region, and bereft says whether its coordinator has been killed.
	roles  map[node.Region]Roles
	bereft map[node.Region]bool
	// stays has the ticks that reached each peer in each region that it has left.
	stays []*record
	// ticks counts those confirmed at each peer since Begin.
	ticks map[*record]int
}

func newWorld() *world {
	return &world{roles: map[node.Region]Roles{}, bereft: map[node.Region]bool{}, ticks: map[*record]int{}}
}

func (w *world) noteLoss(id string) {
	if w != nil {
		for region, roles := range w.roles {
			w.bereft[region] = w.bereft[region] || roles.Coordinator == id
		}
	}
}

func regionName(r node.Region) string { return fmt.Sprintf("region %d,%d", r.Column, r.Row) }

// title names the regions that a peer coordinates, which need not include the one that it plays in.
func (w *world) title(r *record) string {
	var led []string
	for region, roles := range w.roles {
		if roles.Coordinator == r.ID {
			led = append(led, regionName(region))
		}
	}
	if slices.Sort(led); len(led) == 0 {
		return r.name
	}
	return fmt.Sprintf("%s (coordinator of %s)", r.name, strings.Join(led, " and "))
}

func (j *judge) beginWorld() {
	w := j.world
	w.crossings, w.took, w.stays = 0, nil, nil
	clear(w.ticks)
	j.note("%d peers; in the busiest region, %s", len(j.records), j.describe(j.told))
}

// takeInWorld reports whether it has dealt with an event.
func (j *judge) takeInWorld(r *record, e *Event) bool {
	switch w := j.world; e.Kind {
	case "region":
		if r.Roles.Epoch != 0 && e.Region != r.region {
			if w.crossings++; e.Millis > 0 {
				w.took = append(w.took, e.Millis)
			}
			if j.begun {
				j.note("%s crosses to %s", r.name, regionName(e.Region))
			}
		}
		w.stays = append(w.stays, &record{arrivals: r.arrivals, region: r.region})
		r.region, r.Tick, r.arrivals = e.Region, 0, nil
	case "roles":
		r.Roles = e.Roles
		if old, known := w.roles[r.region]; e.Epoch > old.Epoch && known && j.begun {
			j.failovers++
			j.note("takeover in %s: %s", regionName(r.region), j.describe(e.Roles))
		}
		if e.Epoch >= w.roles[r.region].Epoch {
			w.roles[r.region] = e.Roles
		}
	case "chat":
		j.takeWorldChat(r, e.Name, e.Text)
	case "confirmed":
		w.ticks[r]++
		return false
	default:
		return false
	}
	return true
}

// takeWorldChat holds every peer to hearing each numbered CHAT once, and in order.
func (j *judge) takeWorldChat(r *record, name, text string) {
	_, digits, _ := strings.Cut(text, " #")
	number, _ := strconv.Atoi(digits)
	sender := j.byName[name]
	if sender == nil || number <= sender.earlierChats || number > sender.earlierChats+len(sender.chats) {
		return
	}
	if last := r.said[sender]; last != 0 && number != last+1 {
		j.fail("%s heard %q after #%d", r.name, text, last)
	}
	if r.said[sender] = number; r == sender {
		sender.chats[number-sender.earlierChats-1].confirmed = true
	}
}

// busiestRoles are those of the region with most running peers.
func (j *judge) busiestRoles() Roles {
	var busiest node.Region
	counts := map[node.Region]int{}
	for _, r := range j.records {
		if r.running() {
			if counts[r.region]++; counts[r.region] > counts[busiest] {
				busiest = r.region
			}
		}
	}
	return j.world.roles[busiest]
}

// survey asks every running peer, again and again, until one's answer is as wanted.
func (n *Net) survey(ctx context.Context, wanted func(Probe) bool) (Probe, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	for {
		for _, p := range n.Running() {
			if probe, err := p.Probe(ctx); err == nil && wanted(probe) {
				return probe, nil
			}
		}
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return Probe{}, ctx.Err()
		}
	}
}

// awaitStewards waits until every room of the world could lose one.
func (n *Net) awaitStewards(ctx context.Context) error {
	enough := 1
	if n.opts.Peers >= 3 {
		enough = 3
	}
	_, err := n.survey(ctx, func(p Probe) bool {
		short := func(s node.Square) bool {
			return s.State != "asleep" && (s.State != "awake" || len(s.Stewards) < enough)
		}
		return p.Atlas != nil && !short(p.Atlas.Directory) && !slices.ContainsFunc(p.Atlas.Regions, short)
	})
	if err != nil {
		return fmt.Errorf("the world's regions did not get their stewards: %w", err)
	}
	return nil
}

func (n *Net) worldVerdict(ctx context.Context) (v Verdict) {
	j := n.judge
	n.change(func() {
		n.quiet = true
		v = j.worldFigures()
	})
	unheard := func() (lost int) {
		n.mu.Lock()
		defer n.mu.Unlock()
		for _, r := range j.survivors() {
			lost += len(r.chats) - (r.said[r] - min(r.earlierChats, r.said[r]))
		}
		return lost
	}
	first, err := n.survey(ctx, func(p Probe) bool { return p.Cut > 0 })
	last, later := n.survey(ctx, func(p Probe) bool { return err != nil || p.Cut > first.Cut })
	_ = n.Await(ctx, func() bool { return unheard() == 0 || cmp.Or(err, later) != nil }) // The verdict says what is missing.
	v.Census, v.InputsLost, v.Rollbacks = last.Census, unheard(), n.rollbacks(ctx)
	n.change(func() {
		n.quiet = false
		v.Problems, v.Desyncs = append([]string{}, j.problems...), j.desyncs
	})
	for problem, is := range map[string]bool{
		"the world was not saved, so a region or its directory is frozen": cmp.Or(err, later) != nil,
		"not everything has exactly one owner":                            !v.Sound(),
		"some CHATs were never heard":                                     v.InputsLost > 0,
		"a peer's state differed from the others'":                        v.Desyncs > 0,
		"ticks were missed in a region whose coordinator lived":           v.MissedElsewhere > 0 && j.hot && j.kills > 0 && !j.otherFaults,
	} {
		if is {
			v.Problems = append(v.Problems, problem)
		}
	}
	slices.Sort(v.Problems)
	v.OK = len(v.Problems) == 0
	return v
}

// worldFigures are those of the run, up to now.
func (j *judge) worldFigures() Verdict {
	w := j.world
	v := Verdict{Peers: len(j.byName), Failovers: j.failovers, WorldVerdict: &WorldVerdict{Crossings: w.crossings}}
	if slices.Sort(w.took); len(w.took) > 0 {
		v.CrossingMedian, v.LongestCrossing = w.took[(len(w.took)-1)/2], w.took[len(w.took)-1]
	}
	byRegion := map[node.Region][]*record{}
	for _, r := range append(j.survivors(), w.stays...) {
		byRegion[r.region] = append(byRegion[r.region], r)
		v.Ticks, v.InputsSent = max(v.Ticks, w.ticks[r]), v.InputsSent+len(r.chats)
		v.LongestGap = max(v.LongestGap, float64(r.FrameGap.Microseconds()/100)/10)
	}
	for region, stays := range byRegion {
		missed, inStalls := j.missed(stays)
		if v.TicksMissed, v.MissedInStalls = v.TicksMissed+missed, v.MissedInStalls+inStalls; !w.bereft[region] {
			v.MissedElsewhere += missed - inStalls
		}
	}
	return v
}
