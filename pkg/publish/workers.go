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
	// locked means that it has the lock.
	locked bool
}

func (p *Publisher) startWorker() {
	w := &worker{p: p}
	p.group.Repeat(w.work)
}

// work is one loop with no defer, so that the bundle pays for its size once.
func (w *worker) work() bool {
	defer w.abandon()
	p, sent := w.p, false
	for p.group.Context.Err() == nil {
		now := p.lock.Enter()
		w.locked = true
		if w.job != nil {
			p.engine.Finish(w.job, now)
		}
		if sent {
			p.counts.Count(w.job.Failure, now-w.job.Due)
		}
		job := p.engine.Take(now)
		w.job = job
		w.locked = false
		p.lock.Leave()
		if job == nil {
			break
		}
		target := job.Ingress
		if len(job.Addresses) == 0 {
			target = p.readAfresh(job)
		}
		if sent = target != nil; sent {
			reply, failure := p.client.WriteStatus(target, job.Addresses)
			job.Reply = reply
			job.Failure = failure
		}
	}
	return false
}

// readAfresh returns the version from which to withdraw an address, if any.
func (p *Publisher) readAfresh(job *engine.Job) *kube.Ingress {
	var none *kube.Ingress
	fresh, failure := p.client.GetIngress(job.Ingress.Namespace, job.Ingress.Name)
	p.lock.Enter()
	defer p.lock.Leave()
	if fresh != nil && p.engine.MayWithdraw(job, fresh) {
		return fresh
	} else if failure != nil && failure.Code != http.StatusNotFound {
		job.Failure = failure
	}
	return none
}

// abandon frees the lock and the Ingress of a job, if a panic has kept them.
func (w *worker) abandon() {
	if !w.locked {
		w.p.lock.Mutex.Lock()
	}
	defer w.p.lock.Mutex.Unlock()
	if w.locked = false; w.job != nil {
		w.p.engine.Abandon(w.job)
		w.job = nil
	}
}
