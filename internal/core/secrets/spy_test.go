package secrets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
)

// A Spy works out what each machine could open. It gives each every message that anyone ever sent, on any
// branch and confirmed or not, and tries all of that machine's keys on all of it, whomever it was meant for.
type Spy struct {
	// keys are all that each machine has ever had.
	keys     map[string][]heldKey
	messages []overheard
	heard    map[string]bool
	// secrets are by their cells, and generations by their first key.
	secrets     map[string]*watched
	generations map[string]*watchedSeeds
}

type heldKey struct {
	*keyPair
	since time.Duration
}

type overheard struct {
	message
	at time.Duration
}

type watched struct {
	secret games.Secret
	seeds  *watchedSeeds
	// allowed has when a confirmed frame first showed it to each key, or with "" to everyone.
	allowed map[string]time.Duration
}

type watchedSeeds struct {
	keys [seeds]string
	// sole is its only holder, if it has but one. endedAt is when a match that it did not inherit was confirmed to end.
	sole    string
	endedAt time.Duration
}

const never = time.Duration(1<<63 - 1)

func NewSpy() *Spy {
	return &Spy{keys: map[string][]heldKey{}, heard: map[string]bool{}, secrets: map[string]*watched{}, generations: map[string]*watchedSeeds{}}
}

// Give says that a machine has a key, and returns the public one.
func (s *Spy) Give(machine string, seed [32]byte, now time.Duration) string {
	key := newKeyPair(seed[:])
	if !slices.ContainsFunc(s.keys[machine], func(k heldKey) bool { return k.public == key.public }) {
		s.keys[machine] = append(s.keys[machine], heldKey{key, now})
	}
	return key.public
}

// Hear takes a message as it leaves its device, and reports whether it is new and uses a seed.
func (s *Spy) Hear(data []byte, now time.Duration) (usesSeed bool) {
	if s.heard[string(data)] {
		return false
	}
	s.heard[string(data)] = true
	_, m := decodeMessage(From(0, 0, data).Data)
	s.messages = append(s.messages, overheard{m, now})
	switch m.(type) {
	case *shares, *piece:
		return true
	}
	return false
}

// See takes a confirmed dealer. mayRead says whether a key has any business in a seat.
func (s *Spy) See(d *Dealer, now time.Duration, mayRead func(seat int, key string) bool) {
	for _, g := range d.generations {
		if s.generations[g.keys[0]] == nil && g.complete() {
			s.generations[g.keys[0]] = &watchedSeeds{keys: g.keys, endedAt: never}
			if len(g.holders) == 1 {
				s.generations[g.keys[0]].sole = g.holders[0].key
			}
		}
		if w := s.generations[g.keys[0]]; w != nil && d.closing > 0 && !g.inherited {
			w.endedAt = min(w.endedAt, now)
		}
	}
	for _, slot := range d.slots {
		if slot.cipher.cells == "" {
			continue
		}
		w := s.secrets[slot.cipher.cells]
		if w == nil {
			w = &watched{slot.secret, s.generations[d.generations[slot.cipher.generation].keys[0]], map[string]time.Duration{}}
			s.secrets[slot.cipher.cells] = w
		}
		if slot.revealing {
			w.allowed[""] = cmp.Or(w.allowed[""], now)
		}
		for place, seat := range d.seats {
			if slot.isShown(place) && seat.reader != "" && w.allowed[seat.reader] == 0 && mayRead(place, seat.reader) {
				w.allowed[seat.reader] = now
			}
		}
	}
}

// Holders returns the keys of those who hold the current seeds and still have a seat.
func (d *Dealer) Holders() (keys []string) {
	if current := d.current(); current >= 0 {
		for _, h := range d.generations[current].holders {
			if slices.ContainsFunc(d.seats, func(s seat) bool { return s.device == h.key }) {
				keys = append(keys, h.key)
			}
		}
	}
	return keys
}

// Generations counts the sets of seeds, and those of them that were given up.
func (d *Dealer) Generations() (all, void int) {
	for _, g := range d.generations {
		if all++; g.void {
			void++
		}
	}
	return all, void
}

// Dispute is why a holder has stopped the hand, or "".
func (d *Dealer) Dispute() string { return d.dispute }

// Leak returns the first secret that a machine could open before it was allowed to, and how many could be opened in all.
func (s *Spy) Leak() (opened int, leak error) {
	all := map[string]*keyPair{}
	learnt := map[string]map[string]time.Duration{}
	for machine, keys := range s.keys {
		learnt[machine] = s.seedsFor(keys, all)
	}
	for _, cells := range slices.Sorted(maps.Keys(s.secrets)) {
		w := s.secrets[cells]
		var truth [seeds]string
		for seed, key := range w.seeds.keys {
			truth[seed] = sharesOf(all[key], cells)
		}
		for _, machine := range slices.Sorted(maps.Keys(s.keys)) {
			var opensAt time.Duration
			for seed, key := range w.seeds.keys {
				opensAt = max(opensAt, min(cmp.Or(learnt[machine][key], never), s.shareAt(s.keys[machine], w.secret, cells, key, truth[seed])))
			}
			if opensAt < w.seeds.endedAt {
				opened++
			}
			if allowedAt := w.allowedAt(s.keys[machine]); opensAt < allowedAt {
				return opened, fmt.Errorf("%s could open secret %d at %v, and was allowed to from %v", machine, w.secret, opensAt, allowedAt)
			}
		}
	}
	return opened, nil
}

func (w *watched) allowedAt(keys []heldKey) time.Duration {
	at := min(cmp.Or(w.allowed[""], never), w.seeds.endedAt)
	for _, k := range keys {
		if at = min(at, cmp.Or(w.allowed[k.public], never)); k.public == w.seeds.sole {
			return 0
		}
	}
	return at
}

// seedsFor returns when some keys could first get each seed.
func (s *Spy) seedsFor(keys []heldKey, all map[string]*keyPair) map[string]time.Duration {
	learnt := map[string]time.Duration{}
	try := func(seed, public string, at time.Duration) {
		if known := all[public]; known != nil && string(known.private.Seed()) != seed {
			return
		}
		if pair := newKeyPair([]byte(seed)); public == "" || pair.public == public {
			all[pair.public], learnt[pair.public] = pair, min(cmp.Or(learnt[pair.public], never), at)
		}
	}
	for _, heard := range s.messages {
		switch m := heard.message.(type) {
		case *published:
			try(m.seed, "", heard.at)
		case *drawn:
			for sealed := range slices.Chunk([]byte(m.sealed), pointSize) {
				for _, k := range keys {
					try(k.mask(m.key, "seed", string(sealed)), m.key, max(heard.at, k.since))
				}
			}
		}
	}
	return learnt
}

// shareAt returns when some keys could first get a share.
func (s *Spy) shareAt(keys []heldKey, secret games.Secret, cells, seedKey, truth string) time.Duration {
	at := never
	for _, heard := range s.messages {
		m, ok := heard.message.(*shares)
		for i := 0; ok && i < len(m.parts); i++ {
			if p := m.parts[i]; p.data == truth {
				at = min(at, heard.at)
			} else if p.secret == secret {
				for _, k := range keys {
					if k.mask(seedKey, "share"+cells, p.data) == truth {
						at = min(at, max(heard.at, k.since))
					}
				}
			}
		}
	}
	return at
}
