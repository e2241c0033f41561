package main

import (
	"cmp"
	"slices"
	"time"
)

// median takes the greater of the middle two of an even number.
func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// each takes one figure from every sample.
func each[S, T any](samples []S, figure func(S) T) []T {
	values := make([]T, len(samples))
	for i, sample := range samples {
		values[i] = figure(sample)
	}
	return values
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
