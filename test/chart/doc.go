// Package chart tests the Helm values under examples/ with the real Helm.
//
// Traefik's chart is not in the repository. The tests that need all of it have the build tag "chart".
// The others run on it too, and without it on testdata/standin:
//
//	make test-chart CHART=path/to/traefik
package chart
