package fairness

import "github.com/understudy/understudy/games/contest"

// A verdict is what one server decided, and when.
type verdict struct {
	decided bool
	winner  int
	at      int64
}

type delays struct{ count, sum int64 }

func (d delays) meanMS() float64 { return float64(d.sum/max(d.count, 1)) / millisecond }

type tally struct {
	runs, contested              int
	close, clear                 delays // Of contested runs, and of the others.
	longest                      int64
	unfair, inconsistent, others int
}

func (t *tally) add(r *race, verdicts [servers]verdict) {
	t.runs++
	group := &t.clear
	if r.contested {
		group = &t.close
		t.contested++
	}
	if own := verdicts[serverOf(r.first.Who)]; own.decided {
		group.count++
		group.sum += own.at - r.first.Made
		t.longest = max(t.longest, own.at-r.first.Made)
	}
	agreed := verdicts[0].decided && verdicts[1].decided && verdicts[0].winner == verdicts[1].winner
	switch {
	case agreed && verdicts[0].winner == r.first.Who:
	case !r.contested:
		t.others++
	case agreed:
		t.unfair++
	default:
		t.inconsistent++
	}
}

func (t *tally) row(s setting) Row {
	percent := func(n int) float64 { return float64(10000*int64(n)/int64(max(t.contested, 1))) / 100 }
	return Row{
		Network: s.name, AOI: s.aoi, Arbiter: contest.Methods()[s.method],
		TurnMS: int(s.turn / millisecond), LossPct: s.lossPct, ClockErrorMS: int(s.clockError / millisecond),
		Runs: t.runs, Contested: t.contested,
		MeanMS: delays{t.close.count + t.clear.count, t.close.sum + t.clear.sum}.meanMS(),
		MaxMS:  float64(t.longest) / millisecond, ContestedMS: t.close.meanMS(), UncontestedMS: t.clear.meanMS(),
		UnfairPct: percent(t.unfair), InconsistentPct: percent(t.inconsistent), UncontestedErrors: t.others,
	}
}
