package publish

import (
	"context"
	"net/http"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// worker does one job at a time.
type worker struct {
	p *Publisher
	// job is the one that the engine has yet to be told the end of.
	job *engine.Job
}

func (p *Publisher) startWorkers() {
	context.AfterFunc(p.group.Context, p.wakeWorkers)
	for i := 0; i < p.limit.Writes; i++ {
		p.startWorker()
	}
}

func (p *Publisher) startWorker() {
	w := &worker{p: p}
	p.group.Repeat(w.step)
}

func (p *Publisher) wakeWorkers() {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	p.work.Broadcast()
}

// step does the job that the last one ended with, or else waits for one.
func (w *worker) step() bool {
	if w.job == nil && !w.await() {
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

// await takes the next job. It reports false when the plugin stops.
func (w *worker) await() bool {
	p := w.p
	p.lock.Mutex.Lock()
	defer p.lock.Leave()
	for p.group.Context.Err() == nil {
		if p.engine.Work.Waiting() && w.take(p.elapsed()) {
			return true
		}
		p.startDue()
		p.work.Wait()
	}
	return false
}

func (w *worker) take(now time.Duration) bool {
	p := w.p
	if p.inFlight < p.limit.Writes {
		w.job = p.engine.Take(now)
	}
	if w.job != nil {
		p.inFlight++
	}
	return w.job != nil
}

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
	w.job = none
	w.p.inFlight--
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
