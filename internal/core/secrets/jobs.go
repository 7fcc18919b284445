package secrets

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
)

// pieceCells is how many cells fit in one input.
const pieceCells = 7

// A job is a shuffle, a pick or a switch of seeds: passes over some cells, which come through the log in pieces.
type job struct {
	id   int
	kind jobKind
	// of are its inputs, row by row, and columns says which of a row's are texts.
	of      []games.Secret
	columns []bool
	// first is the first secret that it makes.
	first games.Secret

	// The rest is set when it starts. Its passes are by generation's seeds, and its output is under target's.
	generation, target int
	stage              int
	salt               string
	// In the last three stages of a pick, origin is the shuffled rows.
	origin, input, output string
}

func (j *job) started() bool { return j.input != "" }

func (j *job) width() (cells int) {
	for _, isText := range j.columns {
		cells += cellsIn(isText)
	}
	return cells
}

func (d *Dealer) passOf(j *job) pass {
	p := pass{kind: j.kind, stage: j.stage, salt: j.salt, width: j.width(), input: j.input, origin: j.origin, under: d.generations[j.target].keys}
	if j.stage >= seeds {
		p.width = 1
	}
	return p
}

func (d *Dealer) addJob(kind jobKind, of, row []games.Secret) *job {
	d.lastJob++
	j := &job{id: d.lastJob, kind: kind, of: of, first: d.last + 1}
	for _, secret := range row {
		j.columns = append(j.columns, d.slot(secret).isText)
	}
	d.jobs = append(d.jobs, j)
	return j
}

func (d *Dealer) start(j *job, generation int) {
	var cells []byte
	for _, secret := range j.of {
		cells = append(cells, d.slot(secret).cellsForJob()...)
	}
	j.generation, j.target, j.salt, j.origin, j.input = generation, d.current(), fmt.Sprint(d.run, j.id), string(cells), string(cells)
}

// startJobs starts those whose inputs are ready, and one to bring older secrets under the current seeds.
func (d *Dealer) startJobs() {
	current := d.current()
	isOld := func(s *slot) bool { return s.cipher.cells != "" && s.cipher.generation != current }
	isUnready := func(secret games.Secret) bool {
		s := d.slot(secret)
		return !s.public && (s.cipher.cells == "" || isOld(s))
	}
	for _, j := range d.jobs {
		if !j.started() && !slices.ContainsFunc(j.of, isUnready) {
			d.start(j, current)
		}
	}
	i := slices.IndexFunc(d.slots, isOld)
	if i < 0 || slices.ContainsFunc(d.jobs, func(j *job) bool { return j.kind == switching }) {
		return
	}
	var alike []games.Secret
	for _, s := range d.slots[i:] {
		if isOld(s) && s.cipher.generation == d.slots[i].cipher.generation && s.isText == d.slots[i].isText {
			alike = append(alike, s.secret)
		}
	}
	d.start(d.addJob(switching, alike, alike[:1]), d.slots[i].cipher.generation)
}

func (d *Dealer) takePiece(from string, m piece) {
	i := slices.IndexFunc(d.jobs, func(j *job) bool { return j.id == m.job && j.started() && j.stage == m.stage })
	if i < 0 {
		return
	}
	j := d.jobs[i]
	p, g := d.passOf(j), d.generations[j.generation]
	count := min(pieceCells, p.cells()-m.first)
	if !g.holds(from, p.seed()) || m.first*cellSize != len(j.output) || len(m.cells) != count*cellSize {
		return
	}
	d.claim(g, p.seed(), from, "shuffled falsely", count, func(seed *keyPair) bool { return p.piece(seed, m.first, count) == m.cells })
	if j.output, d.idle = j.output+m.cells, 0; len(j.output) < len(j.input) {
		return
	}
	j.stage, j.input, j.output = j.stage+1, j.output, ""
	switch {
	case j.stage%seeds != 0:
	case j.kind == picking && j.stage == seeds:
		j.origin, j.input = j.input, ""
		for rows := j.origin; rows != ""; rows = rows[j.width()*cellSize:] {
			j.input += rows[:cellSize]
		}
	default:
		d.finish(j)
		d.jobs = slices.Delete(d.jobs, i, i+1)
	}
}

func (d *Dealer) finish(j *job) {
	if j.kind == picking {
		d.finishPick(j)
		return
	}
	rest := j.input
	for i, secret := range j.of {
		size := cellsIn(j.columns[i%len(j.columns)]) * cellSize
		made := ciphertext{j.target, rest[:size]}
		if rest = rest[size:]; j.kind == shuffling {
			d.slot(j.first + games.Secret(i)).cipher = made
		} else if s := d.slot(secret); !s.public {
			s.former, s.cipher, s.shares = s.cipher, made, nil
		}
	}
}

func (d *Dealer) finishPick(j *job) {
	size := j.width() * cellSize
	for row := range len(j.input) / cellSize {
		if j.input[row*cellSize+pointSize:][:pointSize] == identity {
			d.slot(j.first).cipher = ciphertext{j.target, j.origin[row*size:][cellSize:size]}
			return
		}
	}
	d.slot(j.first).publish(games.Value{Number: games.NoValue})
}
