package gametest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
	"github.com/understudy/understudy/internal/module/abi"
)

const (
	damagedSnapshots = 40 // For each snapshot that is attacked.
	longestRollback  = 8
	ticksPerAudit    = 50
)

// A match steps copies of one game together. Each is treated in one special
// way, so the copy that differs from plain names the broken promise.
type match struct {
	// kind is rules with a dealer, if they need one.
	kind, rules *games.Type
	setup       games.Setup
	random      games.Rand
	crowd       crowd
	spaces      games.Spaces
	tick        int
	doing       string // For the report of a panic.

	plain, twin, watched, restored, reloaded, rewound games.Game

	bots    [][2]games.Bot // A pair for each of the first seats.
	saved   []byte         // Of plain, before this tick.
	saveErr error          // Of the last Save.
	hash    uint64
}

// An explainer is a game whose state is data, such as one in JavaScript. It can say more than that copies differ.
type explainer interface {
	// Unfit says what is wrong with the state, or with the last view of it.
	Unfit() string
	// Explain says where a copy that should be the same differs, and why.
	Explain(copy games.Game) string
}

func (m *match) play(ticks int) (problem error) {
	defer func() {
		if cause := recover(); cause != nil {
			problem = fmt.Errorf("panic in %s: %v%s", m.doing, cause, panicPlace())
		}
	}()
	for _, g := range []*games.Game{&m.plain, &m.twin, &m.watched, &m.restored, &m.reloaded, &m.rewound} {
		if *g, problem = m.fresh(); problem != nil {
			return problem
		}
		defer func() { discard(*g) }()
	}
	if problem = m.findSpaces(); problem != nil {
		return problem
	}
	m.seatPlayers()
	m.saved = m.save(m.plain)
	for ; m.tick < ticks; m.tick++ {
		over, err := m.advance(m.tick > ticks/2)
		if err == nil && (over || m.tick%ticksPerAudit == ticksPerAudit-1 || m.tick == ticks-1) {
			err = m.audit()
		}
		if err == nil && (over || m.tick%(ticks/3+1) == ticks/6) {
			err = m.attackSnapshot()
		}
		if err != nil || over {
			return err
		}
	}
	return nil
}

func (m *match) fresh() (games.Game, error) {
	m.doing = "New"
	setup := m.setup
	setup.Players = slices.Clone(setup.Players)
	return m.kind.New(setup)
}

func discard(g games.Game) {
	if c, ok := g.(io.Closer); ok {
		_ = c.Close()
	}
}

// seatPlayers gives bots every seat, half of them or none, by turns.
func (m *match) seatPlayers() {
	m.crowd = crowd{kind: m.kind, random: &m.random}
	for _, name := range m.setup.Players {
		m.crowd.seats = append(m.crowd.seats, seat{taken: name != "", maxLag: games.DefaultMaxLag})
	}
	if _, ok := dealer.RulesOf(m.plain).(games.Observer); !ok || m.kind.NewBot == nil {
		return
	}
	m.doing = "NewBot"
	for seat := range len(m.setup.Players) * [...]int{0, 2, 1, 0}[m.setup.Match%4] / 2 {
		m.bots = append(m.bots, [2]games.Bot{m.kind.NewBot(seat, m.setup.Seed), m.kind.NewBot(seat, m.setup.Seed)})
	}
}

func (m *match) save(g games.Game) []byte {
	m.doing = "Save"
	w := games.Writer{Data: make([]byte, 0, len(m.saved))}
	g.Save(&w)
	m.saveErr = w.Err()
	return w.Data
}

// step hands the game a copy of the inputs. Spoiling that afterwards shows up
// a game that keeps them.
func (m *match) step(g games.Game, inputs []games.Input, spoil bool) (out games.Output) {
	m.doing = "Step"
	inputs = slices.Clone(inputs)
	for i := range inputs {
		inputs[i].Data = slices.Clone(inputs[i].Data)
	}
	g.Step(inputs, &out)
	for i := range out.Messages {
		out.Messages[i].Data = slices.Clone(out.Messages[i].Data)
	}
	if spoil {
		for _, in := range inputs {
			clear(in.Data)
		}
		clear(inputs)
	}
	return out
}

func (m *match) load(g games.Game) error {
	m.doing = "Load"
	r := games.Reader{Data: slices.Clone(m.saved)}
	if err := errors.Join(g.Load(&r), r.Err()); err != nil {
		return errors.New("what Save wrote was refused by Load; check that they agree in order and limits")
	}
	if len(r.Data) > 0 {
		return fmt.Errorf("%d bytes that Save wrote were not read by Load", len(r.Data))
	}
	return nil
}

func (m *match) advance(late bool) (over bool, err error) {
	if err := m.disturb(); err != nil {
		return false, err
	}
	inputs := m.crowd.roomInputs(late)
	answers, err := m.askBots()
	if err != nil {
		return false, err
	}
	inputs = slices.Concat(inputs, answers, m.crowd.playerInputs(len(m.bots), m.setup.Match%4 == 3))

	out := m.step(m.plain, inputs, false)
	if err := checkOutput(m.kind, len(m.setup.Players), &out); err != nil {
		return false, err
	}
	if e, ok := dealer.RulesOf(m.plain).(explainer); ok && e.Unfit() != "" {
		return false, errors.New(e.Unfit())
	}
	before := m.saved
	m.saved = m.save(m.plain)
	if m.saveErr != nil {
		return false, fmt.Errorf("in Save, %w", m.saveErr)
	}
	if r, ok := m.plain.(games.Rewinder); ok {
		m.doing = "Hash"
		hash := r.Hash()
		if m.tick > 0 && (hash == m.hash) != bytes.Equal(before, m.saved) {
			return false, errors.New("only one of Hash and Save changed; they must cover the same state")
		}
		m.hash = hash
	}
	return out.Result != nil, m.compare(inputs, out)
}

func (m *match) compare(inputs []games.Input, want games.Output) error {
	seat := m.random.Below(len(m.setup.Players)+1) - 1
	copies := []struct {
		game    games.Game
		problem string
	}{
		{m.twin, "not deterministic: two copies with the same inputs differ in %s; look for a range over a map, a clock, a global, or inputs kept after Step"},
		{m.watched, "View or Observe changes the game, or it is not deterministic: a copy that was watched differs in %s"},
		{m.restored, "the snapshot is incomplete, or the game is not deterministic: a new copy that loaded it differs in %s; look for a field that Save or Load leaves out"},
		{m.reloaded, "the snapshot is incomplete, or the game is not deterministic: a copy that ran ahead and loaded it differs in %s; look for a field that Load does not replace"},
		{m.rewound, "Rewind does not undo everything, or the game is not deterministic: a copy that ran ahead and rewound differs in %s"},
	}
	for _, c := range copies {
		if !reflect.DeepEqual(m.step(c.game, inputs, true), want) {
			return m.blame(c.game, c.problem, "output")
		}
		if !bytes.Equal(m.save(c.game), m.saved) {
			return m.blame(c.game, c.problem, "saved state")
		}
		if r, ok := c.game.(games.Rewinder); ok && r.Hash() != m.hash {
			return fmt.Errorf(c.problem, "hash")
		}
	}

	if err := m.checkSecrecy(seat); err != nil {
		return err
	}
	view, packets := m.watch(m.watched, seat)
	if e, ok := dealer.RulesOf(m.watched).(explainer); ok && e.Unfit() != "" {
		return errors.New(e.Unfit())
	}
	if err := checkView(m.kind, view); err != nil {
		return err
	}
	if err := checkPackets("Observe", m.kind.Outputs, packets...); err != nil {
		return err
	}
	percept := m.perceive(m.watched, seat)
	if err := m.checkPercept(percept); err != nil {
		return err
	}
	if !bytes.Equal(m.save(m.watched), m.saved) {
		return errors.New("a call of View or Observe changed the saved state, or one of Perceive did")
	}
	for _, c := range copies[1:] {
		if v, p := m.watch(c.game, seat); !sameView(v, view) || !reflect.DeepEqual(p, packets) {
			return m.blame(c.game, c.problem, "view or observation")
		}
		if !reflect.DeepEqual(m.perceive(c.game, seat), percept) {
			return fmt.Errorf(c.problem, "what it perceives")
		}
	}
	return nil
}

// blame prefers the name of an unsaved field to a list of likely causes.
func (m *match) blame(other games.Game, problem, part string) error {
	if e, ok := dealer.RulesOf(m.plain).(explainer); ok {
		return errors.New(e.Explain(dealer.RulesOf(other)))
	}
	if err := m.audit(); err != nil && strings.HasPrefix(problem, "the snapshot") {
		return err
	}
	return fmt.Errorf(problem, part)
}

func sameView(a, b games.View) bool {
	// Grids are large, and reflection is slow.
	same := slices.Equal(a.Cells, b.Cells) && slices.Equal(a.Minimap.Cells, b.Minimap.Cells)
	a.Cells, b.Cells, a.Minimap.Cells, b.Minimap.Cells = nil, nil, nil, nil
	same = same && fmt.Sprint(a.Form) == fmt.Sprint(b.Form)
	a.Form, b.Form = nil, nil
	return same && fmt.Sprint(a) == fmt.Sprint(b)
}

func (m *match) watch(g games.Game, seat int) (view games.View, packets []games.Packet) {
	m.doing = "View"
	view = g.View(seat)
	if o, ok := g.(games.Observer); ok {
		m.doing = "Observe"
		packets = o.Observe(seat)
	}
	return view, packets
}

// disturb now and then restores and rolls back the copies meant for that.
func (m *match) disturb() error {
	// Such a game could keep state beside its data, which only a new copy would lack.
	if _, always := dealer.RulesOf(m.plain).(explainer); m.crowd.oneIn(10) || always {
		g, err := m.fresh()
		if err != nil {
			return err
		}
		discard(m.restored)
		m.restored = g
		if err := m.load(g); err != nil {
			return err
		}
	}
	if !m.crowd.oneIn(3) {
		return nil
	}
	if r, ok := m.rewound.(games.Rewinder); ok {
		if m.doing = "Mark"; m.crowd.oneIn(2) {
			r.Mark()
			m.runAhead(m.rewound)
			m.doing = "Rewind"
			r.Rewind()
		} else {
			r.Mark() // The next Mark must replace this one.
		}
	}
	m.runAhead(m.reloaded)
	return m.load(m.reloaded)
}

// runAhead steps a game through a future that will not happen.
func (m *match) runAhead(g games.Game) {
	c := m.crowd.clone()
	for range 1 + m.random.Below(longestRollback) {
		if out := m.step(g, append(c.roomInputs(true), c.playerInputs(0, true)...), true); out.Result != nil {
			return
		}
	}
}

func (m *match) askBots() (inputs []games.Input, err error) {
	for seat, pair := range m.bots {
		if !m.crowd.seats[seat].taken {
			continue
		}
		m.doing = "Observe"
		observation := m.watched.(games.Observer).Observe(seat)
		m.doing = "a bot's Act"
		answer := pair[0].Act(observation)
		if !reflect.DeepEqual(answer, pair[1].Act(observation)) {
			return nil, errors.New("two bots with the same seed and observations gave different answers")
		}
		if err := checkPackets("a bot", m.kind.Inputs, answer...); err != nil {
			return nil, err
		}
		for _, p := range answer {
			inputs = append(inputs, m.crowd.from(seat, p))
		}
	}
	return inputs, nil
}

// audit finds state that is not saved, long before it has any effect.
func (m *match) audit() error {
	m.doing = "Save or Load"
	var field string
	if _, ok := dealer.RulesOf(m.plain).(explainer); ok {
		return nil // It is looked at on every tick.
	} else if module, ok := dealer.RulesOf(m.plain).(interface{ Unsaved() string }); ok {
		field = module.Unsaved()
	} else {
		field = abi.Unsaved(m.rules, m.setup, dealer.RulesOf(m.plain))
	}
	if field == "" {
		return nil
	}
	return fmt.Errorf("the snapshot is incomplete: Save and Load do not bring back the field %s; if no outcome depends on it, tag it `understudy:\"cache\"`", field)
}

// attackSnapshot demands that a damaged snapshot is refused, or can be played on.
func (m *match) attackSnapshot() (problem error) {
	defer func() {
		if cause := recover(); cause != nil {
			problem = fmt.Errorf("panic in %s, given a damaged snapshot: %v%s; have Load check every count and index", m.doing, cause, panicPlace())
		}
	}()
	for range damagedSnapshots {
		g, err := m.fresh()
		if err != nil {
			return err
		}
		m.doing = "Load"
		if r := (games.Reader{Data: m.crowd.damage(m.saved)}); g.Load(&r) == nil && r.Err() == nil {
			m.runAhead(g)
			m.watch(g, m.random.Below(len(m.setup.Players)+1)-1)
			m.save(g)
		}
		discard(g)
	}
	return nil
}
