package session_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/verify/quiz"
	"github.com/understudy/understudy/internal/verify/sim"
)

// newQuiz returns the sessions of a player and two watchers.
func newQuiz(t *testing.T) (tables []*table) {
	w := sim.New(1, quiz.Type())
	w.Seats = true
	host := w.Add("ann", time.Millisecond).Host(sim.Room{Game: "quiz"}, sim.Role{})
	all := []*sim.Process{host, w.Add("bo", time.Millisecond).Join(sim.Role{}, host.Machine), w.Add("cy", time.Millisecond).Join(sim.Role{}, host.Machine)}
	w.Run(3 * time.Second)
	for _, p := range all {
		s, err := session.Open(p.Local(), p.Carrier, setup.Catalog{Linked: []*games.Type{quiz.Type()}}, session.Options{})
		if err != nil {
			t.Fatal(err)
		}
		tables = append(tables, &table{w, s, t, p})
	}
	return tables
}

// form returns the view's status, and its items' ids by label.
func (b *table) form() (status string, ids map[string]string) {
	var told struct {
		View struct {
			Status string
			Form   struct {
				Groups []struct{ Items []struct{ ID, Label string } }
			}
		}
	}
	if err := json.Unmarshal([]byte(b.do(`{"op":"VIEW"}`)), &told); err != nil {
		b.t.Fatal(err)
	}
	ids = map[string]string{}
	for _, group := range told.View.Form.Groups {
		for _, item := range group.Items {
			ids[item.Label] = item.ID
		}
	}
	return told.View.Status, ids
}

func TestAFormSendsOnlyWhatItOffers(t *testing.T) {
	ann := newQuiz(t)[0]
	_, ids := ann.form()
	for _, c := range []struct{ label, fields, refusal string }{
		{"Word", `,"text":" héllo "`, ""}, {"Word", `,"text":" "`, "type something"}, {"Word", `,"text":"ééééééé"`, "too long"},
		{"Guess", `,"number":-3`, ""}, {"Guess", `,"number":10`, "from -3 to 9"}, {"Guess", `,"text":"x"`, "from -3 to 9"},
		{"2C", "", ""}, {"2C", "", "too late"}, // Another card is in its place by now.
		{"3D", "", "too late"}, // It is only shown.
	} {
		answer := ann.do(fmt.Sprintf(`{"op":"ITEM","id":%q%s}`, ids[c.label], c.fields))
		if ann.Run(time.Second); !strings.Contains(answer, c.refusal) || c.refusal == "" && answer != "" {
			t.Errorf("%s%s is answered %q", c.label, c.fields, answer)
		}
	}
	if got, _ := ann.form(); got != "got héllo -3 2C" {
		t.Errorf("the game %s", got)
	}
	ann.do(`{"op":"END"}`)
	ann.Run(time.Second)
	if _, ids = ann.form(); ids["Word"] != "" {
		t.Error("a match that is over offers a box")
	}
}

func TestWatchersVoteEachUnderItsOwnNumber(t *testing.T) {
	tables := newQuiz(t)
	for _, i := range []int{1, 2, 1, 0} {
		_, ids := tables[i].form()
		tables[i].do(fmt.Sprintf(`{"op":"ITEM","id":%q}`, ids["Yes"]))
		tables[i].Run(time.Second)
	}
	tables[1].do(`{"op":"WORD","text":"unseated"}`)
	tables[1].Run(time.Second)
	if got, _ := tables[0].form(); got != "got 2:Yes 3:Yes 2:Yes 0:Yes" {
		t.Errorf("the game %s", got)
	}
}
