package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// idleWindow is the least time for which idle cost is counted.
const idleWindow = 2 * time.Minute

// idle restarts the plugin where everything is right, and watches it for longer than a watch lasts.
func idle(s *stage, results *report) {
	s.grow(1000)
	s.publishAll()
	s.rest(time.Second) // The audit log lags.

	s.ForgetRequests()
	settings := tracingCollections(s.settings(plugin))
	with, without := s.start(settings), s.startAlone(settings)
	s.awaitSettled(with, without)
	results.atMost("Writes after a restart with everything right", float64(len(s.statusWrites())), 0, "")

	s.ForgetRequests()
	added := s.idleCost(results, plugin, with, without)
	results.atMost("Idle CPU added at 1,000", added, 1, "millicores")
	others := s.PluginRequests().Where(func(r harness.Request) bool { return r.Verb != "watch" })
	results.atMost("Requests while idle, other than watch renewals", float64(len(others)), 0, "")
}

// tracingCollections makes Traefik log a line for each collection, as idleCost needs.
func tracingCollections(settings harness.Traefik) harness.Traefik {
	settings.Env = append(settings.Env, "GODEBUG=gctrace=1")
	return settings
}

func collections(traefik *harness.Replica) int { return strings.Count(traefik.Log(), "\ngc ") }

// idleCost leaves two Traefiks alone at the same time, and returns the millicores that the first uses
// more. Go collects an idle heap every two to three minutes, which can be most of the cost, so the
// window stays open until each has had a collection.
func (s *stage) idleCost(results *report, p publisher, with, without *harness.Replica) float64 {
	s.progress("idling")
	both := []*harness.Replica{with, without}
	before, began := each(both, collections), time.Now()
	used := s.cpuDuring(func() {
		s.rest(idleWindow)
		s.Within(idleWindow, func() error {
			if collections(with) == before[0] || collections(without) == before[1] {
				return errors.New("an idle Traefik has logged no collection")
			}
			return nil
		})
	}, both...)
	window := time.Since(began)
	s.mustBeSound(with)
	var rows [][]string
	for i, name := range []publisher{p, alone} {
		rows = append(rows, []string{string(name), shown(used[i]), amount(1000*ratio(used[i], window), ""), counted(collections(both[i]) - before[i])})
	}
	title := fmt.Sprintf("Idle for %s with %s Ingresses", window.Round(time.Second), counted(len(s.ingresses)))
	results.table(title, []string{"Publisher", "CPU", "Millicores", "Collections"}, rows)
	return 1000 * ratio(used[0]-used[1], window)
}
