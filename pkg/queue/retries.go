package queue

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

const (
	// conflictLimit is how many conflicts in a row are routine.
	conflictLimit = 3
	// namespaceLimit is how many causes are told apart by their namespace. It
	// bounds the retries and the log when the role is missing everywhere.
	namespaceLimit = 50
)

// Retry is the state of an Ingress whose last write failed. Only Retries changes it.
type Retry struct {
	// At is the end of its own pause. While Held, it also waits for its cause's turn.
	At   time.Duration
	Held bool
	// Cause is equal for failures that one fix cures, and Reason explains this
	// one. Both are empty after a conflict, which is routine.
	Cause  string
	Reason string
	// Own means that the failure is this Ingress's alone, as when a policy refuses it.
	Own bool

	failures  int
	conflicts int
}

// outage is the Ingresses that fail for one cause.
type outage struct {
	members int
	// In line, those that have failed only once are urgent, since their fault may be brief.
	line *Line
	next time.Duration
}

// Retries paces the writes that have failed. Each has a pause of its own, which
// grows. Those of one cause also share one retry a second, until one gets through.
// No turn is booked in advance, so nothing that happens meanwhile delays the rest.
//
//bundle:single
type Retries struct {
	// Next is when Release has work.
	Next time.Duration

	backoff  func(failures int) time.Duration
	byKey    map[string]*Retry
	outages  map[string]*outage
	released []string
}

// NewRetries is given the pause after a number of failures in a row.
func NewRetries(backoff func(failures int) time.Duration) *Retries {
	return &Retries{backoff: backoff, byKey: map[string]*Retry{}, outages: map[string]*outage{}}
}

// Fail records a failed write, and returns the Ingress's state. While the watch
// of Ingresses is down, conflicts are to be expected, however many they are.
func (r *Retries) Fail(key, namespace string, failure *kube.Failure, watchDown bool, now time.Duration) *Retry {
	retry := r.byKey[key]
	if retry == nil {
		retry = &Retry{}
		r.byKey[key] = retry
	}
	retry.failures++
	retry.At = now + Later(r.backoff(retry.failures), failure.RetryAfter)
	retry.conflicts++
	if watchDown {
		// A watch that is just back has yet to catch up.
		retry.conflicts = 1
	}
	if !failure.Outdated() {
		retry.conflicts = 0
	} else if retry.conflicts <= conflictLimit {
		r.leave(key, retry, false, now)
		return retry
	}

	cause := failure.Cause()
	if own := cause + " " + namespace; (failure.Denied() || failure.Refused()) && (len(r.outages) < namespaceLimit || r.outages[own] != nil) {
		cause = own
	}
	if cause != retry.Cause {
		r.leave(key, retry, false, now)
		if r.outages[cause] == nil {
			r.outages[cause] = &outage{line: &Line{}}
		}
		r.outages[cause].members++
	}
	retry.Cause = cause
	retry.Reason = failure.Explain()
	retry.Own = failure.Refused() || failure.Outdated()
	retry.Held = true
	o := r.outages[cause]
	o.line.Add(key, retry.failures == 1)
	r.Next = Sooner(r.Next, Later(o.next, now))
	return retry
}

// Edited lets a new version of an Ingress skip its cause's line, since the edit
// may have removed the cause. After a conflict it need not pause at all.
func (r *Retries) Edited(key string) {
	retry := r.byKey[key]
	r.unhold(key, retry)
	if retry.conflicts > 0 {
		retry.At = 0
		retry.conflicts = 0
	}
}

// End forgets an Ingress's failures. If its status got through, whoever wrote
// it, all that have failed in the same way may go.
func (r *Retries) End(key string, through bool, now time.Duration) {
	r.leave(key, r.byKey[key], through, now)
	delete(r.byKey, key)
}

func (r *Retries) leave(key string, retry *Retry, through bool, now time.Duration) {
	o := r.outages[retry.Cause]
	if o == nil {
		return
	}
	r.unhold(key, retry)
	for through && r.releaseOne(o) {
		r.Next = now
	}
	o.members--
	if o.members == 0 {
		delete(r.outages, retry.Cause)
	}
	retry.Cause = ""
	retry.Reason = ""
	retry.Own = false
}

func (r *Retries) unhold(key string, retry *Retry) {
	retry.Held = false
	if o := r.outages[retry.Cause]; o != nil {
		o.line.Remove(key)
	}
}

func (r *Retries) releaseOne(o *outage) bool {
	key := o.line.Next()
	if key != "" {
		r.byKey[key].Held = false
		r.released = append(r.released, key)
	}
	return key != ""
}

// Release gives each cause its turn, and returns the keys that are no longer held, in no order.
func (r *Retries) Release(now time.Duration) []string {
	r.Next = 0
	for _, o := range r.outages {
		if now >= o.next && r.releaseOne(o) {
			o.next = now + time.Second
		}
		if o.line.Length > 0 {
			r.Next = Sooner(r.Next, o.next)
		}
	}
	released := r.released
	r.released = []string{}
	return released
}
