package publish

import (
	"runtime/debug"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

// returnMemory hands back, once, what loading the source and the first writes
// have left behind. Go would keep it for as long as Traefik is quiet.
func (p *Publisher) returnMemory() bool {
	before := p.Snapshot(false).Counts.States[Published]
	routine.Sleep(p.group.Context, 5*time.Second)
	if p.Snapshot(false).Counts.States[Published] != before {
		return true
	}
	debug.FreeOSMemory()
	return false
}
