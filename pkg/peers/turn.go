package peers

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

const (
	// turn is how long a replica waits for each one ahead of it that shows no
	// progress. It waits for lastRank of them at most.
	turn     = 1500 * time.Millisecond
	lastRank = 3
	// slowTurn takes turn's place while the API server is slow, which would
	// otherwise make a busy writer look dead.
	slowTurn = 5 * time.Second
)

// TurnAt returns when this replica may make a write that has been needed since
// due, in a cluster of so many Ingresses.
func (p *Peers) TurnAt(due time.Duration, ingresses int, now time.Duration) time.Duration {
	rank := p.Standing.Rank
	if rank == 0 {
		return p.Standing.NotBefore
	}
	if rank > lastRank {
		rank = lastRank
	}
	since, step := due, turn
	// Progress extends the wait, but not for ever: the writer may never come to this Ingress.
	if now-due < time.Minute+time.Duration(ingresses)*100*time.Millisecond {
		since = queue.Later(due, p.ProgressAt)
	}
	if now < p.slowUntil {
		step = slowTurn
	}
	return queue.Later(p.Standing.NotBefore, since+time.Duration(rank)*step)
}

// Answered records how long a write of this replica took.
func (p *Peers) Answered(took, now time.Duration) {
	if took > turn/2 {
		p.slowUntil = now + 6*slowTurn
	}
}
