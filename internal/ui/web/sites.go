package web

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/net/netutil"

	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/net/listen"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/ui/web/site"
	"github.com/understudy/understudy/node"
)

// A package's client is served on a second port, to pages that have asked on the first.

// sitePortShift keeps clear of a next peer's page, which is often one port up.
const sitePortShift = 10000

// serveSitesBeside takes the same port on every run, unless that is in use.
func (s *Server) serveSitesBeside(page netip.AddrPort, host string) error {
	if s.cfg.Node == nil {
		return nil
	}
	port := int(page.Port()) + sitePortShift
	if port > 0xffff {
		port -= 2 * sitePortShift
	}
	listener, err := listen.TCP(net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		if listener, err = listen.TCP(net.JoinHostPort(host, "0")); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	port = listener.Addr().(*net.TCPAddr).Port
	s.sitePorts[netip.AddrPortFrom(page.Addr().Unmap(), page.Port()).String()], s.sitePorts[""] = port, cmp.Or(s.sitePorts[""], port)
	go func() { _ = s.sites.Serve(netutil.LimitListener(listener, maxSockets)) }() // It ends with Close.
	return nil
}

// SitePort returns the port on which packages' clients are served beside URL, or 0.
func (s *Server) SitePort() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sitePorts[""]
}

func (s *Server) sitePortFor(r *http.Request) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.sitePorts[fmt.Sprint(r.Context().Value(http.LocalAddrContextKey))], s.sitePorts[""])
}

// HasClient reports whether the room's game brings a web client of its own.
func (s *Server) HasClient() bool {
	r := s.room()
	return r != nil && s.siteOf(r) != nil
}

// siteOf returns the client that a room's pages should run, or nil.
func (s *Server) siteOf(r *node.Room) *site.Site {
	digest := s.bench.draftFor(r.Summary().Digest)
	if latest := s.site.Load(); latest != nil && latest.Digest == digest {
		return latest
	}
	made := site.New(digest, session.Package(s.cfg.Node.Catalog(), digest))
	s.site.Store(made)
	return made
}

// A siteRequest is a page's, for the client of the game with that Digest.
type siteRequest struct {
	Hello
	Digest string `json:"digest"`
	// Has is the version whose files the page knows already.
	Has string `json:"has"`
	// Threw and Stack are of that version's exception.
	Threw string `json:"threw"`
	Stack string `json:"stack"`
}

type siteJSON struct {
	Port     int      `json:"port"`
	Version  string   `json:"version"`
	Files    []string `json:"files"`
	Analogue []string `json:"analogue"`
	Summary  string   `json:"summary"`
	Help     string   `json:"help"`
	Picture  string   `json:"picture"`
	// Dev asks the page to keep asking, for new versions and for the Problem to show.
	Dev     bool   `json:"dev"`
	Problem string `json:"problem"`
}

// admitted reads a siteRequest. It returns nil, having refused, unless the page may see the room and that is its game.
func (s *Server) admitted(w http.ResponseWriter, r *http.Request, asked *siteRequest) *node.Room {
	room := s.room()
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(asked) != nil || room == nil {
		http.Error(w, "this peer is in no room", http.StatusGone)
		return nil
	}
	s.identify(&asked.Hello, r)
	asked.Visits = true
	visit, err := room.Session(node.SessionOptions{Page: &asked.Hello})
	if err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return nil
	}
	visit.Close()
	if asked.Digest != room.Summary().Digest {
		http.Error(w, "the room has changed its game", http.StatusNotFound)
		return nil
	}
	return room
}

// serveRules gives a page's core its part of the room's package.
func (s *Server) serveRules(w http.ResponseWriter, r *http.Request) {
	var asked siteRequest
	if s.admitted(w, r, &asked) != nil {
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(bundle.RulesOnly(session.Package(s.cfg.Node.Catalog(), asked.Digest)))
	}
}

// servePass describes the room's client, and lets the page load it.
func (s *Server) servePass(w http.ResponseWriter, r *http.Request) {
	var asked siteRequest
	room := s.admitted(w, r, &asked)
	if room == nil {
		return
	}
	client := s.siteOf(room)
	if client == nil {
		http.Error(w, "this peer is still fetching the package", http.StatusNotFound)
		return
	}
	if asked.Threw != "" && asked.Has == client.Digest {
		s.bench.clientFailed(client.Digest, func() string { return client.ExplainThrow(asked.Threw, asked.Stack) })
	}
	answer := siteJSON{Port: s.sitePortFor(r), Version: client.Digest, Analogue: []string{}, Summary: client.Summary, Help: client.Help}
	answer.Dev, answer.Problem = s.bench.report(client.Digest)
	if asked.Has != client.Digest {
		answer.Files = session.Each(client.Files, site.Address)
	}
	if picture := client.Find(client.Picture); client.Picture != "" && picture != nil {
		answer.Picture = site.Address(picture)
	}
	for _, op := range s.cfg.Node.Catalog().Modules.Find(client.Digest).Inputs {
		if op.Analogue {
			answer.Analogue = append(answer.Analogue, op.Name)
		}
	}
	http.SetCookie(w, s.pass(room, client))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer) // The page asks again.
}

// pass opens one package's files until the guests' link changes. Cookies go to every port, so it must open nothing else.
func (s *Server) pass(room *node.Room, client *site.Site) *http.Cookie {
	mac := hmac.New(sha256.New, []byte(s.token))
	mac.Write([]byte(client.Digest + room.GuestDoors().Key))
	name := "understudy-" + strconv.Itoa(s.SitePort())
	return &http.Cookie{Name: name, Value: hex.EncodeToString(mac.Sum(nil)[:16]), Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode}
}

func (s *Server) serveSite(w http.ResponseWriter, r *http.Request) {
	if !s.knowsHost(r.Host) {
		http.Error(w, "This site is not served under that name.", http.StatusForbidden)
		return
	}
	if !site.Confine(w, r, originAt(r, "*")) {
		return
	}
	if strings.HasPrefix(r.URL.Path, site.Ours) {
		files, _ := fs.Sub(static, "static/site") // It is embedded.
		site.ServeOurs(w, r, files)
		return
	}
	var client *site.Site
	room := s.room()
	if room != nil {
		client = s.siteOf(room)
	}
	if client == nil || !holds(r, s.pass(room, client)) {
		http.Error(w, "This port serves a game to the pages of its room.", http.StatusForbidden)
	} else if f := client.Find(r.URL.Path); f != nil {
		client.Serve(w, r, f)
	} else {
		s.bench.clientFailed(client.Digest, func() string { return client.ExplainMissing(r.URL.Path, r.Referer()) })
		http.NotFound(w, r)
	}
}

func holds(r *http.Request, pass *http.Cookie) bool {
	given, _ := r.Cookie(pass.Name)
	return session.SameSecret(cmp.Or(given, &http.Cookie{}).Value, pass.Value)
}
