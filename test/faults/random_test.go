package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the randomized test")
	duration = flag.Duration("duration", 20*time.Second, "how long the randomized test goes on starting rounds")
)

type named[T any] struct {
	name  string
	value T
}

var (
	targets = []named[fp.Match]{
		{"all requests", fp.Any},
		{"writes", writes},
		{"writes to shop", writes.Named(shop)},
		{"watches", watches},
		{"reads of Ingresses", fp.Verbs(fp.List, fp.Watch).Of("ingresses")},
		{"reads of Services", fp.Verbs(fp.List, fp.Watch).Of("services")},
		{"reads of IngressClasses", fp.Verbs(fp.List, fp.Watch).Of("ingressclasses")},
		{"reads of EndpointSlices", fp.Verbs(fp.List, fp.Watch).Of("endpointslices")},
	}
	answers = []named[fp.Fault]{
		{"no answer", fp.Abort},
		{"a reply cut short", fp.CutShort},
		{"no JSON", notJSON},
		{"other JSON", otherJSON},
		{"401", fp.SpoilToken},
		{"403", fp.Status(http.StatusForbidden)},
		{"404", fp.Status(http.StatusNotFound)},
		{"409", fp.Status(http.StatusConflict)},
		{"410", fp.Status(http.StatusGone)},
		{"410 as an event", fp.ErrorEvent(http.StatusGone)},
		{"422", fp.Status(http.StatusUnprocessableEntity)},
		{"429", fp.RetryAfter(http.StatusTooManyRequests, 2)},
		{"500", fp.Status(http.StatusInternalServerError)},
		{"503", fp.RetryAfter(http.StatusServiceUnavailable, 1)},
	}
)

// chaos draws the steps. Nothing that it draws depends on timing.
type chaos struct {
	*scene
	random *rand.Rand
	// ends holds the end of each fault that is on.
	ends []func()
	// overwritten holds the Ingresses whose status was changed from outside in this round. More
	// such changes would rightly make one contested.
	overwritten map[string]bool
}

func pick[T any](c *chaos, from []T) T { return from[c.random.IntN(len(from))] }

func TestRandomEditsAndFaults(t *testing.T) {
	c := &chaos{scene: newScene(t, h.Chart{}, 2), random: rand.New(rand.NewPCG(*seed, 0))}
	t.Logf("seed %d", *seed)
	struck := 0
	for began := time.Now(); time.Since(began) < *duration; {
		limit := c.round()
		ended := time.Now()
		c.recovers(ended, limit)
		t.Logf("all was right after %s", time.Since(ended).Round(100*time.Millisecond))
		for _, m := range c.members {
			_, err := backOff(m.requests(), failed)
			c.Must(err)
			struck += len(faulted.Filter(m.requests()))
		}
		c.settle()
		// The outside changes are forgotten.
		c.Clock.Advance(11 * time.Minute)
		c.turnPage()
	}
	c.staysRight()
	t.Logf("%d edits, %d addresses, %d requests struck", c.edits, len(c.addresses), struck)
}

// round mixes edits with faults, ends the faults, and returns how long the recovery may take.
func (c *chaos) round() time.Duration {
	c.overwritten = map[string]bool{}
	limit, strike := recovery, c.strike
	switch kind := c.random.IntN(20); {
	case kind < 2:
		// A panic starts a back-off of its own, which would blur that of a failing request.
		strike = func() {
			c.t.Log("panics")
			c.ends = append(c.ends, breakClock(c.scene))
		}
	case kind < 3 && *duration >= 2*time.Minute:
		limit = silenceRecovery
		c.member = pick(c, c.members)
		c.t.Logf("%s: silence", c.traefik.Pod.Name)
		c.proxy.Silence()
	}
	strike()
	for range 15 + c.random.IntN(25) {
		switch step := c.random.IntN(12); {
		case step < 2:
			strike()
		case step < 3 && len(c.ends) > 0:
			c.t.Log("the oldest fault ends")
			c.ends[0]()
			c.ends = c.ends[1:]
		default:
			c.change()
		}
		c.Must(c.routing())
		time.Sleep(time.Duration(c.random.IntN(200)) * time.Millisecond)
	}
	for _, end := range c.ends {
		end()
	}
	c.ends = nil
	return limit
}

// strike starts a fault for one replica.
func (c *chaos) strike() {
	c.member = pick(c, c.members)
	target, answer := pick(c, targets), pick(c, answers)
	switch c.random.IntN(10) {
	case 0:
		c.t.Logf("%s: its connection is closed", c.traefik.Pod.Name)
		c.proxy.Disconnect()
	case 1:
		c.t.Logf("%s: writes are held", c.traefik.Pod.Name)
		released := make(chan struct{})
		end := c.proxy.Inject(writes, fp.Hold(released, fp.Pass))
		c.ends = append(c.ends, func() {
			end()
			close(released)
		})
	default:
		c.t.Logf("%s: %s get %s", c.traefik.Pod.Name, target.name, answer.name)
		c.ends = append(c.ends, c.proxy.Inject(target.value, answer.value))
		c.proxy.CutWatches(target.value)
	}
}

// change does one thing that a user or another controller might.
func (c *chaos) change() {
	name := pick(c, slices.DeleteFunc(c.names(), func(name string) bool { return name == foreign }))
	class := c.class(pick(c, []string{"traefik", "traefik", "traefik", "nginx"}))
	switch kind := c.random.IntN(10); {
	case kind == 0:
		c.move()
		c.t.Logf("the address becomes %s", c.address())
	case kind <= 2 && len(c.ingresses) < 20:
		name = fmt.Sprint("new-", c.edits)
		c.t.Logf("%s is made", name)
		c.create(name, class)
	case kind == 3 && name != shop:
		c.t.Logf("%s is deleted", name)
		c.remove(name)
	case kind == 4 && name != shop:
		c.t.Logf("%s is deleted and made again", name)
		c.remove(name)
		c.create(name, class)
	case kind == 5 && c.ingresses[name].served() && !c.overwritten[name]:
		addresses := pick(c, [][]string{nil, {rivalIP}})
		c.t.Logf("%s is given the status %q", name, addresses)
		c.overwritten[name] = true
		c.ingresses[name].SetStatus(rival, addresses...)
	default:
		c.t.Logf("%s is edited", name)
		c.edit(name)
	}
}
