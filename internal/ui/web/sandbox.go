package web

import (
	"fmt"
	"net/http"
	"strings"
)

// A game's own client came from another player. It runs in this one fixed frame,
// which has no origin and can load nothing but what the page hands it.
const (
	sandboxPath   = "/sandbox"
	sandboxPolicy = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:; style-src 'unsafe-inline' blob:; " +
		"img-src blob: data:; media-src blob: data:; font-src blob: data:; connect-src blob: data:; worker-src blob:; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)

// framePolicy keeps the frame from navigating anywhere else.
func framePolicy(host string) string {
	if strings.ContainsAny(host, "[;,") { // A policy cannot name an IPv6 address.
		return "; frame-src 'self'"
	}
	return "; frame-src http://" + host + sandboxPath
}

func serveSandbox(w http.ResponseWriter, _ *http.Request) {
	api, _ := static.ReadFile("static/client/understudy.js") // Both are embedded.
	bootstrap, _ := static.ReadFile("static/client/bootstrap.js")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", sandboxPolicy)
	// No policy covers WebRTC or preconnect.
	w.Header().Set("Connection-Allowlist", "();webrtc=block")
	w.Header().Set("X-DNS-Prefetch-Control", "off")
	_, _ = fmt.Fprintf(w, `<!doctype html><script type="text/plain" id="api">%s</script><script type="module">%s</script>`, api, bootstrap)
}
