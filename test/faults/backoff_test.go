package faults

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
)

// failed matches the requests that the plugin must pause after. A watch that has lasted is none.
func failed(r fp.Request) bool {
	lasted := r.Verb == fp.Watch && r.Ended.Sub(r.Arrived) >= time.Second
	return !r.Ended.IsZero() && !lasted && (r.Faulted || r.Code != http.StatusOK)
}

var writtenVersion = regexp.MustCompile(`"resourceVersion":"\d+"`)

// streak is the failures in a row of one request.
type streak struct {
	last   fp.Request
	pauses int
	// hurried is set by the one retry that may come at once.
	hurried bool
}

// backOff fails if a request was repeated before its Retry-After, or sooner than after pauses of
// half a second, a second, two and so on, up to 15. It returns the most pauses in any one streak.
// These are lower bounds, which a slow machine cannot break.
func backOff(requests []fp.Request, failed fp.Match) (int, error) {
	most, streaks := 0, map[string]streak{}
	for _, r := range requests {
		// A write to a newer version is no retry.
		key := fmt.Sprintf("%s %s %s/%s %s", r.Verb, r.Resource, r.Namespace, r.Name, writtenVersion.Find(r.Body))
		s, retry := streaks[key]
		if retry {
			pause, least := r.Arrived.Sub(s.last.Arrived), min(500*time.Millisecond<<min(s.pauses, 5), 15*time.Second)
			switch {
			case pause < s.last.RetryAfter:
				return 0, fmt.Errorf("%s was retried after %s, despite a Retry-After of %s", key, pause, s.last.RetryAfter)
			case pause >= least:
				s.pauses++
			case s.hurried:
				return 0, fmt.Errorf("%s was retried after %s, want pause %d to be %s or more", key, pause, s.pauses+1, least)
			default:
				s.hurried = true
			}
		}
		delete(streaks, key)
		if failed(r) {
			s.last, most = r, max(most, s.pauses)
			streaks[key] = s
		}
	}
	return most, nil
}

func TestBackOffCheckCatchesHaste(t *testing.T) {
	after := func(retryAfter time.Duration, milliseconds ...time.Duration) (int, error) {
		at := time.Now()
		requests := []fp.Request{{Arrived: at, RetryAfter: retryAfter}}
		for _, pause := range milliseconds {
			at = at.Add(pause * time.Millisecond)
			requests = append(requests, fp.Request{Arrived: at, RetryAfter: retryAfter})
		}
		return backOff(requests, fp.Any)
	}
	pauses, err := after(0, 1, 700, 1400, 2800)
	require.NoError(t, err)
	require.Equal(t, 3, pauses)
	_, err = after(0, 800, 800, 800)
	require.ErrorContains(t, err, "want pause 2")
	_, err = after(3*time.Second, 2000)
	require.ErrorContains(t, err, "Retry-After")
}
