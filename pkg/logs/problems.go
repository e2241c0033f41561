package logs

import (
	"sort"
	"strings"
	"sync"
	"time"
)

// calm is how long a problem must stay away to count as over. A fault that
// comes and goes faster is one problem.
const calm = 10 * time.Second

// Problems holds what is wrong now. Several owners, such as the watches, can
// have the same problem; it is logged when the first meets it and again, as
// resolved, once all are rid of it. It is safe for concurrent use.
//
//bundle:single
type Problems struct {
	log *Logger
	// calmed is called when a problem has lost its last owner.
	calmed func()

	mu      sync.Mutex
	byKey   map[string]*problem
	byOwner map[string]*problem
}

type problem struct {
	message string
	owners  int
	// overAt is set once Settle has found no owner.
	overAt time.Duration
}

// NewProblems returns an empty set that logs to log.
func NewProblems(log *Logger) *Problems {
	return &Problems{log: log, byKey: map[string]*problem{}, byOwner: map[string]*problem{}}
}

// Raise makes the problem named key the one that owner has.
func (p *Problems) Raise(owner, key string, level Level, message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.release(owner)
	found := p.byKey[key]
	if found == nil {
		found = &problem{}
		p.byKey[key] = found
		p.log.Log(level, message)
	}
	found.message = message
	found.owners++
	found.overAt = 0
	p.byOwner[owner] = found
}

// Clear records that owner has no problem.
func (p *Problems) Clear(owner string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.release(owner)
}

func (p *Problems) release(owner string) {
	if held := p.byOwner[owner]; held != nil {
		held.owners--
		delete(p.byOwner, owner)
		if held.owners == 0 && p.calmed != nil {
			p.calmed()
		}
	}
}

// OnCalm sets the function that is told when Settle has work again. It must not block.
func (p *Problems) OnCalm(calmed func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calmed = calmed
}

// Settle logs and forgets the problems that are over. It reports whether others may be soon, and it is to be called again.
func (p *Problems) Settle(now time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	calming := false
	for key, found := range p.byKey {
		if found.owners == 0 && found.overAt == 0 {
			found.overAt = now + calm
		}
		if found.owners == 0 && now >= found.overAt {
			delete(p.byKey, key)
			p.log.Log(Info, "Resolved: "+strings.Split(found.message, "; ")[0])
		} else if found.owners == 0 {
			calming = true
		}
	}
	return calming
}

// List returns the messages of the current problems, sorted.
func (p *Problems) List() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	messages := []string{}
	for _, found := range p.byKey {
		if found.owners > 0 {
			messages = append(messages, found.message)
		}
	}
	sort.Strings(messages)
	return messages
}

// NotePanic logs a caught panic, once for as long as panics keep coming.
func (p *Problems) NotePanic(value, version string) {
	p.Raise("panic", "panic", Error, "recovered from a fault in the plugin ("+value+"); it carries on; please report this with its version, "+version)
	p.Clear("panic")
}
