package routine

import (
	"context"
	"time"
)

// Alarm lets one goroutine sleep until a time that any other can change. Unlike
// a select, it is safe under Yaegi.
type Alarm struct {
	ctx   context.Context
	timer *time.Timer
}

// NewAlarm returns one that rings at once, and again when ctx ends.
func NewAlarm(ctx context.Context) *Alarm {
	a := &Alarm{ctx: ctx, timer: time.NewTimer(0)}
	context.AfterFunc(ctx, func() { a.Set(0) })
	return a
}

// Set makes it ring after d, in place of any time set before.
func (a *Alarm) Set(d time.Duration) {
	a.timer.Reset(d)
}

// Wait returns when it rings.
func (a *Alarm) Wait() {
	if a.ctx.Err() == nil {
		<-a.timer.C
	}
}
