// Package heap looks after the memory that the plugin shares with Traefik.
package heap

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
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

// Trim hands unused memory back, which Go would keep for as long as Traefik is quiet. It warns if GOMEMLIMIT leaves
// the heap no room to grow between collections: Go then collects all the time, and Traefik serves far fewer requests.
func Trim(log *logs.Logger) {
	debug.FreeOSMemory()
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
		log.Log(logs.Warn, fmt.Sprintf("GOMEMLIMIT is %d MiB, and with the plugin Traefik needs about %d MiB to serve at full speed; raise Traefik's memory limit, from which the Helm chart sets GOMEMLIMIT", limit, needed))
	}
}
