package engine

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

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

	// The worker sets these: whether it sent a write, and the failure of its last request.
	Sent    bool
	Failure *kube.Failure

	entry *entry
	// status is that of Addresses, and withdrawn the one to be emptied.
	status    string
	withdrawn string
}

// Take returns a job for the first queued Ingress that still needs one, since
// another replica may have written it while it waited. It returns nil if none does.
func (e *Engine) Take(now time.Duration) *Job {
	e.catchUp(now)
	for key := e.Work.Next(); key != ""; key = e.Work.Next() {
		if found := e.entries[key]; found != nil && !found.busy && e.sync(found, now) {
			return start(found, now)
		}
	}
	return nil
}

func start(found *entry, now time.Duration) *Job {
	f := found.facts
	job := &Job{Ingress: f.Ingress, Due: found.outcome.Due, Began: now, entry: found, status: found.outcome.Want}
	switch {
	case f.Plan == nil:
		job.withdrawn = decide.Withdrawing(found.memory)
	case job.status == f.Plan.Status:
		job.Addresses = f.Plan.Addresses
	default:
		job.Addresses = f.Ingress.Flag(f.Plan.Addresses)
	}
	f.Sending = job.status
	found.busy = true
	return job
}

// MayWithdraw reports whether a fresh read of a job's Ingress still calls for
// emptying its status. The write carries that read's version, so any later edit
// makes it fail.
func (e *Engine) MayWithdraw(job *Job, fresh *kube.Ingress) bool {
	verdict := e.rules.Judge(fresh, e.rules.Selects(fresh), e.Known.View.In(kube.IngressClasses, ""))
	return fresh.UID == job.Ingress.UID && fresh.Status == job.withdrawn && !fresh.Ignored && fresh.Routing.Mistake == "" && !verdict.Served && !verdict.Unknown
}

// Finish takes in the result of a job.
func (e *Engine) Finish(job *Job, now time.Duration) {
	found := job.entry
	found.busy = false
	found.facts.Sending = ""
	if e.entries[found.key] != found {
		return
	}
	e.peers.Answered(now-job.Began, now)
	decide.Finished(found.memory, job.Ingress.Version, job.status, job.Failure, now)
	if job.Failure != nil || found.facts.Retry != nil || job.withdrawn != "" {
		e.finishRare(job, now)
	}
	e.catchUp(now)
	e.review(found.key, now)
}

//bundle:apart
func (e *Engine) finishRare(job *Job, now time.Duration) {
	found := job.entry
	if job.Failure != nil {
		e.fail(job, now)
		return
	}
	e.endRetry(found, true, now)
	if job.withdrawn != "" && job.Sent {
		e.journal.Add(logs.Info, "withdrew "+kube.HostList(job.withdrawn)+", since Traefik has not served it for five minutes", found.key, now)
	}
}

// Abandon frees the Ingress of a job that a panic has kept from finishing.
func (e *Engine) Abandon(job *Job) {
	job.entry.busy = false
}

func (e *Engine) fail(job *Job, now time.Duration) {
	found, failure := job.entry, job.Failure
	if failure.Outdated() {
		e.peers.Progress(now) // which the watch has yet to show
	}
	if found.outcome.Due == 0 {
		return // no write is needed any more
	}
	retry := e.retries.Fail(found.key, job.Ingress.Namespace, failure, e.Known.IngressesDown(job.Ingress.Namespace), now)
	found.facts.Retry = retry
	if failure.Outdated() && found.facts.Ingress.Version != job.Ingress.Version {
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
	if found.facts.Retry != nil {
		found.facts.Retry = nil
		e.retries.End(found.key, through, now)
		e.config.Problems.Clear("write " + found.key)
	}
}
