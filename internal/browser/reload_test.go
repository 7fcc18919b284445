package browser

import (
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/seat"
)

// reload ends a phone's core, and brings its guest back at the laptop.
func (f *phone) reload(takes time.Duration) {
	p := f.party
	f.frozen = true
	p.run(takes)
	_, err := p.laptop.carrier.Guest(p.now, seat.Device{Key: f.core.guest.Guest, Name: f.core.guest.Name})
	p.must(err)
}

func TestAPhoneIsAPeerAgainInARoomWhoseStateComesInChunks(t *testing.T) {
	p := partyInPlay(t, 3)
	for range 12 {
		p.phones[0].chat(strings.Repeat("long ", 100))
		p.run(2 * time.Second)
	}
	f := p.phones[2]
	f.reload(time.Second)
	f.startCore(f.core.guest, 99)
	if p.until("its new core speaks", func() bool { return f.left != "" || f.status.Playing }); f.left != "" {
		t.Errorf("it ended as %q", f.left)
	}
}

// With two of three gone, the laptop drops their votes. With fewer left, it must fork.
func TestAMatchIsStillRatedAfterMostPhonesReload(t *testing.T) {
	for _, c := range []struct{ phones, reloading int }{{3, 2}, {2, 2}, {4, 3}} {
		p := partyInPlay(t, c.phones)
		for _, f := range p.phones[:c.reloading] {
			f.frozen = true
		}
		for _, f := range p.phones[:c.reloading] {
			f.reload(700 * time.Millisecond)
		}
		p.run(15 * time.Second)
		if s := p.laptop.carrier.Own().Status(); s.Unrated != "" || !s.Playing || s.Absence != "" || s.CutOff {
			t.Errorf("%+v: unrated is %q, and absence %q", c, s.Unrated, s.Absence)
		}
	}
}

func TestAMatchIsNotRatedIfOneOfThoseMissingMayPlayOn(t *testing.T) {
	p := partyInPlay(t, 2)
	p.phones[1].frozen = true
	p.phones[0].reload(time.Second / 2)
	if p.run(15 * time.Second); p.laptop.carrier.Own().Status().Unrated == "" {
		t.Error("it is rated")
	}
}

func TestASlowLinkToTheLaptopIsNotBlamedOnTheNetwork(t *testing.T) {
	p := partyInPlay(t, 3)
	p.laptop.unplugged = true
	p.run(5 * time.Second)
	f := p.phones[0]
	f.core.mesh.close(f.core.mesh.openTo(p.laptop.key))
	p.laptop.unplugged, p.slowLaptop = false, true
	p.run(2 * openTime)
	p.slowLaptop = false
	p.until("it is linked again", func() bool { return f.left != "" || f.core.mesh.alive(f.core.mesh.openTo(p.laptop.key)) })
	if f.left != "" {
		t.Errorf("its core ended as %q", f.left)
	}
}
