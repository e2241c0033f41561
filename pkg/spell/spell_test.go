package spell

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	known := []string{"traefik", "web", "websecure", "ipFamily"}
	for text, want := range map[string]string{
		"treafik": "traefik", "trafik": "traefik", "traeffik": "traefik", "IPFAMILY": "ipFamily", "websecur": "websecure", "wb": "web",
		"nginx": "", "haproxy": "", "": "", strings.Repeat("traefik", 1000): "",
	} {
		if got := Nearest(text, known); got != want {
			t.Errorf("%.20q: got %q, want %q", text, got, want)
		}
	}
}
