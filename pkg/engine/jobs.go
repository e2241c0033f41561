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
	Due   time.Duration
	Began time.Duration

	// The worker sets these: the Ingress as the write has stored it, or the failure of its last request.
	Reply   json.RawMessage
	Failure *kube.Failure

	entry *entry
	// status is that of Addresses, and withdrawn the one to be emptied.
	status    string
	withdrawn string
	move      bool
}

// HasJob reports whether Take may find one. All writes wait until each Ingress of the first lists has had a decision, since
// any may make a move of another. Traefik builds its first routes meanwhile, and each write would start another build.
func (e *Engine) HasJob() bool {
	return e.opened && e.inFlight < e.Limit.Writes && e.writes.Waiting(e.replacing < mostReplacing || e.config.Workers > 0)
}

// Take returns a job for the first queued Ingress that still needs one, or nil if none may start.
func (e *Engine) Take(now time.Duration) *Job {
	e.catchUp(now)
	for e.HasJob() {
		key := e.writes.Next()
		// Any decision that is still to come may hold the host of a move.
		for e.entries[key] != nil && e.entries[key].mover != nil && e.marked.Waiting(true) {
			e.review(e.marked.Next(), now)
		}
		found := e.entries[key]
		if found == nil || found.job != nil {
			continue
		}
		// A turn, a pause and a host can each hold it back again without marking it.
		if e.marked.Remove(key) || e.peers.Standing.Rank > 0 || now < e.install.PausedUntil || found.mover != nil || e.moves.widened {
			if e.sync(found, now) {
				return e.start(found, now)
			}
		} else if found.outcome.Write {
			return e.start(found, now)
		}
	}
	return nil
}

func (e *Engine) start(found *entry, now time.Duration) *Job {
	job := &Job{Ingress: found.ingress, Due: found.outcome.Due, Began: now, entry: found, status: found.outcome.Want, move: found.outcome.Move == decide.Moving}
	if found.group == nil {
		job.withdrawn = found.ingress.Status
	} else if job.Addresses = found.group.Plan.Addresses; found.outcome.Clear && kube.HostList(job.status) != kube.HostList(found.ingress.Status) {
		job.Addresses = address.From(kube.Hosts(found.ingress.Status), "")
		job.status = kube.Fingerprint(job.Addresses)
	} else if job.status != found.group.Plan.Status {
		job.Addresses = found.ingress.Flag(job.Addresses)
	}
	found.job = job
	e.count(job, 1)
	return job
}

func (e *Engine) count(job *Job, jobs int) {
	e.inFlight += jobs
	if job.Ingress.Status != "" {
		e.replacing += jobs
	}
}

// MayWithdraw reports whether a fresh read of a job's Ingress still calls for
// emptying its status. The write carries that read's version, so any later edit
// makes it fail.
func (e *Engine) MayWithdraw(job *Job, fresh *kube.Ingress) bool {
	verdict := e.Verdict(fresh, e.rules.Selects(fresh))
	return fresh.UID == job.Ingress.UID && fresh.Status == job.withdrawn && !fresh.Ignored && fresh.Routing.Mistake == "" && !verdict.Served && !verdict.Unknown
}

// Finish takes in the result of a job.
func (e *Engine) Finish(job *Job, now time.Duration) {
	found := job.entry
	e.Limit.Answered(job.Began, job.Failure != nil && job.Failure.Code == http.StatusTooManyRequests, now)
	if e.entries[found.key] == found {
		e.peers.Answered(now-job.Began, now)
		if job.Failure == nil && job.status != "" {
			e.takeReply(job, now)
		}
		if job.Failure != nil || found.retry != nil || job.Ingress.Status != "" {
			e.finishRare(job, now)
		}
		e.mark(found)
	}
	e.Abandon(job)
}

// takeReply adopts the Ingress as a write has stored it, unless the watch has been quicker. Either way it is decoded once.
func (e *Engine) takeReply(job *Job, now time.Duration) {
	found, version := job.entry, kube.VersionOf(job.Reply)
	stored := found.ingress
	if stored.Version == job.Ingress.Version && !found.unwatched {
		if reply, err := kube.DecodeIngress(job.Reply); err == nil && reply.Status == job.status {
			e.echoes[version] = true
			e.change(found, reply, false, now)
			return
		}
	} else if stored.Version != version || stored.Status == job.status {
		return
	}
	job.Failure = kube.NewFailure("update", kube.Source{Resource: kube.Ingresses, Namespace: stored.Namespace}, http.StatusUnprocessableEntity, "an admission policy changed the status that was sent")
}

//bundle:apart
func (e *Engine) finishRare(job *Job, now time.Duration) {
	found := job.entry
	if job.Failure != nil {
		e.fail(job, now)
		return
	}
	e.endRetry(found, true, now)
	if job.withdrawn != "" {
		decide.Withdrawn(found.memory)
		if job.Reply != nil {
			e.journal.Add(logs.Info, "withdrew "+kube.HostList(job.withdrawn)+", since Traefik has not served it for five minutes", found.key, now)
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
		e.count(job, -1)
	}
}

func (e *Engine) fail(job *Job, now time.Duration) {
	found, failure := job.entry, job.Failure
	if failure.Outdated() {
		e.peers.Progress(now) // which the watch has yet to show
	}
	for e.mark(found); e.marked.Remove(found.key); {
		e.catchUp(now)
		e.sync(found, now)
	}
	if found.outcome.Due == 0 {
		return // no write is needed any more
	}
	retry := e.retries.Fail(found.key, job.Ingress.Namespace, failure, e.Known.IngressesDown(job.Ingress.Namespace), now)
	found.retry = retry
	if failure.Outdated() && found.ingress.Version != job.Ingress.Version {
		e.retries.Edited(found.key)
	}
	if failure.Unavailable() {
		e.install.PausedUntil = queue.Later(e.install.PausedUntil, now+failure.RetryAfter)
	}
	found.urgent = found.urgent && retry.Cause == ""
	if retry.Cause == "" || retry.Own {
		e.config.Problems.Clear("write " + found.key)
	} else {
		e.config.Problems.Raise("write "+found.key, retry.Cause, logs.Error, retry.Reason)
	}
}

// endRetry forgets the failures of an Ingress, whose status has got through or not.
func (e *Engine) endRetry(found *entry, through bool, now time.Duration) {
	if found.retry != nil {
		found.retry = nil
		e.retries.End(found.key, through, now)
		e.config.Problems.Clear("write " + found.key)
	}
}
