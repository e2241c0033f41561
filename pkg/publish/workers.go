package publish

import (
	"net/http"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// mostReplacing bounds the bulk work that replaces addresses, unless the limit is fixed. A new
// address for all Ingresses would otherwise keep the API server too busy to serve a new Ingress at once.
const mostReplacing = 4

// worker does one job after another, and ends when it finds none.
type worker struct {
	p *Publisher
	// job is the one that the engine has yet to be told the end of.
	job *engine.Job
}

// startWorker starts one if there is a job for it, and reports whether it did.
func (p *Publisher) startWorker(now time.Duration) bool {
	w := &worker{p: p}
	w.take(now)
	if w.job != nil {
		p.group.Repeat(w.step)
	}
	return w.job != nil
}

func (w *worker) step() bool {
	if w.job == nil {
		return false
	}
	job := w.job
	defer w.abandon(job)
	if len(job.Addresses) == 0 {
		w.withdraw()
	} else {
		job.Sent = true
		job.Failure = w.p.client.WriteStatus(job.Ingress, job.Addresses)
	}
	if w.p.group.Context.Err() == nil {
		w.finish()
	}
	return true
}

// hasJob reports whether a worker may find one. Bulk work waits for the first lists: Traefik
// builds its first routes meanwhile, and each write would take CPU from that and start another build.
func (p *Publisher) hasJob() bool {
	return p.inFlight < p.limit.Writes && p.engine.Work.Waiting((p.replacing < mostReplacing || p.settings.Workers > 0) && !p.engine.Known.Listing())
}

func (w *worker) take(now time.Duration) {
	if w.p.hasJob() {
		w.job = w.p.engine.Take(now)
	}
	if w.job != nil {
		w.count(1)
	}
}

//bundle:apart
func (w *worker) withdraw() {
	job := w.job
	fresh, failure := w.p.client.GetIngress(job.Ingress.Namespace, job.Ingress.Name)
	if failure == nil && w.mayWithdraw(fresh) {
		job.Sent = true
		job.Failure = w.p.client.WriteStatus(fresh, nil)
	} else if failure != nil && failure.Code != http.StatusNotFound {
		job.Failure = failure
	}
}

func (w *worker) mayWithdraw(fresh *kube.Ingress) bool {
	w.p.lock.Enter()
	defer w.p.lock.Leave()
	return w.p.engine.MayWithdraw(w.job, fresh)
}

func (w *worker) finish() {
	p, job := w.p, w.job
	now := p.lock.Enter()
	defer p.lock.Leave()
	w.drop()
	p.limit.Answered(job.Began, job.Failure != nil && job.Failure.Code == http.StatusTooManyRequests, now)
	if job.Sent {
		p.counts.count(resultOf(job.Failure), now-job.Due)
	}
	p.engine.Finish(job, now)
	w.take(now)
}

func (w *worker) drop() {
	var none *engine.Job
	w.count(-1)
	w.job = none
}

func (w *worker) count(jobs int) {
	w.p.inFlight += jobs
	if w.job.Ingress.Status != "" {
		w.p.replacing += jobs
	}
}

// abandon frees the Ingress of a job that a panic has kept from finishing.
func (w *worker) abandon(job *engine.Job) {
	if w.job == job {
		w.p.lock.Mutex.Lock()
		defer w.p.lock.Mutex.Unlock()
		w.drop()
		w.p.engine.Abandon(job)
	}
}

func resultOf(failure *kube.Failure) Result {
	switch {
	case failure == nil:
		return Written
	case failure.Code == http.StatusConflict:
		return Conflict
	case failure.Code == http.StatusNotFound:
		return NotFound
	case failure.Refused():
		return Refused
	}
	return Errored
}
