package secrets

import (
	"slices"
	"strings"
)

// A Standing is what a screen tells its player of the dealing.
type Standing struct {
	// Promise says who can see what. Waiting says why the hand does not go on. Either may be "".
	Promise string `json:"promise"`
	Waiting string `json:"waiting"`
	// MayDeal offers NEW_DEAL. It is false again once this player has voted.
	MayDeal bool `json:"may_deal"`
	// Asking are the seats whose new devices this player may VOUCH for.
	Asking []Asker `json:"asking"`
}

// An Asker is a player on a new device.
type Asker struct {
	Seat int    `json:"seat"`
	Name string `json:"name"`
}

// Standing is for a seat, or a watcher. Its text has players' names as they gave them.
func (d *Dealer) Standing(place int) Standing {
	s := Standing{Promise: d.promise(place), Waiting: d.waiting(), Asking: []Asker{}}
	if place < 0 || place >= len(d.seats) || d.closing > 0 {
		return s
	}
	s.MayDeal = d.offersDeal() && d.seats[place].votes() && !d.seats[place].wantsDeal
	for other, asker := range d.seats {
		if d.mayVouch(place, other) && asker.trusted&(1<<place) == 0 {
			s.Asking = append(s.Asking, Asker{other, asker.name})
		}
	}
	return s
}

func (d *Dealer) promise(place int) string {
	if d.current() < 0 {
		return ""
	}
	if i := slices.IndexFunc(d.generations, func(g *generation) bool { return !g.void && g.complete() && len(g.holders) == 1 }); i >= 0 {
		return "One device deals, and can see every secret: " + d.generations[i].holders[0].name + "."
	}
	promise := "Each device can see only its own player's secrets"
	switch isPlain := func(s seat) bool { return s.reader != s.device }; {
	case place >= 0 && place < len(d.seats) && isPlain(d.seats[place]):
		promise = "Only you and the computer that serves this page can see your secrets"
	case slices.ContainsFunc(d.seats, isPlain):
		promise += ", and those of the guests that it serves"
	}
	g := d.generations[d.current()]
	switch {
	case len(g.holders) < seeds:
		promise += ". The hand needs both devices."
	case slices.ContainsFunc(allSeeds, func(seed int) bool { return len(d.workers(g, seed)) < 2 }):
		promise += ". The hand needs the devices that are left."
	default:
		promise += ". Any one device may drop out."
	}
	if i := slices.IndexFunc(d.seats, func(s seat) bool { return s.player == HouseBot && s.device != "" }); i >= 0 {
		promise += " The bots' secrets are seen by " + d.nameOf(d.seats[i].device) + "."
	}
	return promise
}

func (d *Dealer) waiting() string {
	var names []string
	switch {
	case d.closing > 0:
		return ""
	case d.dispute != "":
		return "This hand cannot go on: " + d.dispute
	case d.current() < 0:
		for _, s := range d.seats {
			if s.name != "" && !d.isPresent(s.device) && d.idle >= d.steps(thinDwell) {
				names = append(names, s.name)
			}
		}
	case len(d.awaited) > 0:
		for _, key := range d.awaited {
			if !d.isPresent(key) {
				names = appendNew(names, d.holderName(key))
			}
		}
	case d.stuck():
		names = d.debtors()
	}
	if len(names) > 0 {
		return "The deal waits for " + strings.Join(names, ", ")
	}
	if i := slices.IndexFunc(d.seats, func(s seat) bool { return s.asking.reader != "" }); i >= 0 {
		if asking := d.seats[i].asking; asking.reader != asking.device {
			return d.seats[i].name + " is on a page whose computer would see its secrets too. It sees none until two others agree"
		}
		return d.seats[i].name + " is on a new device, which sees nothing until two others agree"
	}
	return ""
}

// debtors names the holders of the seeds that the dealing needs.
func (d *Dealer) debtors() (names []string) {
	need := func(generation, seed int) {
		for _, h := range d.generations[generation].holdersOf(seed) {
			names = appendNew(names, h.name)
		}
	}
	d.eachLack(func(s *slot, _, seed int) { need(s.cipher.generation, seed) })
	for _, j := range d.jobs {
		if j.started() {
			need(j.generation, j.stage%seeds)
		}
	}
	return names
}
