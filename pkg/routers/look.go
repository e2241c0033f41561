package routers

import (
	"encoding/json"
	"strings"
	"time"
)

// Look has the Ingresses judged by a list of routers, as a Poller would. It is for the simulator.
func (c *Checker) Look(list string, now time.Duration) error {
	t := newTable(c.lookups.Options, func(_ string, _ func(*json.Decoder) error) error { return nil })
	err := t.read(httpList, json.NewDecoder(strings.NewReader(list)))
	c.check(t, now, now)
	c.lookups.explain(now-c.wait, now)
	return err
}
