package routine

import (
	"sync"
	"time"
)

// Lock guards state that never reads the clock or starts anything itself.
//
//bundle:single
type Lock struct {
	// Mutex alone is for those who change nothing.
	Mutex sync.Mutex
	Now   func() time.Duration
	// Changed wakes whoever starts what a change has made due.
	Changed *Alarm
}

// Enter takes the lock, and returns the time.
func (l *Lock) Enter() time.Duration {
	now := l.Now()
	l.Mutex.Lock()
	return now
}

// Leave releases the lock.
func (l *Lock) Leave() {
	l.Changed.timer.Reset(0)
	l.Mutex.Unlock()
}
