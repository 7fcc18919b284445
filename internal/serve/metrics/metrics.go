// Package metrics serves a node's Prometheus metrics and its health.
package metrics

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/net/netutil"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/net/listen"
	"github.com/understudy/understudy/internal/record/archive"
	"github.com/understudy/understudy/node"
)

const maxConnections = 32

// A Server holds its address from Listen, and answers from Serve.
type Server struct {
	listener net.Listener
	http     http.Server
	lateness prometheus.Histogram
}

// Listen takes a TCP address.
func Listen(addr string) (*Server, error) {
	listener, err := listen.TCP(addr)
	if err != nil {
		return nil, fmt.Errorf("metrics cannot be served (%w); use --metrics with another address or port", err)
	}
	return &Server{listener: listener, lateness: prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "understudy_tick_lateness_seconds", Help: "How long after its time each frame made here was sent.",
		Buckets: []float64{.001, .002, .005, .01, .02, .04, .1, 1},
	})}, nil
}

// Addr returns the IP:PORT in use.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// OnTick is for node.Hooks.
func (s *Server) OnTick(late time.Duration) { s.lateness.Observe(late.Seconds()) }

// Serve answers /metrics and /healthz in the background.
func (s *Server) Serve(n *node.Node, kept *archive.Archive) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(s.lateness, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	gauge := func(name, help string, read func() int) {
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "understudy_" + name, Help: help}, func() float64 { return float64(read()) }))
	}
	overRooms := func(count func(seat.Summary) int) func() int {
		return func() (total int) {
			for _, r := range n.Rooms() {
				total += count(r.Summary())
			}
			return total
		}
	}
	gauge("rooms", "Rooms that this peer is in.", overRooms(func(s seat.Summary) int { return one(s.Voters > 0) }))
	gauge("rooms_coordinated", "Rooms that this peer coordinates.", overRooms(func(s seat.Summary) int { return one(s.Leading) }))
	gauge("rooms_stalled", "Rooms that have confirmed nothing for a second.", overRooms(func(s seat.Summary) int { return one(s.CutOff) }))
	gauge("matches", "Matches under way.", overRooms(func(s seat.Summary) int { return one(s.Playing) }))
	gauge("members", "Members present, over all rooms.", overRooms(func(s seat.Summary) int { return s.Members }))
	gauge("seats_taken", "Seats taken, over all rooms.", overRooms(func(s seat.Summary) int { return s.Seated }))
	gauge("storage_up", "1 unless the database or the data folder is failing.", func() int { return one(kept.Trouble() == nil) })
	gauge("results_waiting", "Results that the database has yet to take.", kept.Waiting)

	// Failing storage stops no game, so it is no reason for a supervisor to restart the peer.
	health := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		if err := kept.Trouble(); err != nil {
			fmt.Fprintln(w, "degraded:", plain.Text(err.Error()))
		} else {
			fmt.Fprintln(w, "ok")
		}
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4, DisableCompression: true}))
	mux.HandleFunc("GET /healthz", health)
	mux.HandleFunc("GET /health", health)
	s.http.Handler, s.http.ReadTimeout, s.http.WriteTimeout = mux, 10*time.Second, 10*time.Second
	go func() { _ = s.http.Serve(netutil.LimitListener(s.listener, maxConnections)) }() // It ends with Close.
}

// Close frees the address.
func (s *Server) Close() {
	_ = s.http.Close()
	_ = s.listener.Close()
}

func one(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
