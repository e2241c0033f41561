package journal

import (
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

// progressLull is how long the counts of a move must stand still to be logged.
const progressLull = 10 * time.Second

// Progress is how far the move from another controller is.
type Progress struct {
	// Summary is empty if no Ingress is a part of one.
	Summary string `json:"summary"`
	// Ingresses counts them by stage, and HeldBy the held ones by cause.
	Ingresses map[decide.Move]int `json:"ingresses"`
	HeldBy    map[string]int      `json:"heldBy"`
}

// NewProgress returns one with nothing counted.
func NewProgress() *Progress {
	return &Progress{Ingresses: map[decide.Move]int{decide.Moved: 0, decide.Moving: 0, decide.Held: 0, decide.Later: 0, decide.Unserved: 0}, HeldBy: map[string]int{}}
}

// Count adds an outcome, or with -1 takes it away.
func Count(p *Progress, out *decide.Outcome, sign int) {
	if out.Move != "" {
		p.Ingresses[out.Move] += sign
	}
	if out.HeldBy != "" {
		if p.HeldBy[out.HeldBy] += sign; p.HeldBy[out.HeldBy] == 0 {
			delete(p.HeldBy, out.HeldBy)
		}
	}
}

// Summarize puts the counts into words.
func Summarize(p *Progress) string {
	n := p.Ingresses
	left := n[decide.Moving] + n[decide.Held] + n[decide.Later]
	if left+n[decide.Moved] == 0 {
		return ""
	}
	var causes []string
	for code, count := range p.HeldBy {
		causes = append(causes, fmt.Sprint(code, " ", count))
	}
	sort.Strings(causes)
	text := strings.Replace(fmt.Sprintf("%d moved, %d free to move, %d held (%s), %d outside moveSelector. ", n[decide.Moved], n[decide.Moving], n[decide.Held], strings.Join(causes, ", "), n[decide.Later]), " ()", "", 1)
	if left > 0 {
		return text + "The old controller must stay"
	}
	if text += "The old controller can go once its DNS records have expired"; n[decide.Unserved] > 0 {
		text += fmt.Sprint(", unless it serves one of the ", n[decide.Unserved], " Ingresses that have another controller's address and are not the plugin's to publish")
	}
	return text
}

// CountMove notes a change of an outcome.
func (j *Journal) CountMove(before, out *decide.Outcome, now time.Duration) {
	if before.Move != out.Move || before.HeldBy != out.HeldBy {
		Count(j.progress, before, -1)
		Count(j.progress, out, 1)
		j.moving = j.moving || (out.Move != "" && out.Move != decide.Moved && out.Move != decide.Unserved)
		if j.moving {
			j.progressAt = now + progressLull
			j.Next = queue.Sooner(j.Next, j.progressAt)
		}
	}
}

func (j *Journal) flushProgress(now time.Duration) {
	if now < j.progressAt {
		j.Next = queue.Sooner(j.Next, j.progressAt)
	} else if j.progressAt != 0 {
		j.progressAt = 0
		if text := Summarize(j.progress); text != j.progress.Summary && text != "" {
			j.progress.Summary = text
			j.log.Log(logs.Info, "The move: "+text)
		}
	}
}
