package routine

import (
	"context"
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

func TestLeavingALockRingsItsAlarm(t *testing.T) {
	l := &Lock{Now: func() time.Duration { return time.Hour }, Changed: NewAlarm(context.Background())}
	l.Changed.Wait()
	if now := l.Enter(); now != time.Hour || l.Mutex.TryLock() {
		t.Errorf("the time is %v, or the lock is free", now)
	}
	l.Leave()
	l.Changed.Wait()
	if !l.Mutex.TryLock() {
		t.Error("the lock is still held")
	}
}
