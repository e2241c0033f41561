package journal

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// logFile is a Journal, with the file that it logs to.
type logFile struct {
	t    *testing.T
	j    *Journal
	path string
}

func newLogFile(t *testing.T, level string) *logFile {
	l := &logFile{t: t, path: filepath.Join(t.TempDir(), "log")}
	l.empty()
	log := logs.New(static.Log{Level: level, FilePath: l.path})
	l.j = New(log, logs.NewProblems(log))
	return l
}

func (l *logFile) empty() {
	if err := os.WriteFile(l.path, nil, 0o600); err != nil {
		l.t.Fatal(err)
	}
}

// want is given a part of each line that is new.
func (l *logFile) want(parts ...string) {
	l.t.Helper()
	content, _ := os.ReadFile(l.path)
	l.empty()
	lines := strings.Split(string(content), "\n")
	right := len(lines) == len(parts)+1
	for i, part := range parts {
		right = right && strings.Contains(lines[i], part)
	}
	if !right {
		l.t.Errorf("the log has\n%swant %q", string(content), parts)
	}
}

func TestIngressesThatChangeAlikeShareALineAndCountOnce(t *testing.T) {
	l := newLogFile(t, "INFO")
	for i := 0; i < 7; i++ {
		l.j.Add(logs.Warn, "waiting: z", "apps/shop", time.Hour)
	}
	l.j.Add(logs.Info, "published: a", "apps/b", time.Hour)
	l.j.Add(logs.Info, "published: a", "apps/a", time.Hour+time.Millisecond)
	l.j.Flush(l.j.Next - 1)
	l.want()
	l.j.Flush(time.Hour + 2*time.Second)
	l.want("WRN Ingress apps/shop: waiting: z", "INF 2 Ingresses (apps/a, apps/b): published: a")
	if l.j.Next != 0 {
		t.Errorf("it wakes at %v", l.j.Next)
	}
}

func TestALineThatKeepsGrowingEndsAfterAMinuteAndNamesTwenty(t *testing.T) {
	l := newLogFile(t, "INFO")
	for i := 0; i <= 120; i++ {
		now := time.Hour + time.Duration(i)*500*time.Millisecond
		l.j.Flush(now)
		l.j.Add(logs.Info, "published", fmt.Sprint(100+i), now)
	}
	l.want("120 Ingresses (100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, and 100 more): published")
}

func TestManyReasonsDoNotFloodTheLog(t *testing.T) {
	l := newLogFile(t, "INFO")
	for i := 0; i < 200; i++ {
		l.j.Add(logs.Info, fmt.Sprint("skipped: class ", i), fmt.Sprint(i), time.Hour+time.Duration(i))
	}
	l.j.Flush(2 * time.Hour)
	l.want(append(make([]string, 50), "150 Ingresses")...)
}

func TestDebugShowsEachChange(t *testing.T) {
	pending := &decide.Outcome{State: decide.Pending, Reason: "why"}
	for level, want := range map[string][]string{"INFO": {}, "DEBUG": {"DBG Ingress a: pending: why"}} {
		l := newLogFile(t, level)
		l.j.Record("a", &decide.Outcome{}, pending, time.Hour)
		l.j.Record("a", pending, pending, time.Hour)
		l.j.Flush(2 * time.Hour)
		l.want(want...)
	}
}

func TestPlansAreLoggedAtTheStartAndWhenTheyChange(t *testing.T) {
	l := newLogFile(t, "INFO")
	view := kube.NewView(kube.Identity{Namespace: "ns"})
	rules := &served.Rules{DryRun: true, Traefik: static.Config{Ingress: &static.IngressProvider{}}}
	groups := plan.NewGroups(&plan.Options{Rules: rules, Target: &plan.Target{Services: []string{"traefik"}}}, view)
	replan := func() {
		groups.Replan(map[plan.Vote]int{}, false)
		l.j.Plans(groups, "v9", rules, time.Hour)
	}
	replan()
	l.want()

	view.PodAccess = kube.Denied
	store := view.In(kube.Services, "ns")
	store.Access = kube.Ready
	replan()
	replan()
	l.want("INF traefik-status-publisher v9 started as a dry run: entry points [] have no address yet; scope: kubernetesIngress", "ERR Service ns/traefik does not exist")

	store.Services["traefik"] = &kube.Service{Namespace: "ns", Name: "traefik", ExternalIPs: []string{"192.0.2.1"}}
	replan()
	replan()
	l.want("INF Entry points [] get 192.0.2.1, from the externalIPs of Service ns/traefik")
	if left := l.j.problems.List(); len(left) != 0 {
		t.Errorf("problems stay: %q", left)
	}
}
