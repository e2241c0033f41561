package publish

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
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
	routine.Sleep(p.group.Context, 5*time.Second)
	p.lock.Mutex.Lock()
	busy := p.engine.Busy() || p.counts.Writes[snapshot.Written] != p.written
	p.written = p.counts.Writes[snapshot.Written]
	p.lock.Mutex.Unlock()
	if busy {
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
	// Traefik's second interpreter refuses debug.SetMemoryLimit, even to read.
	setting := []metrics.Sample{{Name: "/gc/gomemlimit:bytes"}}
	metrics.Read(setting)
	if limit := int64(setting[0].Value.Uint64() >> 20); limit < needed {
		p.config.Log.Log(logs.Warn, fmt.Sprintf("GOMEMLIMIT is %d MiB, and with the plugin Traefik needs about %d MiB to serve at full speed; raise Traefik's memory limit, from which the Helm chart sets GOMEMLIMIT", limit, needed))
	}
}
