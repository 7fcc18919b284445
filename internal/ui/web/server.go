// Package web serves the browser client, and the views that it draws.
package web

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/net/netutil"

	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/net/listen"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/ui/web/site"
	"github.com/understudy/understudy/node"
)

//go:embed static
var static embed.FS

const (
	// defaultPort is tried first when no address is given.
	defaultPort = 8747
	// maxSockets limits the TCP connections to one address, and maxStreams the open pages.
	maxSockets   = 1024
	maxStreams   = 128
	farewellTime = 200 * time.Millisecond
)

// Config says whose page a server shows.
type Config struct {
	// Node may be nil, for a server that has only sources added by AddSource.
	Node *node.Node
	// Player and Host are what the browser's lobby starts from.
	Player node.Player
	Host   node.RoomConfig
	// KeepName, unless nil, is told the name that the player gives there. The lobby asks if Player has none.
	KeepName func(string)
	// Returns lets the browser peers of a room that the node was in draw it back, while it is in none.
	Returns bool
	Log     zerolog.Logger
}

// A Server serves the client. Add routes and sources before it listens.
type Server struct {
	cfg         Config
	token       string
	mux         *http.ServeMux
	http, sites *http.Server
	sources     map[string]Opener
	pages       []link
	// replayDir is the data folder whose replays may be watched, or "".
	replayDir  string
	ctx        context.Context
	cancel     context.CancelFunc
	streams    chan struct{}             // one element for each open page
	site       atomic.Pointer[site.Site] // the latest that was asked for
	bench      *Workbench
	screenCame atomic.Bool

	mu     sync.Mutex
	origin string // for this machine's own browser
	// sitePorts has the port for packages beside each address of the page.
	sitePorts   map[string]int
	playerName  string
	guestOrigin string   // "" while closed to guests
	names       []string // the host names that may be asked for
	members     []string // origins at which members serve, or once served
	calls       ratelimit.Bucket
	apartAt     time.Time // when a page last found that it cannot reach the others
}

// A link names another of the server's pages.
type link struct {
	Title string `json:"title"`
	Path  string `json:"path"`
}

// New returns a server that does not listen yet.
func New(cfg Config) *Server {
	s := &Server{
		cfg: cfg, playerName: cfg.Player.Name, token: rand.Text(), mux: http.NewServeMux(), sources: map[string]Opener{},
		streams: make(chan struct{}, maxStreams), names: []string{"localhost"}, sitePorts: map[string]int{},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	serverOf := func(handler http.Handler) *http.Server {
		return &http.Server{
			Handler: handler, ErrorLog: log.New(cfg.Log, "", 0), MaxHeaderBytes: 32 << 10,
			ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 30 * time.Second,
		}
	}
	s.http, s.sites = serverOf(s.guard(s.mux)), serverOf(http.HandlerFunc(s.serveSite))
	s.sites.WriteTimeout = 10 * time.Minute // A roomful of phones may share weak Wi-Fi.
	// The Windows registry may name a type for these that browsers refuse.
	_ = mime.AddExtensionType(".js", "text/javascript; charset=utf-8")
	_ = mime.AddExtensionType(".css", "text/css; charset=utf-8")
	files, _ := fs.Sub(static, "static") // It is embedded.
	s.mux.Handle("GET /", http.FileServerFS(files))
	s.mux.HandleFunc("GET /ws", s.serveStream)
	s.mux.HandleFunc("GET /qr.png", s.serveQR)
	if cfg.Node != nil {
		s.mux.HandleFunc("GET /core.wasm", serveCore)
		s.mux.HandleFunc("POST /site", s.servePass)
		s.mux.HandleFunc("POST /rules", s.serveRules)
		s.mux.HandleFunc("POST /call", s.serveCall)
		s.mux.HandleFunc("POST /menu", s.serveMenu)
		s.AddSource("room", s.openRoom)
		s.AddSource("topology", s.openTopology)
		s.AddPage("Topology", "/topology", StaticPage("topology.html"))
	}
	return s
}

// StaticPage serves a file of the static folder.
func StaticPage(name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, static, "static/"+name) })
}

// Handle adds a route that anyone who reaches the server may use.
func (s *Server) Handle(pattern string, handler http.Handler) { s.mux.Handle(pattern, handler) }

// AddPage is Handle with a link in the page's header.
func (s *Server) AddPage(title, path string, handler http.Handler) {
	s.Handle("GET "+path, handler)
	s.pages = append(s.pages, link{title, path})
}

// AddSource names something that pages can follow, in place of any of that name.
func (s *Server) AddSource(name string, open Opener) { s.sources[name] = open }

// Listen serves on IP:PORT. Any address but a loopback one is open to guests.
func (s *Server) Listen(addr string) error {
	host, port, err := net.SplitHostPort(addr)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil {
		return session.Refusal("option", fmt.Sprintf("%q is not an address; write IP:PORT, such as 127.0.0.1:%d", addr, defaultPort))
	}
	listener, err := listen.TCP(addr)
	if err != nil {
		var cause *net.OpError
		if errors.As(err, &cause) {
			err = cause.Err
		}
		return fmt.Errorf("the page cannot be served on %s (%w); use another address or port", addr, err)
	}
	bound := listener.Addr().(*net.TCPAddr).AddrPort()
	if err := s.serveSitesBeside(bound, host); err != nil {
		return errors.Join(err, listener.Close())
	}
	own, public := bound.Addr().Unmap(), bound.Addr().Unmap()
	if own.IsUnspecified() {
		own, public = netip.AddrFrom4([4]byte{127, 0, 0, 1}), s.nodeIP()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names = append(s.names, host)
	if s.origin == "" {
		go s.followRooms()
		s.origin = "http://" + netip.AddrPortFrom(own, bound.Port()).String()
	}
	// A room on loopback has all its guests there too.
	if !public.IsLoopback() || s.nodeIP().IsLoopback() {
		s.guestOrigin = "http://" + netip.AddrPortFrom(public, bound.Port()).String()
	}
	go func() { _ = s.http.Serve(netutil.LimitListener(listener, maxSockets)) }() // It ends with Close.
	return nil
}

func (s *Server) nodeIP() netip.Addr {
	if s.cfg.Node != nil {
		if addr, err := netip.ParseAddrPort(s.cfg.Node.Addr()); err == nil {
			return addr.Addr()
		}
	}
	return netip.AddrFrom4([4]byte{127, 0, 0, 1})
}

func (s *Server) listenOn(ip netip.Addr) error {
	if s.Listen(netip.AddrPortFrom(ip, defaultPort).String()) == nil {
		return nil
	}
	return s.Listen(netip.AddrPortFrom(ip, 0).String())
}

// URL returns the address that controls this peer, or "" if nothing is served.
// Its token is in the fragment, which browsers put in no request.
func (s *Server) URL() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.origin == "" {
		return ""
	}
	return s.origin + "/#token=" + s.token
}

// ScreenURL returns the address of a shared screen. It has no token, since a command line is no place for one.
func (s *Server) ScreenURL() string {
	origin, _, _ := strings.Cut(s.URL(), "/#")
	return origin + "/?screen"
}

// ShowsScreen reports whether a shared screen has come to this server.
func (s *Server) ShowsScreen() bool { return s.screenCame.Load() }

// Open listens on loopback unless it listens already, and returns URL.
func (s *Server) Open() (url string, err error) {
	if s.URL() == "" {
		err = s.listenOn(netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	}
	return s.URL(), err
}

// OpenToGuests also listens on the node's own network.
func (s *Server) OpenToGuests() error {
	if _, err := s.Open(); err != nil || s.guestsAt() != "" {
		return err
	}
	return s.listenOn(s.nodeIP())
}

func (s *Server) guestsAt() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.guestOrigin
}

// Close stops serving. Guests' pages move to another member.
func (s *Server) Close() error {
	s.cancel()
	err := errors.Join(s.http.Close(), s.sites.Close())
	// Each open page holds a slot until it has had its last message.
	overdue := time.After(farewellTime)
	for range maxStreams {
		select {
		case s.streams <- struct{}{}:
		case <-overdue:
			return err
		}
	}
	return err
}

// room returns the node's room, or nil while it is in none.
func (s *Server) room() *node.Room {
	if s.cfg.Node == nil {
		return nil
	}
	if rooms := s.cfg.Node.Rooms(); len(rooms) > 0 {
		return rooms[0]
	}
	return nil
}
