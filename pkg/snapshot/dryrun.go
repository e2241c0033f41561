package snapshot

import (
	"fmt"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
)

// summarize says how much a dry run would change.
func summarize(rows []engine.Row, states map[decide.State]int) string {
	ports := 0
	for _, row := range rows {
		if strings.Contains(row.Outcome.Reason, decide.DryRunPrefix+decide.OnlyPorts) {
			ports++
		}
	}
	text := fmt.Sprint(states[decide.Pending], " of ", len(rows)-states[decide.Skipped], " would change")
	if ports > 0 {
		text += fmt.Sprint(", ", ports, " only in their ports")
	}
	if waiting := states[decide.Waiting]; waiting > 0 {
		text += fmt.Sprint("; ", waiting, " would wait")
	}
	return text
}
