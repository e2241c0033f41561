package routers

import (
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// story follows one Ingress through tables, on a clock of its own.
type story struct {
	t       *testing.T
	checker *Checker
	now     time.Duration
	current []*Subject
	ingress *kube.Ingress
	told    []string
	// refusing means that no Finding is taken.
	refusing bool
}

func newStory(t *testing.T, options static.Routes) *story {
	s := &story{t: t, now: 1000 * time.Second}
	lookups := &Lookups{Found: func(_ *Subject, finding *Finding) bool {
		s.told = append(s.told, describe(finding.Routed, finding.Cause))
		return !s.refusing
	}}
	s.checker = NewChecker(static.Config{Routes: options}, func() []*Subject { return s.current }, lookups)
	return s
}

func (s *story) edit(annotations string) {
	s.current = []*Subject{subject(s.t, annotations, rules("/"))}
	s.ingress = s.current[0].Ingress
}

// after lets time pass, reads a table, and compares what is handed in.
func (s *story) after(d time.Duration, want string, routers ...string) {
	s.t.Helper()
	s.now += d
	s.told = []string{}
	for _, lent := range s.current {
		lent.Ingress = s.ingress
	}
	s.checker.check(tableOf(s.t, routers...), s.now, s.now)
	for _, lent := range s.current {
		if lent.Ingress != nil {
			s.t.Error("a Subject keeps its Ingress after the check")
		}
	}
	if got := strings.Join(s.told, ","); got != want {
		s.t.Errorf("at %d s: got %q, want %q", int(s.now.Seconds())-1000, got, want)
	}
}

const withLogin = `,"middlewares":["login@file"]`

func TestRoutersOfTheFormerClassMustHaveTimeToGo(t *testing.T) {
	s := newStory(t, static.Routes{})
	s.edit("")
	s.after(time.Second, "", listed(shopRule, ""), listed(shopRule, `,"provider":"kubernetesingressnginx"`))
	s.after(5*time.Second, "routed", listed(shopRule, ""))
}

func TestAVersionOfTheFormerClassMayBeLoadedLate(t *testing.T) {
	s := newStory(t, static.Routes{})
	s.edit("")
	s.current[0].Edited = true
	s.current[0].WasNGINX = true
	s.after(time.Second, "", listed(shopRule, ""))
	s.after(5*time.Second, "routed", listed(shopRule, ""))
}

func TestAFindingThatIsNotTakenComesAgain(t *testing.T) {
	s := newStory(t, static.Routes{})
	s.edit("")
	s.refusing = true
	s.after(time.Second, "routed", listed(shopRule, ""))
	s.refusing = false
	s.after(time.Second, "routed", listed(shopRule, ""))
	s.after(time.Second, "", listed(shopRule, ""))
}

func TestRoutersThatShowTheEditCountAtOnce(t *testing.T) {
	s := newStory(t, static.Routes{})
	s.edit("")
	s.after(time.Second, "")
	s.after(time.Second, "routed", listed(shopRule, ""))
	s.edit(`"T/router.middlewares":"login@file"`)
	s.after(time.Second, "", listed(shopRule, `,"priority":1`))
	s.after(time.Second, "routed", listed(shopRule, withLogin))
	s.after(time.Hour, "", listed(shopRule, withLogin))
	s.after(time.Second, "unrouted router-disabled", listed(shopRule, withLogin+`,"status":"disabled"`))
}

func TestRoutersThatCannotShowItCountAfterTheThrottles(t *testing.T) {
	for _, test := range []struct {
		options static.Routes
		wait    time.Duration
	}{
		{static.Routes{}, 4 * time.Second},
		{static.Routes{Throttle: "0"}, 2 * time.Second},
		{static.Routes{Throttle: "15", IngressThrottle: "1m"}, 77 * time.Second},
	} {
		s := newStory(t, test.options)
		s.edit("")
		s.after(time.Second, "routed", listed(shopRule, ""))
		s.edit(`"T/router.tls.options":"modern@file"`)
		s.after(time.Second, "", listed(shopRule, ""))
		// A load that comes meanwhile may still be that of the version before.
		s.after(time.Second, "", listed(shopRule, `,"priority":1`))
		s.after(test.wait, "", listed(shopRule, `,"priority":1`))
		s.after(10*time.Millisecond, "routed", listed(shopRule, `,"priority":1`))
	}
}

func TestTheRoutersOfADeletedIngressDoNotVouchForItsSuccessor(t *testing.T) {
	s := newStory(t, static.Routes{})
	s.edit("")
	s.after(time.Second, "routed", listed(shopRule, ""))
	s.current = []*Subject{}
	s.after(time.Minute, "", listed(shopRule, ""))
	s.edit("")
	s.after(time.Second, "", listed(shopRule, ""))
	s.after(time.Second, "")
	s.after(time.Second, "routed", listed(shopRule, ""))

	s.current = []*Subject{}
	s.after(time.Minute, "")
	if len(s.checker.records) != 0 {
		t.Error("its record outlasts it and its routers")
	}
}

func TestRoutersWithNoOriginCountOnlyAfterTheWait(t *testing.T) {
	s := newStory(t, static.Routes{})
	s.edit("")
	s.after(time.Second, "", listed(shopRule, noOrigin))
	s.after(5*time.Second, "routed", listed(shopRule, noOrigin))
	s.after(time.Second, "unrouted router-disabled", listed(shopRule, noOrigin+`,"status":"disabled"`))
}

func TestAfterAnOutageAnEditWaitsForTraefiksRoutersToChange(t *testing.T) {
	const other = `{"provider":"kubernetes","rule":"Host(\"other.test\")"}`
	for _, recovers := range []bool{true, false} {
		s := newStory(t, static.Routes{})
		s.edit("")
		s.after(time.Second, "routed", listed(shopRule, ""))
		s.checker.away(s.now)
		s.edit(`"T/router.tls.options":"modern@file"`)
		s.after(time.Second, "", listed(shopRule, ""))
		s.after(time.Minute, "", listed(shopRule, ""))
		if recovers {
			s.after(time.Second, "routed", listed(shopRule, ""), other)
		} else {
			s.after(time.Minute, "routed", listed(shopRule, ""))
		}
	}
}
