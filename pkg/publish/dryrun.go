package publish

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

// logSummaries logs the summary of a dry run whenever another has held for a while.
func (p *Publisher) logSummaries() {
	seen, told := "", ""
	p.group.Repeat(func() bool {
		routine.Sleep(p.group.Context, 2*time.Second)
		s := p.Snapshot(false)
		if s.Summary == seen && seen != told && !s.Partial {
			told = seen
			p.config.Log.Log(logs.Info, "Dry run: "+told)
		}
		seen = s.Summary
		if seen == told {
			routine.Sleep(p.group.Context, 8*time.Second)
		}
		return true
	})
}
