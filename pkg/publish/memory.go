package publish

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

// Both come from the parts limit and leastlimit of the benchmark.
const (
	// trafficMiB is room for the requests that a quiet Traefik does not have yet.
	trafficMiB = 10
	// leastLimitMi is the lowest memory limit that Helm lets through: the bundler writes it into the values.
	leastLimitMi = 112
)

// leastMiB is the GOMEMLIMIT that the chart sets for that limit.
const leastMiB = leastLimitMi * 9 / 10

// returnMemory hands back, once, what loading the source and the first writes
// have left behind. Go would keep it for as long as Traefik is quiet.
func (p *Publisher) returnMemory() bool {
	before := p.Snapshot(false).Counts.States[decide.Published]
	routine.Sleep(p.group.Context, 5*time.Second)
	if p.Snapshot(false).Counts.States[decide.Published] != before || p.catchingUp() {
		return true
	}
	debug.FreeOSMemory()
	p.checkMemoryLimit()
	return false
}

// checkMemoryLimit warns if GOMEMLIMIT leaves the heap no room to grow between
// collections. Go then collects all the time, and Traefik serves far fewer requests.
func (p *Publisher) checkMemoryLimit() {
	stats := &runtime.MemStats{}
	runtime.ReadMemStats(stats)
	needed := int64(stats.Sys-stats.HeapSys+2*stats.HeapAlloc)>>20 + trafficMiB
	if needed < leastMiB {
		needed = leastMiB
	}
	if limit := debug.SetMemoryLimit(-1) >> 20; limit < needed {
		p.log.Log(logs.Warn, fmt.Sprintf("GOMEMLIMIT is %d MiB, and with the plugin Traefik needs about %d MiB to serve at full speed; raise Traefik's memory limit, from which the Helm chart sets GOMEMLIMIT", limit, needed))
	}
}
