package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/node"
)

const (
	// headLines is the height of what stands above a page.
	headLines = 1
	// roomyHeight is the least that has space for the peers and the legend.
	roomyHeight = 14
)

func (s *roomScreen) draw(width, height int) []string {
	if s.form != nil {
		return s.form.draw(width, height)
	}
	foot := s.foot(width, height)
	space, keep := max(height-headLines-len(foot), 1), 0
	var body []string
	switch s.page {
	case gamePage:
		s.board.Art = s.art
		body = s.board.Draw(s.view, width, space, s.chatLines)
		if s.clientLink != "" && len(s.view.Cells) == 0 && s.view.Form == nil {
			body = ownAddress("This game is played in a browser.", s.clientLink, width)
		}
	case roomPage:
		body, keep = s.drawRoom(width, space)
	case invitePage:
		body = []string{"", " On this network, others run", "   " + bold("understudy join "+s.node.Addr()), "", " Or give them this invite. It is on your clipboard, if the terminal allows."}
		_, reach := s.node.Reach()
		for line := range strings.SplitSeq(ansi.Wrap(strings.ReplaceAll(reach, ". ", ".\n"), max(width-2, 1), ""), "\n") {
			body = append(body, " "+accent(line))
		}
		body = append(body, "")
		body = append(body, strings.Split(ansi.Hardwrap(s.link, width, false), "\n")...)
	case browserPage:
		body = ownAddress("Your own seat, in a browser.", s.link, width)
	case guestPage:
		body = s.drawGuests(width, space)
	}
	return append([]string{s.head(width)}, frame(body, keep, foot, height-headLines)...)
}

func ownAddress(heading, link string, width int) []string {
	return append([]string{"", " " + heading + " Keep this address to yourself.", ""}, strings.Split(ansi.Hardwrap(link, width, false), "\n")...)
}

func (s *roomScreen) head(width int) string {
	title := s.status.Room + " · " + s.status.Game
	if s.status.Fork {
		title += " · fork"
	}
	if s.status.Unrated != "" {
		title += " · unrated"
	}
	line := " " + bold(title)
	if s.page == gamePage {
		line = " " + bold(plain.Text(s.view.Status))
		if gap := width - ansi.StringWidth(line+title) - 1; gap > 1 {
			line = strings.Repeat(" ", min(max(s.board.indent-1, 0), gap-2)) + line
			line = fit(line, width-ansi.StringWidth(title)-1) + dim(title)
		}
	}
	return line
}

// news is the one thing that the player most needs to be told.
func (s *roomScreen) news(width int) string {
	status, refusal := &s.status, s.refusal
	switch {
	case s.confirm != nil:
		return " " + alarm(s.confirm.question+" y/n")
	case refusal != nil && s.now.Sub(refusal.at) < noticeTime && s.chat != nil:
		return " " + bad(plain.Text(refusal.text))
	case s.chat != nil:
		return " " + accent("say ") + inputLine(s.chat, width-6)
	case s.problem != "":
		return " " + bad(s.problem)
	case s.now.Sub(s.mendedAt) < noticeTime:
		return " " + good("Mended")
	case status.May.LetIn:
		knock := status.Knocks[0]
		return " " + alarm("+ lets in, - turns away: "+knock.Name+", who "+knock.Why)
	case status.CutOff:
		return " " + alarm(fmt.Sprintf("Cut off from the others. Going on apart in %d s", (status.ForkIn+time.Second-1)/time.Second))
	case s.now.Sub(status.Takeover.At) < noticeTime:
		return " " + banner(plain.Text(status.Takeover.Text))
	case refusal != nil && s.now.Sub(refusal.at) < noticeTime:
		return " " + bad(plain.Text(refusal.text))
	case status.Fetching.Total > 0:
		return progressBar(status.Fetching)
	case status.Pending > 0:
		return " " + banner("Paused: p resumes, and plays the move that you made as it paused")
	case status.Paused:
		return " " + banner("Paused: p resumes")
	case status.Absence != "" && (status.Playing || status.Outcome == ""):
		return " " + accent(status.Absence)
	case status.Playing && status.Me().Queue > 0:
		return " " + accent(fmt.Sprintf("You are number %d in the queue for a seat", status.Me().Queue))
	case !status.Playing && status.Outcome != "":
		return " " + banner(status.Outcome)
	case status.Notice != "":
		return " " + accent(status.Notice)
	case status.Fragile != "":
		return " " + bad(status.Fragile)
	}
	return ""
}

func (s *roomScreen) guestWarning() string {
	var serving []node.Peer
	for _, p := range s.status.Peers {
		if p.GuestURL != "" && p.Role != "away" {
			serving = append(serving, p)
		}
	}
	switch {
	case len(serving) == 1 && serving[0].Self:
		return " " + accent("Only you serve guests: they drop out if you do. Ask another player to press v")
	case len(serving) > 0 && s.options.Web != nil && s.options.Web.GuestLink() == "":
		return " " + accent(ansi.Truncate(serving[0].Name, 16, "…")+" serves phone guests. Press v to be their understudy")
	}
	return ""
}

func (s *roomScreen) foot(width, height int) []string {
	news := s.news(width)
	if height < roomyHeight {
		return []string{cmp.Or(news, legend(width, s.legend()...)[0])}
	}
	keys := legend(width, s.legend()...)
	if s.page == gamePage {
		keys = keys[:1] // The board must not jump as the legend changes.
	}
	return slices.Concat([]string{cmp.Or(news, s.guestWarning()), s.peerLine(width)}, keys)
}

func (s *roomScreen) legend() (keys []string) {
	status, me := &s.status, s.status.Me()
	if s.chat != nil {
		return []string{"enter", "send", "esc", "stop chatting"}
	}
	if !status.Playing && (me.Seat >= 0 || me.Queue > 0) && !me.Ready {
		keys = append(keys, "r", "ready")
	}
	if status.May.Start {
		keys = append(keys, "n", "start now")
	}
	switch s.page {
	case gamePage:
		if status.Playing {
			keys = slices.Concat(keys, gameLegend(s.view), s.board.sheet.legend())
		}
		if s.board.sheet.boxes[s.board.sheet.aimed()] != nil {
			return append(keys, "tab", "room") // Letters are typed.
		}
		keys = append(keys, "t", "chat", "tab", "room")
		if status.May.Pause {
			keys = append(keys, "p", "pause")
		}
	case roomPage:
		if s.hasView {
			keys = append(keys, "tab", "game")
		}
		keys = append(keys, "t", "chat", "s", map[bool]string{true: "stand", false: "sit"}[me.Seat >= 0 || me.Queue > 0], "i", "invite")
		if s.options.Web != nil {
			keys = append(keys, "v", "phones", "w", "browser")
		}
		if status.May.End {
			keys = append(keys, "e", "end match")
		}
		if status.May.Choose {
			keys = append(keys, "c", "change game")
		}
		if slices.ContainsFunc(status.Players, func(p node.Participant) bool { return p.Removable }) {
			keys = append(keys, "x", "remove")
		}
		if len(status.Players) > 0 && status.Players[s.at].MayLead {
			keys = append(keys, "l", "pass the lead")
		}
		if status.May.Scores {
			keys = append(keys, "o", map[bool]string{false: "podium", true: "reset scores"}[status.Podium])
		}
		if status.May.Readmit {
			keys = append(keys, "u", "undo removal")
		}
	default:
		keys = append(keys, "esc", "back")
	}
	return append(keys, "q", "leave")
}

func gameLegend(v games.View) (keys []string) {
	arrows := map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"}
	// A game's own keys come first, which may leave only the mouse to pick with.
	takesCursorKey := slices.ContainsFunc(v.Keys, func(key games.Key) bool { return arrows[key.Name] != "" || key.Name == "action" })
	if v.Pick != 0 && takesCursorKey {
		keys = []string{"click", "place"}
	} else if v.Pick != 0 {
		keys = []string{"←↑↓→", "aim", "space", "place"}
	}
	for i, key := range v.Keys {
		name, help := cmp.Or(arrows[key.Name], strings.Replace(plain.Text(key.Name), "action", "space", 1)), plain.Text(key.Help)
		if i > 0 && v.Keys[i-1].Help == key.Help {
			keys[len(keys)-2] += name
		} else {
			keys = append(keys, name, help)
		}
	}
	return keys
}

// peerLine says as much of each peer as fits, in rank order.
func (s *roomScreen) peerLine(width int) string {
	var line string
	for brevity := range 3 {
		line = ""
		for i, p := range s.status.Peers {
			part := " " + describePeer(p, brevity) + " "
			if rest := len(s.status.Peers) - i; brevity == 2 && i > 0 && ansi.StringWidth(line+part) > width-3*min(rest-1, 1) {
				return line + dim(fmt.Sprintf("+%d", rest))
			}
			line += part
		}
		if ansi.StringWidth(line) <= width {
			break
		}
	}
	return line
}

func describePeer(p node.Peer, brevity int) string {
	name := ansi.Truncate(p.Name, 12-3*brevity, "…")
	if p.Self {
		name = bold(name)
	}
	role := p.Role
	if brevity > 0 {
		role = map[string]string{"coordinator": "coord", "participant": ""}[role]
		if role == "" && p.Role != "participant" {
			role = p.Role
		}
	}
	parts := []string{name}
	switch p.Role {
	case "coordinator":
		parts = append(parts, accent(role))
	case "away":
		return name + " " + bad(role)
	default:
		if role != "" {
			parts = append(parts, good(role))
		}
		parts = append(parts, dim(fmt.Sprintf("%dms %.0f%%", p.RoundTrip.Round(time.Millisecond).Milliseconds(), 100*p.Loss)))
	}
	if p.Path != "" && (brevity == 0 || p.Path != "direct") {
		parts = append(parts, dim(p.Path))
	}
	return strings.Join(parts, " ")
}

func (s *roomScreen) chatLines(width int) (lines []string) {
	const most = 24
	for _, line := range s.status.Chat[max(len(s.status.Chat)-most, 0):] {
		text := dim(line.Text)
		if line.Name != "" {
			text = bold(line.Name+": ") + line.Text
		}
		lines = append(lines, wrap(text, width)...)
	}
	return lines
}

func (s *roomScreen) drawRoom(width, height int) (lines []string, keep int) {
	status := &s.status
	var options []string
	for _, name := range slices.Sorted(maps.Keys(status.Options)) {
		options = append(options, name+"="+status.Options[name])
	}
	lines = []string{" " + dim(strings.Join(options, " ")), " " + dim("Others join with ") + "understudy join " + s.node.Addr(), "", " " + s.waitingFor(), "",
		dim("   " + fit("seat", 7) + fit("player", 21) + fit("points", 8) + fit("won", 8))}
	keep = len(lines) + s.at
	for i, p := range status.Players {
		place, colour := "watch", games.Dim
		if p.Seat >= 0 {
			place, colour = fmt.Sprint(p.Seat+1), games.SeatColour(p.Seat)
		} else if p.Queue > 0 {
			place = fmt.Sprintf("next %d", p.Queue)
		}
		var marks []string
		for _, mark := range []struct {
			on   bool
			text string
		}{
			{p.Ready && (p.Seat >= 0 || p.Queue > 0) && !status.Playing, good("ready")}, {p.Away, bad("away, kept " + p.KeptFor.Round(time.Second).String())},
			{p.Team != "", p.Team}, {p.ID == status.You, bold("you")}, {p.Owner, dim("owner")}, {p.Screen, dim("screen")}, {p.Bot, dim("bot")}, {p.Guest, dim("guest")},
		} {
			if mark.on {
				marks = append(marks, mark.text)
			}
		}
		lines = append(lines, pointer(i == s.at)+fit(place, 7)+fit(paint(colour, p.Name), 20)+" "+fit(fmt.Sprint(p.Points), 8)+fit(fmt.Sprintf("%d/%d", p.Wins, p.Played), 8)+strings.Join(marks, " "))
	}
	chat := s.chatLines(width - 2)
	lines = append(lines, "")
	for _, line := range chat[max(len(chat)-max(height-len(lines), 0), 0):] {
		lines = append(lines, " "+line)
	}
	return lines, keep
}

func (s *roomScreen) waitingFor() string {
	switch status, me := &s.status, s.status.Me(); {
	case status.Podium:
		var best []string
		for _, t := range status.Scoreboard {
			if t.Place <= 3 {
				best = append(best, fmt.Sprintf("%d. %s, %d", t.Place, t.Name, t.Points))
			}
		}
		return banner("The evening") + " " + accent(strings.Join(best, "   "))
	case status.Playing && status.Unrated != "":
		return accent(fmt.Sprintf("Match %d is under way, unrated: %s.", status.Match, status.Unrated))
	case status.Playing:
		return accent(fmt.Sprintf("Match %d is under way.", status.Match))
	case me.Seat >= 0 && !me.Ready:
		return accent(status.Waiting + ". Press r when you are ready.")
	default:
		return accent(status.Waiting + ".")
	}
}

func (s *roomScreen) drawGuests(width, height int) []string {
	code := QR(s.link)
	text := func(width int) []string {
		return wrap("Guests scan the code, or open\n"+bold(s.link)+"\n\nEach gets a seat of their own, with nothing to install.", width)
	}
	if len(code) == 0 || len(code) > height || ansi.StringWidth(code[0])+20 > width {
		return append(text(width), "", dim("The QR code needs a larger window."))
	}
	side := ansi.StringWidth(code[0]) + 2
	return beside(code, side, text(width-side))
}
