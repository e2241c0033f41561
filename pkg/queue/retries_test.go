package queue

import (
	"fmt"
	"sort"
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

const start = time.Hour

func newRetries() *Retries {
	return NewRetries(func(failures int) time.Duration { return time.Duration(failures) * time.Second })
}

func failure(code int) *kube.Failure {
	return kube.NewFailure("update", kube.Source{Resource: kube.Ingresses}, code, "")
}

// fail has each key fail, in the namespace that is its first letter.
func fail(r *Retries, code int, keys string) *Retry {
	var last *Retry
	for _, key := range strings.Fields(keys) {
		last = r.Fail(key, key[:1], failure(code), false, start)
	}
	return last
}

func released(r *Retries, after time.Duration) string {
	keys := r.Release(start + after)
	sort.Strings(keys)
	return strings.Join(keys, " ")
}

func TestOneCauseSharesOneRetryASecondUntilOneGetsThrough(t *testing.T) {
	r := newRetries()
	fail(r, 503, "a b c d e")
	expect(t, released(r, 0), "a")
	expect(t, released(r, time.Second-1), "")
	expect(t, (r.Next - start).String(), "1s")
	r.End("e", false, start)
	expect(t, released(r, time.Second), "b")
	r.End("b", true, start+time.Second)
	expect(t, (r.Next - start).String(), "1s")
	expect(t, released(r, time.Second), "c d")
	for _, key := range []string{"a", "c", "d"} {
		r.End(key, true, start+time.Second)
	}
	expect(t, fmt.Sprint(len(r.byKey)+len(r.outages)), "0")
}

func TestAFirstFailureIsRetriedAheadOfRepeatedOnes(t *testing.T) {
	r := newRetries()
	fail(r, 503, "a")
	released(r, 0)
	fail(r, 503, "a b")
	expect(t, released(r, time.Second), "b")
}

func TestEachRefusingNamespaceIsACauseUpToABound(t *testing.T) {
	r := newRetries()
	fail(r, 403, "a1 a2 b1")
	expect(t, released(r, 0), "a1 b1")
	for i := 0; i < 200; i++ {
		r.Fail(fmt.Sprint(i), fmt.Sprint(i), failure(403), false, start)
	}
	if got := len(r.Release(start + time.Second)); got > 51 {
		t.Errorf("%d retries in one second", got)
	}
}

func TestThePauseGrowsAndHonoursRetryAfter(t *testing.T) {
	r := newRetries()
	expect(t, (fail(r, 503, "a a a").At - start).String(), "3s")
	throttled := failure(429)
	throttled.RetryAfter = time.Minute
	expect(t, (r.Fail("a", "a", throttled, false, start).At - start).String(), "1m0s")
}

func TestAnEditSkipsTheLineButKeepsItsPause(t *testing.T) {
	r := newRetries()
	retry := fail(r, 422, "a1 a2")
	r.Edited("a2")
	expect(t, fmt.Sprint(retry.Held, retry.Own, retry.At > start), "false true true")
}

func TestConflictsAreRoutineUnlessTheyLastWithTheWatchUp(t *testing.T) {
	r := newRetries()
	fail(r, 503, "a a")
	retry := fail(r, 409, "a a a")
	expect(t, fmt.Sprintf("%t %q %q", retry.Held, retry.Cause, retry.Reason), `false "" ""`)
	expect(t, r.Fail("a", "a", failure(409), true, start).Reason, "")
	expect(t, fail(r, 404, "a a").Reason, "")
	if reason := fail(r, 409, "a").Reason; !strings.Contains(reason, "no longer has") || strings.Contains(reason, "admission") {
		t.Error(reason)
	}
	r.Edited("a")
	expect(t, fmt.Sprint(retry.Held, retry.At > start), "false false")
}
