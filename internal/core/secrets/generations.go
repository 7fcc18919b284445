package secrets

import (
	"fmt"
	"slices"
)

const (
	seeds          = 3
	maxHolders     = 12
	maxGenerations = 256

	// Waits, in ticks. bindPatience is for a seat's key before the first seeds: a page may be loading its core.
	bindPatience = 300
	drawPatience = 50
	// thinDwell is how long the holders must have been too few before seeds are drawn anew.
	thinDwell = 25
)

var allSeeds = []int{0, 1, 2}

// A generation is three seeds, and who holds them.
type generation struct {
	// Holder i is of third i%3, which has that seed and the next. A lone holder has all.
	holders []holder
	// keys are the seeds' public keys. sealed has each seed, masked for each of its holders in turn.
	keys, sealed [seeds]string
	published    [seeds]bool
	// void: it was given up for a new deal. inherited: it is from before a fork.
	void, inherited bool
}

type holder struct{ key, name string }

func (g *generation) complete() bool { return !slices.Contains(g.keys[:], "") }

func (g *generation) indexOf(key string) int {
	return slices.IndexFunc(g.holders, func(h holder) bool { return h.key == key })
}

func (g *generation) holds(key string, seed int) bool {
	i := g.indexOf(key)
	return i >= 0 && (len(g.holders) == 1 || i%seeds == seed || (i+1)%seeds == seed)
}

// holdersOf lists first the one who draws the seed.
func (g *generation) holdersOf(seed int) []holder {
	drawer := g.holders[min(seed, len(g.holders)-1)]
	others := slices.DeleteFunc(slices.Clone(g.holders), func(h holder) bool { return h == drawer || !g.holds(h.key, seed) })
	return append([]holder{drawer}, others...)
}

// drawText is what a seed's own key signs. That proves that it is not made to cancel the other two.
func (g *generation) drawText(seed int) []byte {
	text := fmt.Appendf(nil, "seed %d for ", seed)
	for _, h := range g.holders {
		text = append(text, h.key...)
	}
	return text
}

// seal masks a seed for each holder.
func seal(seed *keyPair, holders []holder) (sealed string) {
	for _, h := range holders {
		sealed += seed.mask(h.key, "seed", string(seed.private.Seed()))
	}
	return sealed
}

// current returns the newest generation that can be used, or -1.
func (d *Dealer) current() int {
	for i, g := range slices.Backward(d.generations) {
		if g.complete() && !g.void {
			return i
		}
	}
	return -1
}

func (d *Dealer) draft() *generation {
	if n := len(d.generations); n > 0 && !d.generations[n-1].complete() {
		return d.generations[n-1]
	}
	return nil
}

func (d *Dealer) dropDraft() {
	if d.draftAge = 0; d.draft() != nil {
		d.generations = d.generations[:len(d.generations)-1]
	}
}

// workers returns a seed's holders that are present, in the order in which they stand in for one another.
func (d *Dealer) workers(g *generation, seed int) []holder {
	return slices.DeleteFunc(g.holdersOf(seed), func(h holder) bool { return !d.isPresent(h.key) })
}

// candidates returns the devices that should hold seeds. One that only carries others may stand
// beside its owner's phone, so it is taken only to make up three.
func (d *Dealer) candidates() (chosen []holder) {
	add := func(own bool, most int) {
		for _, s := range d.seats {
			listed := slices.ContainsFunc(chosen, func(h holder) bool { return h.key == s.device })
			if len(chosen) < most && s.isOwnDevice() == own && d.isPresent(s.device) && !listed {
				chosen = append(chosen, holder{s.device, d.nameOf(s.device)})
			}
		}
	}
	add(true, maxHolders)
	add(false, seeds)
	return chosen
}

// reviewSeeds calls for new seeds when there are none, or when they could be spread over more thirds.
func (d *Dealer) reviewSeeds() {
	d.draftAge++
	if draft := d.draft(); draft != nil {
		d.reviewDraft(draft)
		return
	}
	switch chosen := d.candidates(); {
	case d.halted() || len(d.generations) >= maxGenerations || !d.callsFor(chosen):
		d.draftAge = 0
	case d.current() < 0 || d.draftAge >= d.steps(thinDwell):
		d.generations, d.draftAge = append(d.generations, &generation{holders: chosen}), 0
	}
}

// reviewDraft gives up on a device that has not drawn. If it lives, it will say hello again.
func (d *Dealer) reviewDraft(draft *generation) {
	for seed, key := range draft.keys {
		if drawer := draft.holdersOf(seed)[0].key; key == "" && (d.draftAge > d.steps(drawPatience) || !d.isPresent(drawer)) {
			d.devices = slices.DeleteFunc(d.devices, func(dev device) bool { return dev.key == drawer })
			d.dropDraft()
			return
		}
	}
}

func (d *Dealer) callsFor(chosen []holder) bool {
	if current := d.current(); current >= 0 {
		var thirds []int
		for _, h := range chosen {
			if i := d.generations[current].indexOf(h.key); i >= 0 && !slices.Contains(thirds, i%seeds) {
				thirds = append(thirds, i%seeds)
			}
		}
		return len(chosen) > 1 && len(thirds) < min(len(chosen), seeds)
	}
	unheard := func(s seat) bool { return s.name != "" && !d.isPresent(s.device) }
	if len(chosen) < 2 { // One device may have all the seeds only if it has all the seats.
		return len(chosen) == 1 && !slices.ContainsFunc(d.seats, unheard)
	}
	return d.idle >= d.steps(bindPatience) || !slices.ContainsFunc(d.seats, func(s seat) bool { return unheard(s) && !s.away })
}

func (d *Dealer) takeDraw(from string, m drawn) {
	g := d.draft()
	if g == nil || g.keys[m.seed] != "" {
		return
	}
	holders := g.holdersOf(m.seed)
	if holders[0].key != from || len(m.sealed) != len(holders)*pointSize || !signed(m.key, g.drawText(m.seed), m.signature) || !inGroup(m.key) {
		return
	}
	g.keys[m.seed], g.sealed[m.seed] = m.key, m.sealed
	d.claim(g, m.seed, from, "sealed a false seed", len(holders), func(seed *keyPair) bool { return seal(seed, holders) == m.sealed })
	if g.complete() {
		d.jobs = slices.DeleteFunc(d.jobs, func(j *job) bool { return j.kind == switching })
		d.draftAge, d.idle = 0, 0
	}
}
