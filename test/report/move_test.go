package report_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestThePageShowsHowFarAMoveIs(t *testing.T) {
	chromium := findChromium(t)
	s := installed(t)
	s.IngressClass("nginx", h.NginxController)
	moved, held := s.Ingresses("shop", 26, h.Class("nginx")), s.Ingresses("secure", 10, h.Class("nginx"), h.TLS("absent"))
	for _, ingress := range append(moved, held...) {
		ingress.SetStatus("nginx-ingress-controller", h.NginxAddress)
	}
	s.Ingresses("ours", 11)
	s.traefik = s.release.Run(h.Traefik{InCluster: true, Listen: true, FakeClock: true, Options: []string{"ingressNGINX=true"}, Flags: []string{"--providers.kubernetesingressnginx=true"}})
	for _, ingress := range held {
		s.traefik.Faults(ingress, "waiting", "(wrong-certificate)")
	}
	s.shows(t, samples{`move_ingresses{stage="moved"}`: 26, `move_ingresses{stage="held"}`: 10, `held_moves{cause="wrong-certificate"}`: 10})

	b, home := startBrowser(t, chromium), "http://"+s.traefik.Listen+"/"
	b.load(chromedp.Navigate(home))
	require.Equal(t, []string{"26 moved, 0 free to move, 10 held (wrong-certificate 10), 0 outside moveSelector. The old controller must stay."}, b.texts("#move p"))
	classes := strings.Join(b.texts("td.class"), " ")
	require.Equal(t, []int{36, 11}, []int{strings.Count(classes, "nginx"), strings.Count(classes, "traefik")})
	for stage, count := range map[string]int{"moved": 26, "held": 10} {
		tab := fmt.Sprintf(`nav a[href*="state=%s#"]`, stage)
		require.Equal(t, []string{fmt.Sprint(stage, " ", count)}, b.texts(tab))
		b.click(tab)
		require.Len(t, b.texts(names), count)
	}

	t.Log("a search finds an Ingress from any tab, however its host was pasted")
	for _, text := range []string{"shop-2.apps.test/api", "shop-2.apps.test:443", "https://shop-2.apps.test:443/a?b", "apps/shop-2"} {
		b.load(chromedp.Navigate(home + "?state=held"))
		b.load(chromedp.SendKeys(chromedp.CSS("input[type=search]"), text), chromedp.Click(chromedp.CSS("form button")))
		require.Equal(t, []string{"apps/shop-2"}, b.texts(names), text)
	}
	b.click(names + " a")
	require.Equal(t, []string{"apps/shop-2"}, b.texts(names))

	t.Log("at any width the reason can be read")
	for _, width := range []int64{800, 1030, 1200} {
		require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 800)))
		b.load(chromedp.Navigate(home))
		require.LessOrEqual(t, evaluate[int64](b, "document.documentElement.scrollWidth"), width)
		require.Greater(t, evaluate[int](b, "document.querySelector('#ingresses tbody td:last-child').offsetWidth"), 200)
	}
}

func TestThePageListsEachKindOfProblem(t *testing.T) {
	chromium := findChromium(t)
	s := installed(t)
	for n := range 55 {
		s.Ingress(fmt.Sprint("lost-", n), h.Paths("/", fmt.Sprint("absent-", n)))
	}
	odd := s.Ingress("odd", h.Annotation("traefik.ingress.kubernetes.io/router.colour", "blue"))
	odd.Freeze(metav1.StatusReasonInvalid)
	s.traefik = s.release.Run(h.Traefik{Listen: true, FakeClock: true})
	s.traefik.Faults(odd, "failed", "(unknown-annotation)")
	s.shows(t, samples{"problems": 57})

	b, home := startBrowser(t, chromium), "http://"+s.traefik.Listen+"/"
	for _, code := range []string{"unknown-annotation", "write-refused"} {
		b.load(chromedp.Navigate(home))
		require.Contains(t, strings.Join(b.texts(".problem")[:3], "\n"), "("+code+")")
		b.click(fmt.Sprintf(`.problem a[href^="?q=%s"]`, url.QueryEscape(code)))
		require.Equal(t, []string{"apps/odd"}, b.texts(names))
	}
}

func TestThePageOfADryRunSaysWhatWouldHappen(t *testing.T) {
	chromium := findChromium(t)
	s := installed(t)
	unrouted := s.Ingress("unrouted", h.Paths("/", "absent"))
	pod := s.release.Pod(h.Placement{})
	live := pod.Start(h.Traefik{Options: []string{"routeCheck=off"}})
	unrouted.Gets(publicIP)
	live.Stop()
	b := startBrowser(t, chromium)
	page := func(traefik *h.Replica) string {
		b.load(chromedp.Navigate("http://" + traefik.Listen + "/"))
		return b.texts("body")[0]
	}

	traefik := pod.Start(h.Traefik{Listen: true, FakeClock: true, Options: []string{"dryRun=true"}})
	traefik.Faults(unrouted, "pending", "would get the error")
	require.NotContains(t, page(traefik), "ports")

	s.service.Edit(h.ClusterIP)
	s.Clock.AdvanceUntil(time.Second, func() error {
		if !strings.Contains(page(traefik), "after a wait of five minutes, would replace "+publicIP) {
			return fmt.Errorf("the page does not tell of the wait")
		}
		return nil
	})
	traefik.Stop()

	traefik = pod.Start(h.Traefik{Listen: true, Options: []string{"dryRun=true", "source=nowhere"}})
	s.Eventually(func() error { _, err := traefik.Page("/"); return err })
	require.Contains(t, page(traefik), "dry run")
	require.NotContains(t, page(traefik), "would change")
}
