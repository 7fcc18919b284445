package tui

import (
	"image"
	"strings"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/session/controls"
	"github.com/understudy/understudy/node"
)

const (
	statusRefresh = 100 * time.Millisecond
	noticeTime    = 4 * time.Second
	// resultTime is how long the last position stays up after a match.
	resultTime = 5 * time.Second
)

type page int

const (
	roomPage page = iota
	gamePage
	invitePage
	guestPage
	browserPage
)

type notice struct {
	text string
	at   time.Time
}

// roomScreen is all that is shown while in a room.
type roomScreen struct {
	// problem is that of a game that is being written.
	problem  string
	mendedAt time.Time
	*app
	room    *node.Room
	events  *node.Subscription
	refusal *notice

	openedAt, now time.Time
	status        node.Status
	statusAt      time.Time
	view          games.View
	hasView       bool
	endedAt       time.Time // of the match whose result is up

	page    page
	board   Board
	keys    controls.Holder
	picker  controls.Picker
	clicked string // the id of the form's item that was last clicked
	at      int    // among the players
	chat    *textinput.Model
	form    *gameForm
	confirm *confirmation
	link    string // what the invite, guest or browser page shows
	// clientLink, unless "", is where to play a match that has nothing to show here.
	clientLink string
}

// A confirmation guards a key that cannot be taken back.
type confirmation struct {
	question string
	do       func() tea.Cmd
	// otherwise, unless nil, follows an n.
	otherwise func()
}

type chosenMsg struct{ err error }

func newRoomScreen(a *app, r *node.Room) *roomScreen {
	s := &roomScreen{app: a, room: r, events: r.Subscribe(node.KindGame | node.KindProblem), openedAt: time.Now()}
	s.tick(time.Now())
	return s
}

// takeEvents keeps the latest refusal. All else that is shown is in the status and the view.
func (s *roomScreen) takeEvents() {
	for {
		event, _ := s.events.Poll() // The app sees for itself that the room has ended.
		switch e := event.(type) {
		case nil:
			return
		case node.Message:
			if e.Refusal != "" {
				s.refusal = &notice{e.Refusal, s.now}
			}
		case node.Problem:
			if e.Code != node.CodeLagged {
				s.refusal = &notice{e.Message, s.now}
			}
		}
	}
}

func (s *roomScreen) ended() bool {
	select {
	case <-s.room.Done():
		return true
	default:
		return false
	}
}

func (s *roomScreen) tick(now time.Time) {
	s.now = now
	s.takeEvents()
	if packets := s.keys.Expire(now); len(packets) > 0 {
		s.send(packets...)
	}
	s.view, s.hasView = s.room.View()
	if now.Sub(s.statusAt) < statusRefresh {
		return
	}
	before := s.status
	s.status, s.statusAt = s.room.Status(), now
	s.at = max(min(s.at, len(s.status.Players)-1), 0)
	s.renewLink(len(before.Removed) != len(s.status.Removed))
	s.followProblem()
	switch {
	case s.status.Playing && (!before.Playing || before.Match != s.status.Match):
		if s.keys, s.endedAt = (controls.Holder{}), (time.Time{}); !s.status.May.Choose {
			s.form = nil
		}
		s.board = Board{Cursor: image.Pt(s.view.Width/2, s.view.Height/2)}
		s.findClient()
		if s.page == roomPage || s.status.Me().Seat >= 0 {
			s.page = gamePage
		}
	case before.Playing && !s.status.Playing:
		s.keys, s.endedAt = controls.Holder{}, now
	case s.page == gamePage && (!s.hasView || !s.endedAt.IsZero() && now.Sub(s.endedAt) > resultTime):
		s.page, s.endedAt = roomPage, time.Time{}
	}
}

// renewLink keeps up with a removal, which changes the invite and the guests' link.
func (s *roomScreen) renewLink(removed bool) {
	if s.page == guestPage {
		s.link = s.options.Web.GuestLink()
	} else if s.page == invitePage && removed {
		s.page = roomPage // The clipboard has the old one too.
	}
}

func (s *roomScreen) followProblem() {
	if s.options.Web == nil {
		return
	}
	before := s.problem
	if s.problem = strings.Join(strings.Fields(s.options.Web.Problem()), " "); before != "" && s.problem == "" {
		s.mendedAt = s.now
	}
}

// findClient serves the page if the game has a client there, and no view.
func (s *roomScreen) findClient() {
	s.clientLink = ""
	if web := s.options.Web; web != nil && len(s.view.Cells) == 0 && s.view.Form == nil && web.HasClient() {
		link, err := web.Open()
		if s.report(err); err == nil {
			s.clientLink = link
		}
	}
}

func (s *roomScreen) report(err error) {
	if err != nil {
		s.refusal = &notice{err.Error(), time.Now()}
	}
}

// send looks at the game again at once, so that the move is in the next frame.
func (s *roomScreen) send(packets ...games.Packet) {
	for _, p := range packets {
		s.report(s.room.Send(p))
	}
	s.view, s.hasView = s.room.View()
}

func (s *roomScreen) update(msg tea.Msg) tea.Cmd {
	key := ""
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		if key = msg.String(); key == "up" || key == "down" || key == "left" || key == "right" {
			s.leaveEmptyChat()
		}
	case tea.KeyReleaseMsg:
		s.send(s.keys.Up(s.control(msg.Key()))...)
		return nil
	case tea.BlurMsg:
		s.send(s.keys.ReleaseAll()...)
	case tea.MouseClickMsg:
		if cell, ok := s.board.CellAt(msg.X, msg.Y-headLines); ok && msg.Button == tea.MouseLeft && s.page == gamePage {
			s.board.Cursor = cell
			s.leaveEmptyChat()
			s.pick()
		} else if msg.Button == tea.MouseLeft && s.page == gamePage && s.board.sheet.click(image.Pt(msg.X, msg.Y-headLines)) {
			if id := s.board.sheet.aimed(); !s.picker.Repeats(s.now.Sub(s.openedAt), msg.X, msg.Y) || id == s.clicked {
				s.clicked = id // The second half of a double click must not choose what has moved under it.
				s.chooseItem()
			}
		}
	case chosenMsg:
		if msg.err == nil {
			s.form = nil
		} else if s.form != nil {
			s.form.err = msg.err
		}
	}
	switch {
	case key == "esc" && (s.chat != nil || s.form != nil):
		s.chat, s.form = nil, nil
	case s.chat != nil && key == "enter":
		if text := strings.TrimSpace(s.chat.Value()); text != "" {
			if err := s.room.Chat(text); err != nil {
				s.report(err)
				return nil
			}
		}
		s.chat.Reset() // It stays open, or the next line would be played as keys.
	case s.chat != nil:
		*s.chat, _ = s.chat.Update(msg)
	case s.form != nil:
		return s.updateForm(msg)
	case key != "" && s.confirm != nil:
		confirm := s.confirm
		s.confirm = nil
		if key == "y" {
			return confirm.do()
		} else if key == "n" && confirm.otherwise != nil {
			confirm.otherwise()
		}
	case s.page == gamePage && s.board.sheet.write(msg, s.now):
	case key != "" && (s.page != gamePage || !s.play(msg.(tea.KeyPressMsg).Key())):
		s.send(s.keys.ReleaseAll()...)
		return s.press(key)
	}
	return nil
}

// leaveEmptyChat is for a click or an arrow, which no text has.
func (s *roomScreen) leaveEmptyChat() {
	if s.chat != nil && s.chat.Value() == "" {
		s.chat = nil
	}
}

func (s *roomScreen) updateForm(msg tea.Msg) tea.Cmd {
	sent, cmd := s.form.update(msg)
	if !sent {
		return cmd
	}
	choice, err := s.form.choice()
	if s.form.err = err; err != nil {
		return nil
	}
	return func() tea.Msg { return chosenMsg{s.room.Choose(choice)} }
}

func (s *roomScreen) press(key string) (cmd tea.Cmd) {
	me, players := s.status.Me(), s.status.Players
	switch key {
	case "tab", "esc":
		if s.endedAt = (time.Time{}); s.page != gamePage && s.hasView && (s.status.Playing || s.page == roomPage) {
			s.page = gamePage
		} else {
			s.page = roomPage
		}
	case "t", "/":
		s.chat = newInput("", node.MaxChatBytes)
	case "r", "enter":
		if !s.status.Playing && (key == "r" || s.page == roomPage) {
			s.report(s.room.Ready())
		}
	case "n":
		if !s.status.Playing {
			s.report(s.room.Start())
		}
	case "p":
		if s.status.Paused {
			s.report(s.room.Resume())
		} else {
			s.report(s.room.Pause())
		}
	case "i":
		s.page, s.link = invitePage, s.room.Invite()
		return tea.SetClipboard(s.link)
	case "v":
		s.openToGuests()
	case "+":
		if s.status.May.LetIn {
			s.report(s.room.LetIn(s.status.Knocks[0].ID))
		}
	case "-":
		if s.status.May.LetIn {
			s.report(s.room.TurnAway(s.status.Knocks[0].ID))
		}
	case "q":
		if !s.status.Playing || me.Seat < 0 {
			return s.leave()
		}
		s.confirm = &confirmation{question: "Leave the match?", do: s.leave}
	}
	if s.page != roomPage || len(players) == 0 {
		return nil
	}
	switch key {
	case "up":
		s.at = (s.at + len(players) - 1) % len(players)
	case "down":
		s.at = (s.at + 1) % len(players)
	case "s":
		switch stand := func() tea.Cmd { s.report(s.room.Stand()); return nil }; {
		case me.Seat >= 0 && s.status.Playing:
			s.confirm = &confirmation{question: "Give up your seat in this match?", do: stand}
		case me.Seat >= 0 || me.Queue > 0:
			stand()
		default:
			s.report(s.room.Sit())
		}
	case "w":
		if web := s.options.Web; web != nil {
			link, err := web.Open()
			if s.report(err); err == nil {
				s.page, s.link = browserPage, link
			}
		}
	case "c":
		s.form, cmd = newGameForm(s.node, "Change the game", node.Choice{Game: s.status.Game, Options: s.status.Options, Players: s.status.Seats, Bots: s.status.Bots})
	case "e":
		s.confirm = &confirmation{question: "End the match for everyone?", do: func() tea.Cmd { s.report(s.room.End()); return nil }}
	case "l":
		s.report(s.room.PassLead(players[s.at].ID))
	case "o":
		if s.status.Podium {
			s.confirm = &confirmation{question: "Reset the scores?", do: func() tea.Cmd { s.report(s.room.ResetScores()); return nil }}
		} else {
			s.report(s.room.ShowPodium())
		}
	case "u":
		if removed := s.status.Removed; len(removed) > 0 {
			s.askToReadmit(removed)
		}
	case "x":
		target := players[s.at]
		s.confirm = &confirmation{question: "Remove " + target.Name + " from the room?", do: func() tea.Cmd {
			s.report(s.room.Remove(target.ID))
			return nil
		}}
	}
	return cmd
}

// askToReadmit offers the latest first, and on a no the one before.
func (s *roomScreen) askToReadmit(removed []node.Removed) {
	earlier, latest := removed[:len(removed)-1], removed[len(removed)-1]
	s.confirm = &confirmation{question: "Let " + latest.Name + " back in?", do: func() tea.Cmd {
		s.report(s.room.Readmit(latest.ID))
		return nil
	}}
	if len(earlier) > 0 {
		s.confirm.otherwise = func() { s.askToReadmit(earlier) }
	}
}

func (s *roomScreen) openToGuests() {
	web := s.options.Web
	if web == nil {
		return
	}
	err := web.OpenToGuests()
	if s.report(err); err == nil {
		s.page, s.link = guestPage, web.GuestLink()
	}
}

func (s *roomScreen) leave() tea.Cmd {
	if s.lobby == nil {
		return tea.Quit
	}
	return func() tea.Msg { s.room.Leave(); return nil }
}
