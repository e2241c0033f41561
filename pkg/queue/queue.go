// Package queue holds the Ingresses that wait: for a worker, for a time, or for
// a retry. It knows them only by their keys, and has no lock.
//
// Here and in the packages that use it, a time is a duration on the monotonic
// clock, and zero is no time at all.
package queue

// Where a key stands in a Line.
const (
	behind = 1 + iota
	ahead
)

// Line is first in, first out, but for urgent keys, which go ahead of all others. A key is in it at most once. The zero Line is empty.
type Line struct {
	// Length is the number of keys in it, and Urgent of those that are.
	Length, Urgent int

	// front and back may still have the places of keys that were removed.
	front, back []string
	in          map[string]int
}

// Add lines a key up. One that waits already can only move forward.
func (l *Line) Add(key string, urgent bool) {
	if l.Length == 0 {
		l.in = map[string]int{}
	}
	was := l.in[key]
	if was == 0 {
		l.Length++
	}
	if urgent && was != ahead {
		l.in[key] = ahead
		l.front = append(l.front, key)
		l.Urgent++
	} else if was == 0 {
		l.in[key] = behind
		l.back = append(l.back, key)
	}
}

// Remove takes a key out, and reports whether it was in the line.
func (l *Line) Remove(key string) bool {
	was := l.in[key]
	if was == 0 {
		return false
	}
	delete(l.in, key)
	if was == ahead {
		l.Urgent--
	}
	if l.Length--; l.Length == 0 {
		// A long line gives its memory back.
		l.front = nil
		l.back = nil
		l.in = nil
	}
	return true
}

// Next takes out the first key. It returns "" if there is none.
func (l *Line) Next() string {
	key := ""
	for l.Urgent > 0 && l.in[key] != ahead {
		key = l.front[0]
		l.front = l.front[1:]
	}
	for l.Length > 0 && l.in[key] == 0 {
		key = l.back[0]
		l.back = l.back[1:]
	}
	l.Remove(key)
	return key
}
