// Package queue holds the Ingresses that wait: for a worker, for a time, or for
// a retry. It knows them only by their keys, and has no lock.
//
// Here and in the packages that use it, a time is a duration on the monotonic
// clock, and zero is no time at all.
package queue

// Line is first in, first out. A key is in it at most once. The zero Line is empty.
type Line struct {
	// Length is the number of keys in it.
	Length int

	// order may still have the places of keys that were removed.
	order []string
	in    map[string]bool
}

// Add puts a key at the end, unless it is in the line.
func (l *Line) Add(key string) {
	if l.Length == 0 {
		l.in = map[string]bool{}
	}
	if !l.in[key] {
		l.in[key] = true
		l.order = append(l.order, key)
		l.Length++
	}
}

// Remove takes a key out, and reports whether it was in the line.
func (l *Line) Remove(key string) bool {
	if !l.in[key] {
		return false
	}
	delete(l.in, key)
	if l.Length--; l.Length == 0 {
		// A long line gives its memory back.
		l.order = nil
		l.in = nil
	}
	return true
}

// Next takes out the first key. It returns "" if there is none.
func (l *Line) Next() string {
	for l.Length > 0 {
		key := l.order[0]
		l.order = l.order[1:]
		if l.Remove(key) {
			return key
		}
	}
	return ""
}

// Work is a line in which urgent keys go ahead of all others.
type Work struct {
	urgent *Line
	bulk   *Line
}

// NewWork returns an empty one.
func NewWork() *Work {
	return &Work{urgent: &Line{}, bulk: &Line{}}
}

// Add lines a key up. One that waits already can only move forward.
func (w *Work) Add(key string, urgent bool) {
	if urgent {
		w.bulk.Remove(key)
		w.urgent.Add(key)
	} else if !w.urgent.in[key] {
		w.bulk.Add(key)
	}
}

// Remove takes a key out, and reports whether it was in the line.
func (w *Work) Remove(key string) bool {
	return w.urgent.Remove(key) || w.bulk.Remove(key)
}

// Next takes out the first key. It returns "" if there is none.
func (w *Work) Next() string {
	if w.urgent.Length > 0 {
		return w.urgent.Next()
	}
	return w.bulk.Next()
}

// Waiting reports whether any key waits, or without bulk any urgent one.
func (w *Work) Waiting(bulk bool) bool {
	return w.urgent.Length > 0 || (bulk && w.bulk.Length > 0)
}
