package sim

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
)

// A scenario is a text file in testdata; README.md there gives the language.
// Each runs under several seeds, which move its start within a tick, and every
// check of the soak holds throughout.
func TestScenarios(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no scenarios", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for seed := range uint64(6) {
				s := &script{World: New(seed, BuiltIn()...), gaps: map[*Process]time.Duration{}, framed: map[*Process]time.Duration{}}
				for number, line := range strings.Split(string(text), "\n") {
					line, _, _ = strings.Cut(line, "#")
					if words := strings.Fields(line); len(words) > 0 {
						s.run(words)
					}
					if s.Err() != nil {
						t.Fatalf("seed %d, line %d: %s\n%v\n%s", seed, number+1, line, s.Err(), strings.Join(s.Trace(), "\n"))
					}
				}
			}
		})
	}
}

type script struct {
	*World
	link         time.Duration
	start        time.Duration
	epochs       int
	gaps, framed map[*Process]time.Duration
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func duration(word string) time.Duration { return must(time.ParseDuration(word)) }

func (s *script) run(words []string) {
	if words[0] == "room" {
		s.open(words[1:])
		return
	}
	when := s.start + duration(words[1])
	holds := func() bool { return s.holds(words[3], words[4:]) }
	switch {
	case words[0] == "by":
		if !s.RunUntil(when-s.Now, holds) {
			s.Failf("it did not come true in time")
		}
	case when < s.Now:
		s.Failf("that time has passed")
	case words[2] == "expect":
		if s.Run(when - s.Now); !holds() {
			s.Failf("it is not so; the longest waits for a frame were %v", s.waits())
		}
	default:
		s.Run(when - s.Now)
		s.act(words[2], words[3:])
	}
}

func (s *script) waits() (text string) {
	for _, p := range s.Running() {
		text += fmt.Sprint(" ", p.Machine.Name, " ", s.gaps[p])
	}
	return text
}

func parseRole(word string) (string, Role) {
	parts := strings.Split(word, "+")
	role := Role{Watch: slices.Contains(parts, "watch"), Bot: slices.Contains(parts, "bot")}
	if slices.Contains(parts, "priority") {
		role.Priority = 1
	}
	if slices.Contains(parts, "wrong-password") {
		role.Secret = "wrong"
	}
	return parts[0], role
}

func (s *script) open(words []string) {
	r := Room{Game: "bomber", Options: map[string]string{"rounds": "0"}}
	var names []string
	for _, word := range words {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "strategy":
			r.Strategy = map[string]failover.Strategy{"hot": failover.Hot, "standby": failover.Standby, "reelect": failover.Reelect}[value]
		case "link":
			s.link = duration(value)
		case "hold":
			r.Hold = duration(value)
		case "password":
			r.Secret = value
		case "groups":
			r.Groups = must(strconv.Atoi(value))
		case "limit":
			r.MemberLimit = must(strconv.Atoi(value))
		default:
			names = append(names, word)
		}
	}
	r.Seats = len(names)
	for i, word := range names {
		if name, role := parseRole(word); i == 0 {
			s.Add(name, s.link).Host(r, role)
		} else {
			s.RunUntil(time.Second, s.Add(name, s.link).Join(role, s.Machines[0]).In)
		}
	}
	s.Run(3*time.Second + s.Between(0, 40*ms))
	if !s.RunUntil(20*time.Second, s.Settled) {
		s.Failf("the room did not settle")
	}
	s.start, s.epochs = s.Now, s.Epochs
	s.OnFrame = func(p *Process, _ uint32) {
		if last, ok := s.framed[p]; ok {
			if s.Now-last > 60*ms {
				s.Logf("%s waited %v for a frame", p.Machine.Name, s.Now-last)
			}
			s.gaps[p] = max(s.gaps[p], s.Now-last)
		}
		s.framed[p] = s.Now
	}
}

// machine takes a name, or head or deputy for those of the last group.
func (s *script) machine(name string) *Machine {
	if place := slices.Index([]string{"head", "deputy"}, name); place >= 0 {
		state := s.Coordinator().State()
		for _, m := range state.Members {
			if uint32(m.ID) == state.Grouping[len(state.Grouping)-1][place] {
				name = m.Name
			}
		}
	}
	if s.Named(name) == nil {
		s.Add(name, s.link)
	}
	return s.Named(name)
}

func (s *script) processes(names []string) (processes []*Process) {
	if slices.Equal(names, []string{"all"}) {
		return s.Running()
	}
	for _, name := range names {
		processes = append(processes, s.machine(name).Process)
	}
	return processes
}

func (s *script) act(verb string, words []string) {
	each := map[string]func(*Process){
		"crash": (*Process).Crash, "quit": (*Process).Quit, "pause": (*Process).Pause,
		"sleep": (*Process).Sleep, "resume": (*Process).Resume, "chatter": s.chatter,
	}
	switch verb {
	case "join":
		name, role := parseRole(words[0])
		s.machine(name).Join(role, s.machine(words[2]))
	case "remove":
		target := s.machine(words[1]).Process.Session().ID
		_ = s.machine(words[0]).Process.Input(games.NewPacket(room.OpRemove, int(target)))
	case "cut":
		s.Cut(s.machine(words[0]), s.machine(words[1]))
	case "partition":
		var side []*Machine
		for _, name := range words {
			side = append(side, s.machine(name))
		}
		s.Partition(side...)
	case "heal":
		s.Heal()
	case "weather":
		s.Loss, s.Jitter = must(strconv.ParseFloat(words[0], 64)), duration(words[1])
	case "flicker":
		s.flicker(s.machine(words[0]), duration(words[1]), duration(words[2]))
	default:
		for _, p := range s.processes(words) {
			each[verb](p)
		}
	}
}

// chatter says a line every 100 ms, for five seconds.
func (s *script) chatter(p *Process) {
	for i := range time.Duration(50) {
		s.After(i*100*ms, func() { p.Say(0) })
	}
}

func (s *script) flicker(m *Machine, off, every time.Duration) {
	s.Partition(m)
	s.After(off, s.Heal)
	s.After(every, func() { s.flicker(m, off, every) })
}

func (s *script) holds(fact string, words []string) bool {
	leader := s.Coordinator()
	switch fact {
	case "coordinator":
		return leader == s.machine(words[0]).Process && leader.Steady()
	case "backup":
		return s.Backup() == s.machine(words[0]).Process
	case "settled":
		return s.Settled()
	case "takeovers":
		return s.Epochs-s.epochs == must(strconv.Atoi(words[0]))
	case "forks":
		return s.Forks == must(strconv.Atoi(words[0]))
	case "voters":
		return leader != nil && len(leader.State().Voters) == must(strconv.Atoi(words[0]))
	case "waited":
		return !slices.ContainsFunc(s.processes(words[1:]), func(p *Process) bool { return max(s.gaps[p], s.Now-s.framed[p]) > duration(words[0]) })
	case "seat":
		x := s.machine(words[0]).Process.Session()
		return x != nil && !x.Away && x.Seat == must(strconv.Atoi(words[1]))
	}
	test := map[string]func(*Process) bool{
		"gone":       func(p *Process) bool { return p == nil },
		"confirming": func(p *Process) bool { return s.Now-p.ConfirmedAt < 50*ms },
		"stalled":    func(p *Process) bool { return p.Stalled() > time.Second },
		"forked":     func(p *Process) bool { return p.State().Branch != 0 },
		"unforked":   func(p *Process) bool { return p.State().Branch == 0 },
		"heard":      func(p *Process) bool { return p.sent > 0 && p.Unconfirmed() == 0 && !p.Dropped() },
		"reset": func(p *Process) bool {
			return slices.ContainsFunc(p.Events, func(e member.Event) bool { return e.Kind == member.Reset })
		},
	}[fact]
	return !slices.ContainsFunc(s.processes(words), func(p *Process) bool { return !test(p) })
}
