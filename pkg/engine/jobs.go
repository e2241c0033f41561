package engine

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

// mostReplacing bounds the bulk work that replaces addresses, unless the limit is fixed. A new
// address for all Ingresses would otherwise keep the API server too busy to serve a new Ingress at once.
const mostReplacing = 4

// Job is one attempt to change one status.
type Job struct {
	// Ingress is the version to write to.
	Ingress *kube.Ingress
	// Addresses are to be written. With none it is a withdrawal, which starts
	// from a fresh read: see MayWithdraw.
	Addresses []kube.Address
	// Due is since when it has been needed.
	Due time.Duration

	// The worker sets these: the Ingress as the write has stored it, or the failure of its last request.
	Reply   json.RawMessage
	Failure *kube.Failure

	entry *entry
	began time.Duration
	// status is that of Addresses.
	status string
	move   bool
}

// Jobs returns the most that Take may find. All writes wait until each Ingress of the first lists has had a decision, since
// any may make a move of another. Traefik builds its first routes meanwhile, and each write would start another build.
func (e *Engine) Jobs() int {
	if !e.opened || (e.writes.Urgent == 0 && e.replacing >= mostReplacing && e.config.Workers == 0) {
		return 0
	} else if free := e.Limit.Writes - e.inFlight; free < e.writes.Length {
		return free
	}
	return e.writes.Length
}

// Take returns a job for the first queued Ingress that still needs one, or nil if none may start.
func (e *Engine) Take(now time.Duration) *Job {
	var job *Job
	e.now = now
	e.catchUp()
	for job == nil && e.Jobs() > 0 {
		found := e.entries[e.writes.Next()]
		if found == nil || found.job != nil {
			continue
		}
		// Any decision that is still to come may hold the host of a move.
		for found.mover != nil && e.marked.Length > 0 {
			e.review(true)
		}
		// A turn, a pause and a host can each hold it back again without marking it.
		if e.marked.Remove(found.key) || e.peers.Standing.Rank > 0 || now < e.install.PausedUntil || found.mover != nil || e.moves.widened {
			e.decideNow(found.key)
		}
		if found.outcome.Write {
			job = e.start(found)
		}
	}
	return job
}

func (e *Engine) start(found *entry) *Job {
	out, ingress := found.outcome, found.ingress
	job := &Job{Ingress: ingress, Due: out.Due, began: e.now, entry: found, status: out.Want, move: out.Move == decide.Moving}
	if found.group != nil {
		job.Addresses = found.group.Plan.Addresses
		if out.Clear && kube.HostList(job.status) != kube.HostList(ingress.Status) {
			job.Addresses = address.From(kube.Hosts(ingress.Status), "")
			job.status = kube.Fingerprint(job.Addresses)
		} else if job.status != found.group.Plan.Status {
			job.Addresses = ingress.Flag(job.Addresses)
		}
	}
	found.job = job
	e.inFlight++
	if ingress.Status != "" {
		e.replacing++
	}
	return job
}

// MayWithdraw reports whether a fresh read of a job's Ingress still calls for
// emptying its status. The write carries that read's version, so any later edit
// makes it fail.
func (e *Engine) MayWithdraw(job *Job, fresh *kube.Ingress) bool {
	verdict := e.Verdict(fresh, e.rules.Selects(fresh))
	return fresh.UID == job.Ingress.UID && fresh.Status == job.Ingress.Status && !fresh.Ignored && fresh.Routing.Mistake == "" && !verdict.Served && !verdict.Unknown
}

// Finish takes in the result of a job.
func (e *Engine) Finish(job *Job, now time.Duration) {
	e.now = now
	found := job.entry
	e.Limit.Answered(job.began, job.Failure != nil && job.Failure.Code == http.StatusTooManyRequests, now)
	if e.entries[found.key] == found {
		e.peers.Answered(now-job.began, now)
		if job.Failure == nil && job.status != "" {
			e.takeReply(job)
		}
		if job.Failure != nil || found.retry != nil || job.Ingress.Status != "" {
			e.conclude(job)
			e.mark(found)
		} else if found.outcome.Write {
			e.mark(found) // its sync could not queue it
		}
	}
	e.Abandon(job)
}

// takeReply adopts the Ingress as a write has stored it, unless the watch has been quicker. Either way it is decoded once.
func (e *Engine) takeReply(job *Job) {
	found, version := job.entry, kube.VersionOf(job.Reply)
	stored := found.ingress
	if stored.Version == job.Ingress.Version && !found.unwatched {
		if reply, err := kube.DecodeIngress(job.Reply); err == nil && reply.Status == job.status {
			e.echoes[version] = true
			e.change(found, reply, false)
			e.mark(found)
			return
		}
	} else if stored.Version != version || stored.Status == job.status {
		return
	}
	job.Failure = kube.NewFailure("update", kube.Source{Resource: kube.Ingresses, Namespace: stored.Namespace}, http.StatusUnprocessableEntity, "an admission policy changed the status that was sent")
}

// conclude follows up a write that has failed, or has replaced a status.
func (e *Engine) conclude(job *Job) {
	found := job.entry
	if job.Failure != nil {
		e.fail(job)
		return
	}
	e.endRetry(found, true)
	if job.status == "" {
		decide.Withdrawn(found.memory)
		if job.Reply != nil {
			e.journal.Add(logs.Info, "withdrew "+kube.HostList(job.Ingress.Status)+", since Traefik has not served it for five minutes", found.key, e.now)
		}
	} else if job.move {
		// Each has a line of its own, so that each can be put back.
		e.config.Log.Log(logs.Info, "Ingress "+found.key+": moved from "+kube.HostList(job.Ingress.Status)+", which "+job.Ingress.Writer+" wrote, to "+kube.HostList(job.status))
	}
}

// Abandon frees the Ingress of a job, unless that has been done. A panic may have kept it from finishing.
func (e *Engine) Abandon(job *Job) {
	if job.entry.job == job {
		job.entry.job = nil
		e.inFlight--
		if job.Ingress.Status != "" {
			e.replacing--
		}
	}
}

func (e *Engine) fail(job *Job) {
	found, failure := job.entry, job.Failure
	if failure.Outdated() {
		e.peers.ProgressAt = e.now // which the watch has yet to show
	}
	e.catchUp()
	e.decideNow(found.key)
	if found.outcome.Due == 0 {
		return // no write is needed any more
	}
	retry := e.retries.Fail(found.key, job.Ingress.Namespace, failure, e.Known.IngressesDown(job.Ingress.Namespace), e.now)
	found.retry = retry
	if failure.Outdated() && found.ingress.Version != job.Ingress.Version {
		e.retries.Edited(found.key)
	}
	if failure.Unavailable() {
		e.install.PausedUntil = queue.Later(e.install.PausedUntil, e.now+failure.RetryAfter)
	}
	found.urgent = found.urgent && retry.Cause == ""
	if retry.Cause == "" || retry.Own {
		e.config.Problems.Clear("write " + found.key)
	} else {
		e.config.Problems.Raise("write "+found.key, retry.Cause, logs.Error, retry.Reason)
	}
}

// endRetry forgets the failures of an Ingress, whose status has got through or not.
func (e *Engine) endRetry(found *entry, through bool) {
	if found.retry != nil {
		found.retry = nil
		e.retries.End(found.key, through, e.now)
		e.config.Problems.Clear("write " + found.key)
	}
}
