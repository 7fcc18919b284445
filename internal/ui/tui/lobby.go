package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/node"
)

const maxPasted = 4096

type lobby struct {
	*app
	rooms []node.Found
	games []node.GameInfo
	at    int // among rooms, then games
	moved bool
	form  *gameForm
	ask   *question
	trip  *trip
	link  string // of the browser client
	fault error
}

// A question takes one line.
type question struct {
	label  string
	input  *textinput.Model
	answer func(string) tea.Cmd
}

// A trip is an attempt to enter a room.
type trip struct {
	label  string
	enter  func(context.Context, node.Player) (*node.Room, error)
	cancel context.CancelFunc
}

type arrivedMsg struct {
	trip *trip
	room *node.Room
	err  error
}

func newLobby(a *app) *lobby { return &lobby{app: a, games: a.node.Games()} }

func (l *lobby) reset(err error) {
	l.form, l.ask, l.trip, l.fault, l.games = nil, nil, nil, err, l.node.Games()
}

func (l *lobby) tick() {
	var chosen uint64
	if l.at < len(l.rooms) {
		chosen = l.rooms[l.at].ID
	}
	before := len(l.rooms)
	l.rooms = l.node.Browse()
	if l.moved && l.at >= before {
		l.at += len(l.rooms) - before
	}
	for i, found := range l.rooms {
		if found.ID == chosen {
			l.at = i
		}
	}
	l.at = max(min(l.at, len(l.rooms)+len(l.games)-1), 0)
	// The browser's lobby may have entered a room.
	for _, r := range l.node.Rooms() {
		if l.trip == nil && r.Status().You != 0 {
			l.room = newRoomScreen(l.app, r)
			return
		}
	}
}

func (l *lobby) update(msg tea.Msg) tea.Cmd {
	if arrived, ok := msg.(arrivedMsg); ok {
		l.arrive(arrived)
		return nil
	}
	key := ""
	if press, ok := msg.(tea.KeyPressMsg); ok {
		key = press.String()
	}
	switch {
	case l.trip != nil:
		if key == "esc" {
			l.trip.cancel()
		}
	case key == "esc":
		l.reset(nil)
	case l.ask != nil && key == "enter":
		ask := l.ask
		l.ask, l.fault = nil, nil
		return ask.answer(ask.input.Value())
	case l.ask != nil:
		*l.ask.input, _ = l.ask.input.Update(msg)
	case l.form != nil:
		sent, cmd := l.form.update(msg)
		if sent {
			return l.hostForm()
		}
		return cmd
	case key != "":
		return l.press(key)
	default:
		if paste, ok := msg.(tea.PasteMsg); ok {
			l.askAddress(paste.Content)
		}
	}
	return nil
}

func (l *lobby) chosenGame() string {
	if i := l.at - len(l.rooms); i >= 0 && i < len(l.games) {
		return l.games[i].Name
	}
	return l.options.Host.Game
}

func (l *lobby) press(key string) (cmd tea.Cmd) {
	l.fault = nil
	switch count := max(len(l.rooms)+len(l.games), 1); key {
	case "q":
		return tea.Quit
	case "up":
		l.at, l.moved = (l.at+count-1)%count, true
	case "down", "tab":
		l.at, l.moved = (l.at+1)%count, true
	case "enter", "space":
		if l.at >= len(l.rooms) {
			return l.playBots(l.chosenGame())
		}
		found := l.rooms[l.at]
		return l.travel("Joining "+found.Name, l.options.Player, func(ctx context.Context, p node.Player) (*node.Room, error) {
			return l.node.JoinFound(ctx, found, p)
		})
	case "b":
		if game := l.chosenGame(); game != "" || len(l.games) == 0 {
			return l.playBots(game)
		}
		return l.playBots(l.games[0].Name)
	case "h":
		host := l.options.Host
		start := node.Choice{Game: host.Game, Options: host.Options, Players: host.Players, Bots: host.Bots}
		if game := l.chosenGame(); game != start.Game {
			start = node.Choice{Game: game}
		}
		password := newField("password", l.options.Player.Password, "empty lets anyone in")
		password.input.EchoMode = textinput.EchoPassword
		l.form, cmd = newGameForm(l.node, "Host a room", start, internetField(host.Internet), newField("room", host.Name, "its name; by default yours"), password)
	case "j":
		l.askAddress("")
	case "n":
		l.ask = &question{"Your name", newInput(l.options.Player.Name, node.MaxNameBytes), func(name string) tea.Cmd {
			if name = strings.TrimSpace(name); name != "" {
				if l.options.Player.Name = plain.Cut(name, node.MaxNameBytes); l.options.KeepName != nil {
					l.options.KeepName(l.options.Player.Name)
				}
			}
			return nil
		}}
	case "w":
		if l.options.Web != nil {
			l.link, l.fault = l.options.Web.Open()
		}
	default:
		if n := int(key[0]) - '1'; len(key) == 1 && n >= 0 && n < min(len(l.games), 9) {
			return l.playBots(l.games[n].Name)
		}
	}
	return cmd
}

func internetField(alreadyOn bool) *field {
	const help = "for far friends; strangers then see your address"
	if alreadyOn {
		return newField("internet", "yes", help, "yes")
	}
	return newField("internet", "no", help, "no", "yes")
}

func (l *lobby) askAddress(text string) {
	l.ask = &question{"Address or invite", newInput(text, maxPasted), func(target string) tea.Cmd {
		return l.travel("Joining", l.options.Player, func(ctx context.Context, p node.Player) (*node.Room, error) {
			return l.node.Join(ctx, target, p)
		})
	}}
}

func (l *lobby) playBots(game string) tea.Cmd {
	options := l.options.Host
	options.Game = game
	return l.travel("Starting "+game, l.options.Player, func(_ context.Context, p node.Player) (*node.Room, error) {
		return l.node.PlayBots(options, p)
	})
}

func (l *lobby) hostForm() tea.Cmd {
	options, player := l.options.Host, l.options.Player
	choice, err := l.form.choice()
	l.form.err = err
	if err != nil {
		return nil
	}
	options.Game, options.Options, options.Players, options.Bots = choice.Game, choice.Options, choice.Players, choice.Bots
	options.Name, player.Password = l.form.extra[1].value(), l.form.extra[2].value()
	options.Internet = l.form.extra[0].value() == "yes"
	return l.travel("Opening the room", player, func(_ context.Context, p node.Player) (*node.Room, error) {
		return l.node.Host(options, p)
	})
}

func (l *lobby) travel(label string, player node.Player, enter func(context.Context, node.Player) (*node.Room, error)) tea.Cmd {
	ctx, cancel := context.WithCancel(l.ctx)
	t := &trip{label: label, enter: enter, cancel: cancel}
	l.trip = t
	return func() tea.Msg {
		defer cancel()
		r, err := enter(ctx, player)
		return arrivedMsg{t, r, err}
	}
}

func (l *lobby) arrive(msg arrivedMsg) {
	l.trip = nil
	switch {
	case msg.err == nil:
		l.room = newRoomScreen(l.app, msg.room)
	case errors.Is(msg.err, context.Canceled):
	case l.form != nil:
		l.form.err = msg.err
	case node.Code(msg.err) == node.CodePassword:
		l.fault = errors.New("this room needs its password")
		l.ask = &question{"Password", newInput("", maxPasted), func(password string) tea.Cmd {
			player := l.options.Player
			player.Password = password
			return l.travel("Checking the password", player, msg.trip.enter)
		}}
		if msg.trip.label == "Checking the password" {
			l.fault = errors.New("that password is wrong; try again")
		}
		l.ask.input.EchoMode = textinput.EchoPassword
	default:
		l.fault = msg.err
	}
}

var logo = []string{
	" ╻ ╻┏┓╻╺┳┓┏━╸┏━┓┏━┓╺┳╸╻ ╻╺┳┓╻ ╻",
	" ┃ ┃┃┗┫ ┃┃┣╸ ┣┳┛┗━┓ ┃ ┃ ┃ ┃┃┗┳┛",
	" ┗━┛╹ ╹╺┻┛┗━╸╹┗╸┗━┛ ╹ ┗━┛╺┻┛ ╹ ",
}

func (l *lobby) draw(width, height int) []string {
	if l.form != nil && l.trip == nil {
		return l.form.draw(width, height)
	}
	var body []string
	if height >= 18 && width >= 32 {
		body = []string{"", accent(logo[0]), accent(logo[1]), accent(logo[2])}
	}
	body = append(body, " "+dim("Understudy: games that outlive their host. You are ")+bold(plain.Text(l.options.Player.Name)), "", " "+bold("Rooms on this network"))
	keep := len(body) + l.at
	for i, r := range l.rooms {
		state := map[bool]string{true: "playing", false: "waiting"}[r.Playing]
		if r.Locked {
			state += ", password"
		}
		body = append(body, pointer(i == l.at)+fit(r.Name, 19)+" "+fit(r.Game, 9)+fit(fmt.Sprintf(" %d/%d", r.Seated, r.Seats), 8)+fit(state, 19)+dim(r.Addr))
	}
	if len(l.rooms) == 0 {
		body = append(body, dim("   None yet. Host one, or join by address."))
	}
	body = append(body, "", " "+bold("Play against bots"))
	for i, game := range l.games {
		if len(l.rooms)+i == l.at {
			keep = len(body)
		}
		number := " "
		if i < 9 {
			number = fmt.Sprint(i + 1)
		}
		body = append(body, pointer(len(l.rooms)+i == l.at)+accent(number)+" "+fit(plain.Text(game.Name), 18)+dim(plain.Text(game.Summary)))
	}
	if l.link != "" {
		body = append(body, "", " "+bold("Play in your browser"), "   "+l.link)
	}
	return frame(body, keep, l.foot(width), height)
}

func (l *lobby) foot(width int) []string {
	foot := problem(l.fault, width)
	switch {
	case l.trip != nil:
		line := " " + plain.Text(l.trip.label) + "…"
		if p := l.node.Fetching(); p.Total > 0 {
			line = progressBar(p)
		}
		return append([]string{line}, legend(width, "esc", "cancel")...)
	case l.ask != nil:
		foot = append(foot, " "+bold(l.ask.label+": ")+inputLine(l.ask.input, width-len(l.ask.label)-4))
		return append(foot, legend(width, "enter", "go", "esc", "back")...)
	}
	keys := []string{"enter", "play", "b", "bots", "h", "host", "j", "join by address", "n", "name"}
	if l.options.Web != nil {
		keys = append(keys, "w", "browser")
	}
	return append(foot, legend(width, append(keys, "q", "quit")...)...)
}
