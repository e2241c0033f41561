package queue

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func drain(next func() string) string {
	var keys []string
	for key := next(); key != ""; key = next() {
		keys = append(keys, key)
	}
	return strings.Join(keys, " ")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALineHoldsEachKeyOnceInItsOrder(t *testing.T) {
	l := &Line{}
	for _, key := range strings.Fields("c a c b d") {
		l.Add(key, false)
	}
	expect(t, fmt.Sprint(l.Remove("b"), l.Remove("b"), l.Length), "true false 3")
	expect(t, drain(func() string { return l.Next() }), "c a d")
	l.Add("a", false)
	expect(t, drain(func() string { return l.Next() }), "a")
}

func TestAKeyOnlyMovesForward(t *testing.T) {
	l := &Line{}
	for _, key := range strings.Fields("a b c! b! c a c!") {
		l.Add(key[:1], len(key) > 1)
	}
	expect(t, fmt.Sprint(l.Length, l.Urgent), "3 2")
	expect(t, drain(func() string { return l.Next() }), "c b a")
	expect(t, fmt.Sprint(l.Length, l.Urgent), "0 0")
}

func TestAKeyThatWasUrgentOnceDoesNotGoAheadAgain(t *testing.T) {
	l := &Line{}
	l.Add("a", false)
	l.Add("b", true)
	l.Add("c", true)
	l.Remove("b")
	l.Add("b", false)
	expect(t, drain(func() string { return l.Next() }), "c a b")
}

func TestTimersNeverRingEarlyAndHoldOneTimeForAKey(t *testing.T) {
	const ms = time.Millisecond
	timers := NewTimers()
	timers.Set("b", 110*ms)
	timers.Set("a", 190*ms)
	timers.Set("moved", 100*ms)
	timers.Set("moved", 900*ms)
	timers.Set("removed", 100*ms)
	timers.Set("removed", 0)
	expect(t, fmt.Sprint(timers.Expire(109*ms), " ", timers.Next.String()), "[] 200ms")
	expect(t, fmt.Sprint(timers.Expire(200*ms), " ", timers.Next.String()), "[a b] 900ms")
	expect(t, fmt.Sprint(timers.Expire(time.Hour), " ", timers.Next.String()), "[moved] 0s")
	expect(t, fmt.Sprint(len(timers.byKey)+len(timers.byTime)), "0")
}

func TestALimitHalvesOncePerRoundAndGrowsByOne(t *testing.T) {
	l, now := NewLimit(0), time.Hour
	for i := 0; i < 32; i++ {
		l.Answered(now, false, now+2*time.Second)
	}
	expect(t, fmt.Sprint(l.Writes), "16")
	for _, want := range []string{"8", "4", "2", "2"} {
		now += time.Minute
		l.Answered(now, true, now)
		expect(t, fmt.Sprint(l.Writes), want)
	}
	for _, want := range []string{"2", "3", "3", "3", "4"} {
		l.Answered(now, false, now+time.Second)
		expect(t, fmt.Sprint(l.Writes), want)
	}
	for i := 0; i < 1000; i++ {
		l.Answered(now, false, now)
	}
	expect(t, fmt.Sprint(l.Writes), "32")
}

func TestAFixedLimitStays(t *testing.T) {
	l := NewLimit(3)
	l.Answered(time.Second, true, time.Hour)
	for i := 0; i < 10; i++ {
		l.Answered(time.Hour, false, time.Hour)
	}
	expect(t, fmt.Sprint(l.Writes), "3")
}
