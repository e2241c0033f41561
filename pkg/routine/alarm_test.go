package routine

import (
	"context"
	"fmt"
	"testing"
	"time"
)

func TestAnAlarmRingsAtOnceThenAtItsLastTimeThenWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	a := NewAlarm(ctx)
	a.Wait()

	start := time.Now()
	a.Set(time.Hour)
	a.Set(20 * time.Millisecond)
	a.Wait()
	if waited := time.Since(start); waited < 20*time.Millisecond {
		t.Errorf("it rang after %v", waited)
	}

	a.Set(time.Hour)
	time.AfterFunc(10*time.Millisecond, func() { cancel() })
	a.Wait()
	a.Set(time.Hour)
	a.Wait()
	if ctx.Err() == nil {
		t.Error("it rang before its context ended")
	}
}

func TestALockIsHeldWhileLeavingAndReleasedDespiteAPanic(t *testing.T) {
	l := &Lock{Now: func() time.Duration { return time.Hour }}
	l.Leaving = func() { panic(fmt.Sprint("free: ", l.Mutex.TryLock())) }
	if now := l.Enter(); now != time.Hour {
		t.Errorf("the time is %v", now)
	}
	if caught := Try(func() { l.Leave() }); caught != "panic: free: false" || !l.Mutex.TryLock() {
		t.Errorf("caught %q, or the lock is still held", caught)
	}
}
