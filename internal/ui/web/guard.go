package web

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// policy allows only the server's own files. Sockets may go anywhere, because
// a member to fall back on may start serving after the page has loaded.
const policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self' ws:; " +
	"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types worker"

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy+s.framePolicy(r))
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		switch {
		case !s.knowsHost(r.Host):
			http.Error(w, "This page is not served under that name; open it by its IP address.", http.StatusForbidden)
		case !s.knowsOrigin(r):
			http.Error(w, "Only the pages of this room's members may connect.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// framePolicy lets a page hold a package's site, and keeps that from navigating anywhere else.
func (s *Server) framePolicy(r *http.Request) string {
	frames, ancestors := originAt(r, strconv.Itoa(s.sitePortFor(r))), "'none'"
	if s.bench != nil {
		ancestors = "'self'"
	}
	if r.URL.Path == "/seats" {
		frames = "'self'"
	}
	return "; frame-src " + frames + "; frame-ancestors " + ancestors
}

// originAt names another port of a request's host in a policy. That cannot name an IPv6 address.
func originAt(r *http.Request, port string) string {
	host, _, _ := strings.Cut(r.Host, ":")
	if strings.ContainsAny(host, "[;,*'") {
		return "'none'"
	}
	return "http://" + host + ":" + port
}

// knowsHost refuses names, since a stranger's DNS can point one at this machine.
func (s *Server) knowsHost(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return host != "" && slices.ContainsFunc(s.names, func(name string) bool { return strings.EqualFold(name, host) })
}

func (s *Server) knowsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" || strings.EqualFold(origin, "http://"+r.Host) {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.members, origin)
}

func remoteIP(r *http.Request) netip.Addr {
	addr, _ := netip.ParseAddrPort(r.RemoteAddr) // The server wrote it.
	return addr.Addr().Unmap()
}
