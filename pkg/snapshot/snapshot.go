// Package snapshot is all that an engine has decided at one moment, as the page, the JSON, the metrics and the kubectl plugin show it.
package snapshot

import (
	"net/http"
	"sort"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/journal"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// Result is how a write ended.
type Result string

// The results.
const (
	Written  Result = "written"
	Conflict Result = "conflict"
	NotFound Result = "not_found"
	Refused  Result = "refused"
	Errored  Result = "error"
)

// Snapshot is all that the plugin has decided, at one moment.
type Snapshot struct {
	Version string `json:"version"`
	DryRun  bool   `json:"dryRun"`
	// Summary is empty outside a dry run.
	Summary string `json:"summary"`
	Scope   string `json:"scope"`
	// Problems has a line for each of Install and of Causes, and then Unlisted if there are more.
	Problems []string `json:"problems"`
	Install  []string `json:"-"`
	Causes   []*Cause `json:"causes"`
	Unlisted string   `json:"-"`
	// Partial means that some Ingresses have never been read.
	Partial   bool              `json:"-"`
	Move      *journal.Progress `json:"move"`
	Groups    []Group           `json:"routes"`
	Watches   []Watch           `json:"watches"`
	Ingresses []Ingress         `json:"ingresses"`
	Counts    *Counts           `json:"-"`
	Started   bool              `json:"-"`
}

// Group is the addresses for some Ingresses.
type Group struct {
	EntryPoints []string `json:"entryPoints"`
	// AppliesTo names the class or the annotation that it is for, if any.
	AppliesTo  string   `json:"appliesTo"`
	Services   []string `json:"services"`
	Rules      []string `json:"rules"`
	Addresses  []string `json:"addresses"`
	Reason     string   `json:"reason"`
	PassedOver []string `json:"passedOver"`
}

// Watch is the health of one watch.
type Watch struct {
	Resource  string `json:"resource"`
	Namespace string `json:"namespace"`
	Up        bool   `json:"up"`
	Failures  int    `json:"failures"`
}

// Ingress is the outcome for one Ingress.
type Ingress struct {
	Namespace string       `json:"namespace"`
	Name      string       `json:"name"`
	Class     string       `json:"class"`
	Hosts     []string     `json:"hosts"`
	State     decide.State `json:"state"`
	Reason    string       `json:"reason"`
	// Misconfigured means that it seems meant for Traefik, and gets no address or no route.
	Misconfigured bool `json:"misconfigured"`
	// Cause is the ID of its problem, if it has one.
	Cause string `json:"cause"`
	// Causes has the IDs of all its problems.
	Causes string      `json:"-"`
	Move   decide.Move `json:"move"`
	HeldBy string      `json:"heldBy"`
	// Addresses are those planned for it, and Current those that it has.
	Addresses []string `json:"addresses"`
	Current   []string `json:"current"`
}

// Counts are the numbers behind the metrics.
type Counts struct {
	States        map[decide.State]int
	Writes        map[Result]int
	Misconfigured int
	// Problems counts those that are not listed too.
	Problems int
	// WriteLimit is how many writes may be in flight now.
	WriteLimit int
	// Delays counts the writes by the first of DelayBounds, in seconds, within which
	// they came after being needed. In a Snapshot, each includes those before it.
	DelayBounds []float64
	Delays      []int
	DelaySum    float64
}

// NewCounts returns them at zero.
func NewCounts() *Counts {
	bounds := []float64{0.01, 0.05, 0.25, 1, 5, 30, 120}
	return &Counts{States: map[decide.State]int{}, Writes: map[Result]int{}, DelayBounds: bounds, Delays: make([]int, len(bounds)+1)}
}

// Count adds a write that has ended, so long after it was needed.
func (c *Counts) Count(failure *kube.Failure, delay time.Duration) {
	result := Errored
	switch {
	case failure == nil:
		result = Written
	case failure.Code == http.StatusConflict:
		result = Conflict
	case failure.Code == http.StatusNotFound:
		result = NotFound
	case failure.Refused():
		result = Refused
	}
	c.Writes[result]++
	if result != Written {
		return
	}
	c.DelaySum += delay.Seconds()
	c.Delays[sort.SearchFloat64s(c.DelayBounds, delay.Seconds())]++
}

// New returns one with only the problems of the install.
func New(config *engine.Config) *Snapshot {
	return &Snapshot{
		Version: config.Version, DryRun: config.Options.Rules.DryRun, Install: config.Problems.List(),
		Causes: []*Cause{}, Groups: []Group{}, Watches: []Watch{}, Ingresses: []Ingress{}, Counts: NewCounts(), Move: journal.NewProgress(),
	}
}

// AddRows completes a Snapshot. It lists the Ingresses only if asked to.
func AddRows(s *Snapshot, rows []engine.Row, withIngresses bool) {
	var troubled []engine.Row
	for _, row := range rows {
		s.Counts.States[row.Outcome.State]++
		if row.Outcome.Misconfigured {
			s.Counts.Misconfigured++
		}
		if row.Outcome.Move != "" {
			journal.Count(s.Move, row.Outcome, 1)
		}
		if row.Outcome.Problem {
			troubled = append(troubled, row)
		}
	}
	causes := addCauses(s, troubled)
	s.Move.Summary = journal.Summarize(s.Move)
	// With a wrong option nothing is watched, and there is nothing to count.
	if s.DryRun && s.Started {
		s.Summary = summarize(rows, s.Counts.States)
	}
	if withIngresses {
		s.Ingresses = listIngresses(rows, causes)
	}
}

// Copy is the only part that needs the engine's lock. Of each Ingress it takes two pointers. The engine is nil until it has started.
func Copy(s *Snapshot, config *engine.Config, e *engine.Engine, counts *Counts) []engine.Row {
	s.Scope = config.Options.Rules.Describe()
	if e == nil {
		return []engine.Row{}
	}
	s.Started = true
	s.Counts.WriteLimit = e.Limit.Writes
	if unlisted := e.Known.Unlisted(); len(unlisted) > 0 {
		s.Partial = true
		s.Install = append(s.Install, strings.TrimSuffix("this is a view of only part of the cluster, until the Ingresses have been read in "+strings.Join(unlisted, ", "), " in "))
	}
	for result, count := range counts.Writes {
		s.Counts.Writes[result] = count
	}
	within := 0
	for i, count := range counts.Delays {
		within += count
		s.Counts.Delays[i] = within
	}
	s.Counts.DelaySum = counts.DelaySum
	for _, group := range e.Groups.Shown() {
		made := group.Plan
		s.Groups = append(s.Groups, Group{
			EntryPoints: orEmpty(made.EntryPoints), AppliesTo: made.AppliesTo, Services: orEmpty(made.Services), Rules: orEmpty(made.Rules),
			Addresses: kube.Hosts(made.Status), Reason: made.Reason, PassedOver: orEmpty(made.PassedOver),
		})
	}
	for _, w := range e.Known.Watches {
		// The look for an Ingress in front is optional, and must not pass for a failure of the main watch.
		if w.Served || w.Source.Resource != kube.Ingresses || e.Known.View.In(kube.Ingresses, w.Source.Namespace).Access != kube.Denied {
			s.Watches = append(s.Watches, Watch{Resource: string(w.Source.Resource), Namespace: w.Source.Namespace, Up: w.Up, Failures: w.Failures})
		}
	}
	return e.Rows()
}

func listIngresses(rows []engine.Row, causes map[string]string) []Ingress {
	keys := make([]string, len(rows))
	places := map[string]int{}
	for i, row := range rows {
		keys[i] = row.Ingress.Namespace + "/" + row.Ingress.Name
		places[keys[i]] = i
	}
	sort.Strings(keys)
	list := make([]Ingress, 0, len(keys))
	hosts := map[string][]string{}
	for _, key := range keys {
		ingress, out := rows[places[key]].Ingress, rows[places[key]].Outcome
		want, current := out.Want, ingress.Status
		if out.State == decide.Published {
			current = want // the watch may not have shown the write yet
		}
		if hosts[want] == nil || hosts[current] == nil {
			hosts[want] = kube.Hosts(want)
			hosts[current] = kube.Hosts(current)
		}
		list = append(list, Ingress{
			Namespace: ingress.Namespace, Name: ingress.Name, State: out.State, Reason: out.Reason, Misconfigured: out.Misconfigured,
			Hosts: ingress.Hosts(), Cause: strings.Split(causes[key], " ")[0], Causes: causes[key], Class: ingress.Class(), Move: out.Move, HeldBy: out.HeldBy,
			Addresses: hosts[want], Current: hosts[current],
		})
	}
	return list
}

// orEmpty keeps null out of the JSON.
func orEmpty(list []string) []string {
	return append([]string{}, list...)
}
