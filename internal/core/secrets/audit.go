package secrets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
)

// A claim is something that a device has posted, which anyone with a seed can redo. One with no key is an objection.
type claim struct {
	// key is the seed's public one.
	key string
	by  holder
	// fault says what it did, if the claim is false.
	fault string
	// cost is in cells.
	cost   int
	isTrue func(seed *keyPair) bool
}

func (d *Dealer) claim(g *generation, seed int, by, fault string, cost int, isTrue func(*keyPair) bool) {
	d.claims = append(d.claims, claim{g.keys[seed], g.holders[g.indexOf(by)], fault, cost, isTrue})
}

func (d *Dealer) takeClaims() (claims []claim) {
	claims, d.claims = d.claims, nil
	return claims
}

// An Audit reads and checks a recorded match, with the seeds that it published at its end.
type Audit struct {
	seeds             map[string]*keyPair // by public key
	opened            map[string]games.Value
	cheats, objectors []string
}

// Scan looks for seeds among some of the match's inputs. All must be scanned first.
func (a *Audit) Scan(inputs []games.Input) {
	if a.seeds == nil {
		a.seeds, a.opened = map[string]*keyPair{}, map[string]games.Value{}
	}
	for _, in := range inputs {
		if in.Op != OpMessage {
			continue
		}
		if _, decoded := decodeMessage(in.Data); decoded != nil {
			if m, ok := decoded.(*published); ok {
				seed := newKeyPair([]byte(m.seed))
				a.seeds[seed.public] = seed
			}
		}
	}
}

// Illuminate lets every seat's view read what was shown to it.
func (a *Audit) Illuminate(d *Dealer) {
	d.eyes = func(_ int, s *slot) (games.Value, bool) {
		value, ok := a.opened[s.cipher.cells]
		if ok || s.cipher.cells == "" {
			return value, ok
		}
		var all [seeds]string
		for i, key := range d.generations[s.cipher.generation].keys {
			if a.seeds[key] == nil {
				return value, false
			}
			all[i] = sharesOf(a.seeds[key], s.cipher.cells)
		}
		a.opened[s.cipher.cells] = open(s.cipher.cells, all)
		return a.opened[s.cipher.cells], true
	}
}

// Skip passes over what was posted in the last tick.
func (a *Audit) Skip(d *Dealer) { d.takeClaims() }

// Check redoes it.
func (a *Audit) Check(d *Dealer) {
	for _, c := range d.takeClaims() {
		if seed := a.seeds[c.key]; c.key == "" {
			a.objectors = appendNew(a.objectors, c.by.name+" objected to an honest deal")
		} else if seed != nil && !c.isTrue(seed) {
			a.cheats = appendNew(a.cheats, c.by.name+" "+c.fault)
		}
	}
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// A Verdict is what an audit has found.
type Verdict struct {
	// Shuffles is "honest", "false" or "unproved".
	Shuffles string `json:"shuffles"`
	Why      string `json:"why,omitempty"`
	// Blames says that Why names someone who cheated, or withheld a seed.
	Blames bool `json:"-"`
}

func (v Verdict) String() string {
	if v.Why == "" {
		return "every shuffle was honest"
	}
	return fmt.Sprintf("its shuffles are %s: %s", v.Shuffles, v.Why)
}

// Verdict follows the Check of the last tick. whole says that every tick of the match was checked.
func (a *Audit) Verdict(d *Dealer, whole bool) Verdict {
	var withheld []string
	unproved := ""
	for _, g := range d.generations {
		for seed, key := range g.keys {
			switch {
			case !g.complete() || a.seeds[key] != nil:
			case d.owes(g, seed) && d.Closed():
				for _, h := range g.holdersOf(seed) {
					withheld = appendNew(withheld, h.name)
				}
			case d.kind.KeepsSecrets:
				unproved = "the game keeps its secrets"
			case g.inherited:
				unproved = "a fork does not publish the seeds that it inherited"
			default:
				unproved = "the recording ends before the seeds came out"
			}
		}
	}
	switch {
	case len(a.cheats) > 0:
		return Verdict{"false", strings.Join(a.cheats, "; "), true}
	case len(withheld) > 0:
		return Verdict{"unproved", "a seed was withheld by " + strings.Join(withheld, " and "), true}
	case unproved != "" || !whole:
		return Verdict{"unproved", cmp.Or(unproved, "the recording lacks a part of the match"), false}
	case len(a.objectors) > 0:
		return Verdict{"honest", strings.Join(a.objectors, "; "), true}
	}
	return Verdict{Shuffles: "honest"}
}
