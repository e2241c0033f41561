package routers

import (
	"context"
	"fmt"
	"testing"
	"time"
)

func TestACertificateThatIsListedBeforeItIsShownGetsOneMoreTrySoon(t *testing.T) {
	shop, now := visit{host: "shop.test", entryPoint: "websecure"}, time.Hour
	// No connection can be made to an address without a port.
	c := &certificates{doors: map[string]*door{"websecure": {address: "127.0.0.1"}}, known: map[visit]*handshake{}}
	for i := 0; i < 1000; i++ {
		c.known[visit{host: fmt.Sprint(i)}] = &handshake{}
	}
	last := &handshake{fault: "a certificate for another name", due: now + time.Hour}
	c.known[shop] = last
	c.take(`["shop.test"]`, now)
	if last.due != now {
		t.Fatalf("it is due in %v", last.due-now)
	}
	c.repeat(context.Background(), shop, last, now)
	if last.due != now+switching {
		t.Errorf("the second try is in %v", last.due-now)
	}
	c.repeat(context.Background(), shop, last, now)
	if last.due <= now+calmest {
		t.Errorf("the third is in %v, and does not wait for its share", last.due-now)
	}
}
