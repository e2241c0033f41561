// Package routed_test sets the route check against real requests. It generates Ingresses for both
// providers, and edits to them, and shares no code with the check. For more rounds or another seed:
//
//	make test-routes ROUNDS=100 SEED=7
//
// A round's Ingresses and edits depend only on the seed and its number, so -run can repeat one.
package routed_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	ingressesPerRound = 40
	// racer is the place of the Ingress that is spoiled just as its backend appears.
	racer = 7
)

var (
	seed   = flag.Uint64("seed", 1, "seed of the generated settings, Ingresses and edits")
	rounds = flag.Int("rounds", 3, "how many generated Traefik configurations to try")
	steps  = flag.Int("steps", 3, "how many batches of changes each round gets")

	// doubtCodes end the reason of an Ingress that is routed, and misconfigured all the same.
	doubtCodes = regexp.MustCompile(`\((literal-pattern|no-tls-router|no-scheme|unknown-entry-point|acme-solver|shadowed)\)`)
)

func TestMain(m *testing.M) { h.Main(m) }

// tally counts what was compared.
type tally struct {
	sync.Mutex
	versions, addresses, sound, doubtful, unrouted, unknown, caught int
	requests                                                        int64
}

func newTally(t *testing.T) *tally {
	y := &tally{}
	t.Cleanup(func() {
		t.Logf("seed %d: %d versions of Ingresses, %d requests, %d addresses tried as they came; compared: %d sound, %d doubtful, %d unrouted, of all those %d with no verdict; --check has caught %d",
			*seed, y.versions, y.requests, y.addresses, y.sound, y.doubtful, y.unrouted, y.unknown, y.caught)
	})
	return y
}

func newRound(t *testing.T, version string, number int) *round {
	r := &round{Cluster: h.Lease(t), t: t, version: version, steps: *steps, cook: &cook{Rand: rand.New(rand.NewPCG(*seed, uint64(number)))}}
	r.drawFlags()
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("flags:", r.flags)
		}
	})
	return r
}

func TestTheVerdictIsWhatRequestsShow(t *testing.T) {
	t.Parallel()
	y := newTally(t)
	t.Cleanup(func() {
		if total := y.sound + y.doubtful + y.unrouted; total >= 3*3*ingressesPerRound {
			assert.Greater(t, y.sound, total/5, "too few are sound for the agreement to mean much")
			assert.Greater(t, y.unrouted, total/5, "too few are unrouted for the agreement to mean much")
			assert.Positive(t, y.doubtful)
			assert.Greater(t, y.caught, y.unrouted/3, "--check finds too little for its silence to mean much")
			assert.Greater(t, y.addresses, y.versions/5)
		}
	})
	for number := range *rounds {
		t.Run(fmt.Sprintf("round-%03d", number), func(t *testing.T) { newRound(t, "", number).play(y) })
	}
}

func TestOnTheOtherTraefiks(t *testing.T) {
	t.Parallel()
	for number, version := range h.OtherTraefiks {
		t.Run(version, func(t *testing.T) {
			r := newRound(t, version, 1000+number)
			r.steps = min(r.steps, 2)
			r.play(newTally(t))
		})
	}
}

// No sound Ingress may be blamed there, and no broken one may get an address.
func TestOnATraefikThatNobodyHasSeen(t *testing.T) {
	t.Parallel()
	for number := range max(*rounds, len(disguises)) {
		d := &disguises[number%len(disguises)]
		t.Run(fmt.Sprintf("round-%03d %s", number, d.name), func(t *testing.T) {
			r, y := newRound(t, "", 2000+number), newTally(t)
			r.disguise, r.steps = d, r.steps/3
			r.play(y)
			problems := slices.DeleteFunc(r.traefik.Problems(), func(problem string) bool { return !strings.Contains(problem, "Traefik "+unseenVersion) })
			if d.opaque {
				assert.Len(t, problems, 1)
				assert.GreaterOrEqual(t, y.unknown, y.sound/2)
			} else {
				assert.Less(t, y.unknown, (y.sound+y.doubtful+y.unrouted)/10, "what the routers mean has not changed")
			}
		})
	}
}

func (r *round) play(y *tally) {
	r.furnish()
	r.watchAddresses()
	var all []recipe
	for n := range ingressesPerRound {
		name, s := fmt.Sprintf("site%02d", n), pick(r.cook, freeShapes)
		host := name + ".test"
		switch {
		case n == 0:
			s = catchAll
		case n <= 6 && n%2 == 1:
			s = primary
		// Before 3.7 Traefik has no canaries, and the two would compete.
		case n <= 6 && h.Since(r.version, "3.7"):
			s, host = canary, all[n-1].host
		}
		all = append(all, r.cook.fresh(name, host, s))
		if n == racer {
			all[n] = r.cook.racer(false)
		}
	}
	r.stage()
	r.failed = r.gate(objectsOf(all))
	for _, version := range all {
		r.create(r.record(version))
	}
	// No request goes out before there is a Traefik to send it to.
	r.history.Lock()
	r.traefik.Launch()
	r.traefik.WaitForPing()
	r.history.Unlock()

	blamed := r.compare(0, all, nil, y)
	for step := 1; step <= r.steps; step++ {
		r.stepBegan = time.Now()
		// What an Ingress names appears along with edits, and goes when no address is on its way.
		if step%3 != 2 {
			r.setFragile(step%3 == 1)
		}
		if step%3 != 0 {
			all[racer] = r.cook.racer(step%3 == 1)
			r.update(all[racer])
			r.change(all)
		}
		if step%3 == 0 {
			all[racer] = r.cook.racer(false)
			r.remake(all[racer])
		}
		r.failed = r.gate(objectsOf(all))
		blamed = r.compare(step, all, blamed, y)
	}
	y.Lock()
	defer y.Unlock()
	r.history.Lock()
	defer r.history.Unlock()
	y.versions += len(r.history.versions)
	y.addresses += len(r.history.given)
	y.requests += r.requests.Load()
}

// change edits most Ingresses, in the ways that leave Traefik with routers of an earlier version.
func (r *round) change(all []recipe) {
	c, changed := r.cook, false
	for n, version := range all {
		// A canary answers through its primary, so only one of the two changes at a time.
		if changed = !c.oneIn(4) && n != racer && (version.shape != canary || !changed); !changed {
			continue
		}
		switch c.IntN(7) {
		case 0:
			version = c.until(func() recipe { return version })
			r.remake(version)
		case 1:
			version = c.edited(version)
			r.remake(version)
		case 2:
			version = c.fresh(version.name, version.host, version.shape)
			r.remake(version)
			fallthrough
		case 3:
			version = c.edited(version)
			r.update(version)
			time.Sleep(time.Duration(c.IntN(100)) * time.Millisecond)
			fallthrough
		default:
			version = c.edited(version)
			r.update(version)
			// Now it needs a verdict to get an address again.
			if c.oneIn(2) {
				_, err := r.api().Patch(r.Context(), version.name, types.MergePatchType, []byte(`{"status":{"loadBalancer":null}}`), metav1.PatchOptions{}, "status")
				r.Must(err)
			}
		}
		all[n] = version
		// Some changes fall into the same load of Traefik's, and some just after one.
		if c.oneIn(8) {
			time.Sleep(time.Duration(c.IntN(400)) * time.Millisecond)
		}
	}
}

// compare waits until every verdict is what requests show, and returns who is called unrouted.
func (r *round) compare(step int, all []recipe, blamedBefore map[string]bool, y *tally) map[string]bool {
	r.awaitTraefik(step)
	truths := map[string]truth{}
	blamed, everBlamed, unknown := map[string]bool{}, map[string]string{}, map[string]bool{}
	agrees := func() error {
		outcomes, err := r.traefik.Outcomes()
		differences, byName := []error{err}, map[string]h.Outcome{}
		for _, outcome := range outcomes {
			byName[outcome.Name] = outcome
		}
		for _, version := range all {
			outcome := byName[version.name]
			if blamed[version.name] = outcome.Misconfigured && !doubtCodes.MatchString(outcome.Reason); blamed[version.name] {
				everBlamed[version.name] = outcome.Reason
			}
			// Services and middlewares come by other ways than the marks, so a difference is tried again.
			unknown[version.name] = r.disguise != nil && !outcome.Misconfigured && (strings.Contains(outcome.Reason, "does not understand") || outcome.State == "published" && step > 0)
			if found, known := truths[version.name]; !known || !found.explains(outcome) {
				truths[version.name] = r.ask(version)
			}
			if unknown[version.name] = unknown[version.name] && !truths[version.name].explains(outcome); unknown[version.name] {
				continue
			}
			if found := truths[version.name]; !found.explains(outcome) {
				differences = append(differences, fmt.Errorf("requests show %+v, and the plugin says %s, %q: %s", found, outcome.State, outcome.Reason, version))
			}
		}
		return errors.Join(differences...)
	}
	// The clock runs fast, so that a wrong verdict shows even if it lasts for a moment only.
	r.Clock.AdvanceUntil(2*time.Second, agrees)
	r.Holds(func() error {
		r.Clock.Advance(2 * time.Second)
		return agrees()
	})

	past := r.history
	past.Lock()
	past.Unlock() //nolint:staticcheck // Whoever holds it is about to add to asking.
	past.asking.Wait()
	past.Lock()
	defer past.Unlock()
	y.Lock()
	defer y.Unlock()
	faults := past.early
	for _, version := range all {
		found := truths[version.name]
		if unknown[version.name] {
			y.unknown++
		}
		switch {
		case !found.routed:
			y.unrouted++
		case found.doubtful:
			y.doubtful++
		default:
			y.sound++
		}
		if finding, failed := r.failed[version.name]; failed && (!found.routed || found.doubtful) {
			y.caught++
		} else if failed && !found.either {
			faults = append(faults, fmt.Errorf("--check fails an Ingress that works, with %+v: %s", finding, version))
		}
		// Routers of an earlier version may have answered for a moment. A canary's are not its own.
		if waited, given := past.given[version.serial]; given && !found.routed && past.made[version.serial].After(r.stepBegan) && version.shape != canary {
			faults = append(faults, fmt.Errorf("an address came with no route, after %s: %s: %s", waited, found.why, version))
		}
		if reason := everBlamed[version.name]; found.routed && reason != "" && !blamedBefore[version.name] {
			faults = append(faults, fmt.Errorf("an Ingress that answers was called unrouted, %q: %s", reason, version))
		}
	}
	if err := errors.Join(faults...); err != nil {
		r.t.Fatalf("step %d: %v", step, err)
	}
	return blamed
}

// explains reports whether an outcome is the right one.
func (t truth) explains(outcome h.Outcome) bool {
	doubted := outcome.Misconfigured && doubtCodes.MatchString(outcome.Reason)
	if !t.routed {
		return outcome.Misconfigured && !doubted
	}
	return outcome.State == "published" && outcome.Misconfigured == doubted && (doubted == t.doubtful || t.either)
}
