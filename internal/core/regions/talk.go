package regions

import (
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
)

// talk is a peer's part in the world's chat. A line goes to the directory, which numbers it, and comes back in every region's log.
type talk struct {
	unsaid []Line
	serial int
	saidAt time.Duration
	// heard is the number of the last line in news, which Heard empties.
	heard int
	news  []Line
}

// Say sends a line to everyone in the world. It is said once and in order, however long the directory takes.
func (p *Peer) Say(name, text string) error {
	switch t := &p.talk; {
	case len(text) > MaxChatBytes:
		return &room.Error{Code: "too_large", Message: fmt.Sprintf("a chat line in a world must have from 1 to %d bytes", MaxChatBytes)}
	case len(t.unsaid) >= maxUnsaid:
		return &room.Error{Code: "rate", Message: fmt.Sprintf("a chat line was dropped: %d are already waiting for the world's directory", maxUnsaid)}
	default:
		t.serial++
		t.unsaid, t.saidAt = append(t.unsaid, Line{Name: plain.Cut(name, maxNameBytes), Text: text, Run: p.run, Serial: t.serial}), p.local
	}
	p.repeatLines()
	return nil
}

func (p *Peer) repeatLines() {
	p.toDirectory(&saying{p.talk.unsaid[:min(len(p.talk.unsaid), maxBatch)]})
}

func (t *talk) noteSaid(serial int) {
	t.unsaid = slices.DeleteFunc(t.unsaid, func(l Line) bool { return l.Serial <= serial })
}

func (p *Peer) hear(lines []Line) {
	for _, line := range linesAfter(lines, p.talk.heard) {
		if line.Run == p.run {
			p.talk.noteSaid(line.Serial)
		}
		p.talk.heard, p.talk.news = line.Number, keep(p.talk.news, line, keptSayings)
	}
}

// Heard returns the lines that have been said since it was last called.
func (p *Peer) Heard() []Line {
	lines := p.talk.news
	p.talk.news = nil
	return lines
}
