package publish

import (
	"net/http"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// worker does one job after another, and ends when it finds none.
type worker struct {
	p   *Publisher
	job *engine.Job
}

func (p *Publisher) startWorker(job *engine.Job) {
	w := &worker{p: p, job: job}
	p.group.Repeat(w.step)
}

func (w *worker) step() bool {
	job := w.job
	if job == nil {
		return false
	}
	defer w.abandon(job)
	target := job.Ingress
	if len(job.Addresses) == 0 {
		target = w.readAfresh()
	}
	if target != nil {
		reply, failure := w.p.client.WriteStatus(target, job.Addresses)
		job.Reply = reply
		job.Failure = failure
	}
	if w.p.group.Context.Err() == nil {
		w.finish(target != nil)
	}
	return true
}

// readAfresh returns the version from which to withdraw an address, if any.
//
//bundle:apart
func (w *worker) readAfresh() *kube.Ingress {
	var none *kube.Ingress
	fresh, failure := w.p.client.GetIngress(w.job.Ingress.Namespace, w.job.Ingress.Name)
	w.p.lock.Enter()
	defer w.p.lock.Leave()
	if failure == nil && w.p.engine.MayWithdraw(w.job, fresh) {
		return fresh
	} else if failure != nil && failure.Code != http.StatusNotFound {
		w.job.Failure = failure
	}
	return none
}

func (w *worker) finish(sent bool) {
	p, job := w.p, w.job
	now := p.lock.Enter()
	defer p.lock.Leave()
	p.engine.Finish(job, now)
	if sent {
		p.counts.Count(job.Failure, now-job.Due)
	}
	w.job = p.engine.Take(now)
}

// abandon frees the Ingress of a job that a panic has kept from finishing.
func (w *worker) abandon(job *engine.Job) {
	if w.job == job {
		w.p.lock.Mutex.Lock()
		defer w.p.lock.Mutex.Unlock()
		w.p.engine.Abandon(job)
		w.job = nil
	}
}
