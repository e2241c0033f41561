package main

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"
)

// stalled weighs Traefik before and while 40 clients ask for /status.json and never read it.
func stalled(s *stage, results *report) {
	s.grow(1000)
	var addresses []string
	for i := range 100 {
		addresses = append(addresses, fmt.Sprint("198.51.100.", i+1))
	}
	settings := s.settings(plugin)
	settings.Options, settings.Listen = []string{"addresses=" + strings.Join(addresses, ",")}, true
	traefik := s.startIn(s.pod, settings)
	s.awaitAll(addresses[0])
	s.awaitSettled(traefik)
	resting := s.weigh(traefik, "before the readers")

	// Weighing has paged in the profiler, which is not the readers' doing.
	resting.resident = float64(s.status(traefik).VmRSS) / mib
	s.forgetPeak(traefik)
	var readers []net.Conn
	for range 40 {
		readers = append(readers, s.stall(traefik.Listen))
	}
	s.awaitIdle(traefik)
	held := s.weigh(traefik, "with the readers")
	_, err := traefik.Page("/metrics")
	s.Must(err)

	results.table("1,000 Ingresses with 100 addresses", []string{"Readers that never read", "Live", "Resident"}, [][]string{
		{"none", shownMiB(resting.live), shownMiB(resting.resident)},
		{"40, resident at its peak", shownMiB(held.live), shownMiB(held.peak)},
	})
	results.atMost("Live memory added by 40 readers that never read", held.live-resting.live, 30, "MiB")
	results.atMost("Peak resident memory added by them", held.peak-resting.resident, 30, "MiB")
	results.note("Those of them that were turned away", float64(s.turnedAway(readers)), "")
}

// stall sends a request and leaves the reply unread. It asks for a small window and Ethernet's
// segment size, or loopback's buffers would take the whole reply off the server's hands.
func (s *stage) stall(address string) net.Conn {
	dialer := net.Dialer{Control: func(_, _ string, raw syscall.RawConn) error {
		var refused error
		err := raw.Control(func(fd uintptr) {
			refused = errors.Join(
				syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 4096),
				syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1460),
			)
		})
		return errors.Join(err, refused)
	}}
	conn, err := dialer.DialContext(s.Context(), "tcp", address)
	s.Must(err)
	s.owner.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "GET /status.json HTTP/1.1\r\nHost: %s\r\n\r\n", address)
	s.Must(err)
	return conn
}

// turnedAway reads the head of each reply at last, and counts those that are 503.
func (s *stage) turnedAway(readers []net.Conn) int {
	codes := map[int]int{}
	for _, conn := range readers {
		s.Must(conn.SetReadDeadline(time.Now().Add(10 * time.Second)))
		reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
		s.Must(err)
		codes[reply.StatusCode]++
		_ = conn.Close() // First, or closing the body would read it.
		_ = reply.Body.Close()
	}
	if served := codes[http.StatusOK]; served == 0 || served+codes[http.StatusServiceUnavailable] != len(readers) {
		s.Must(fmt.Errorf("want some replies of 200 and the rest 503, got these counts: %v", codes))
	}
	return codes[http.StatusServiceUnavailable]
}
