package engine

import (
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

func TestRareOutsideChangesAreAlwaysRepaired(t *testing.T) {
	f := published(t)
	for i := 0; i < 6; i++ {
		f.setStatus("shop", theirs, "someone")
		f.pass(0)
		f.want("shop", public, decide.Published)
		f.pass(6 * time.Minute)
	}
	f.wantLogged(7, "apps/shop: published")
}

func TestAnotherWriterIsTriedAgainHourly(t *testing.T) {
	f := published(t)
	f.fight(theirs, "rival", time.Hour, 20*time.Second)
	f.want("shop", theirs, decide.Contested)
	f.wantWrites(3)
	f.fight(theirs, "rival", 10*time.Minute, 5*time.Second)
	f.wantWrites(6)
	f.wantLogged(1, "contested: rival keeps replacing")
}

func TestAContestIsTriedAgainWhenTheSpecOrOurAddressesChange(t *testing.T) {
	f := published(t)
	f.fight(theirs, "rival", time.Minute, time.Second)
	f.setClass("shop", "traefik")
	f.fight(theirs, "rival", time.Minute, time.Second)
	f.wantWrites(4)
	f.service("public", "1", "LoadBalancer", "192.0.2.9")
	f.fight(theirs, "rival", time.Minute, time.Second)
	f.wantWrites(5)
}

func TestAnEmptiedStatusIsTriedEveryMinuteAndWhenAPeerGoes(t *testing.T) {
	f := published(t)
	f.replicas("self", "z:unready")
	f.fight("", "", 190*time.Second, time.Second)
	f.want("shop", "", decide.Contested)
	f.wantWrites(6)
	f.pass(time.Second)
	f.replicas("self")
	f.pass(0)
	f.want("shop", public, decide.Published)
	f.wantLogged(1, "contested")
}

func TestAClasslessIngressKeepsOnlyAStrangersAddress(t *testing.T) {
	for writer, taken := range map[string]bool{"cloud": false, "": false, "traefik": true, "traefik-hub": true, kube.ManagerPrefix + "a/b": true} {
		f := newFixture(t)
		f.ingresses["shop"] = &ingress{namespace: "apps", ip: theirs, writer: writer}
		f.deliver("shop")
		f.pass(3 * time.Hour)
		if taken {
			f.want("shop", public, decide.Published)
		} else {
			f.want("shop", theirs, decide.Contested)
		}
	}
}
