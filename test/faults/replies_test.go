package faults

import (
	"net/http"
	"testing"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

var (
	writes       = fp.Verbs(fp.Update)
	victimWrites = writes.Named(victim)
	watches      = fp.Verbs(fp.Watch)
	lists        = fp.Verbs(fp.List)
	faulted      = fp.Match(func(r fp.Request) bool { return r.Faulted })

	notJSON = fp.Reply(http.StatusOK, "<html><body>Sign in</body></html>")
	// otherJSON must not pass for an empty list, nor for a write that landed.
	otherJSON = fp.Reply(http.StatusOK, `{"message":"ok"}`)

	unavailable = []string{"is failing"}
)

// inject begins a fault of the matching requests, which open watches then meet too.
func inject(match fp.Match, answer fp.Fault) func(*scene) func() {
	return func(s *scene) func() {
		end := s.proxy.Inject(match, answer)
		s.renewWatches(match)
		return end
	}
}

// lasting is a fault that the plugin retries against, and complains of once.
func lasting(name string, match fp.Match, answer fp.Fault, says string) fault {
	return fault{name: name, begin: inject(match, answer), pauses: 2, says: []string{says}}
}

func ofVictim(name string, answer fp.Fault, says string) fault {
	f := lasting(name, victimWrites, answer, says)
	f.alone = true
	return f
}

func atStart(f fault) fault {
	f.atStart = true
	return f
}

func TestWritesOfOneIngressFail(t *testing.T) {
	newScene(t, h.Chart{}, 1).survive(
		ofVictim("403", fp.Status(http.StatusForbidden), "403"),
		ofVictim("404", fp.Status(http.StatusNotFound), "404"),
		ofVictim("409", fp.Status(http.StatusConflict), "409"),
		ofVictim("422", fp.Status(http.StatusUnprocessableEntity), "422"),
		ofVictim("500", fp.Status(http.StatusInternalServerError), "500"),
		ofVictim("not JSON", notJSON, "is failing"),
		ofVictim("JSON that is no Ingress", otherJSON, "is failing"),
	)
}

func TestAllRequestsFail(t *testing.T) {
	newScene(t, h.Chart{}, 1).survive(
		lasting("401 for writes", writes, fp.SpoilToken, "401"),
		lasting("429 for writes", writes, fp.RetryAfter(http.StatusTooManyRequests, 3), "429"),
		lasting("429 for watches", watches, fp.RetryAfter(http.StatusTooManyRequests, 3), "429"),
		lasting("502 from a load balancer", fp.Any, fp.Reply(http.StatusBadGateway, "<html>Bad Gateway</html>"), "502"),
		lasting("503", fp.Any, fp.Status(http.StatusServiceUnavailable), "503"),
		fault{name: "the replies to writes that landed are cut short", maySay: unavailable, begin: func(s *scene) func() {
			end := s.proxy.Inject(writes, fp.CutShort)
			s.work()
			s.await(h.Patience, func() error { return s.published() })
			return end
		}},
	)
}

func TestWatchesFail(t *testing.T) {
	newScene(t, h.Chart{}, 1).survive(
		lasting("403 for Ingresses", watches.Of("ingresses"), fp.Status(http.StatusForbidden), "resources: [ingresses]"),
		lasting("404 for Services", watches.Of("services"), fp.Status(http.StatusNotFound), "404"),
		lasting("an event is cut short", watches.Of("ingresses"), fp.CutShort, "is failing"),
		lasting("not JSON", watches, notJSON, "is failing"),
		lasting("closed at once", watches, fp.Reply(http.StatusOK, ""), "is failing"),
		lasting("an ERROR event", watches, fp.ErrorEvent(http.StatusInternalServerError), "500"),
	)
}

func TestListsFailAtStart(t *testing.T) {
	newScene(t, h.Chart{}, 1).survive(
		atStart(lasting("cut short", lists, fp.CutShort, "is failing")),
		atStart(lasting("not JSON", fp.Any, notJSON, "is failing")),
		atStart(lasting("JSON that is no list", lists, otherJSON, "is failing")),
		atStart(lasting("500 for IngressClasses", lists.Of("ingressclasses"), fp.Status(http.StatusInternalServerError), "500")),
	)
}

// expire keeps the plugin from watching Ingresses during the work, and then gives it the answer.
func expire(answer fp.Fault) func(*scene) func() {
	return func(s *scene) func() {
		release := make(chan struct{})
		end := s.proxy.Inject(watches.Of("ingresses").Once(), fp.Hold(release, answer))
		s.renewWatches(watches.Of("ingresses"))
		s.sends("a new watch", faulted)
		return func() {
			close(release)
			s.sends("a new list", lists.Of("ingresses"))
			end()
		}
	}
}

func TestWatchesAndPageTokensExpire(t *testing.T) {
	gone := fp.Status(http.StatusGone)
	firstPage := fp.Match(func(r fp.Request) bool { return r.Query.Has("limit") && !r.Query.Has("continue") })
	laterPage := fp.Match(func(r fp.Request) bool { return r.Query.Has("continue") })
	// While its watch hangs, the plugin may write to an Ingress that has since changed or gone.
	stale := []string{"no longer has (409", "no longer has (404"}
	newScene(t, h.Chart{}, 1).survive(
		fault{name: "410 as an event", begin: expire(fp.ErrorEvent(http.StatusGone)), maySay: stale},
		fault{name: "410 as the status code", begin: expire(gone), maySay: stale},
		fault{name: "every page token has expired", maySay: stale, begin: func(s *scene) func() {
			endPaging := s.proxy.Inject(firstPage, fp.SetQuery("limit", "2"))
			endExpiry := s.proxy.Inject(laterPage, gone)
			relist := expire(gone)(s)
			return func() {
				relist()
				s.sends("a page token", laterPage)
				s.await(recovery, s.allRight)
				endPaging()
				endExpiry()
			}
		}},
		lasting("every watch expires", watches.Of("ingresses"), fp.ErrorEvent(http.StatusGone), "410"),
	)
}
