package faults

import (
	"os"
	"slices"
	"testing"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestMain(m *testing.M) {
	// These tests spend their time waiting out back-offs and watches, so more can run at once than
	// the harness allows by default. A flag on the command line comes later, and wins.
	os.Args = slices.Insert(os.Args, 1, "-test.parallel=7")
	h.Main(m)
}

// Addresses from the ranges set aside for documentation. Nothing is ever sent to them.
const (
	publicIP = "192.0.2.53"
	movedIP  = "192.0.2.54"
	rivalIP  = "198.51.100.7"
)

const rival = "rival-controller"
