package report_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const prometheusConfig = `
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs: [{job_name: traefik, honor_labels: true, static_configs: [{targets: [%q]}]}]
`

// prometheus is a real server that has loaded the example rules.
type prometheus struct {
	promv1.API
	t *testing.T
}

// startPrometheus returns once it has scraped the target.
func startPrometheus(t *testing.T, c *h.Cluster, target string) *prometheus {
	t.Helper()
	program, err := h.Programs("prometheus")
	require.NoError(t, err)
	dir, address := t.TempDir(), fmt.Sprint("127.0.0.1:", c.FreePort())
	config := fmt.Appendf(nil, prometheusConfig, inRepository(t, "examples/prometheus/alerts.yaml"), target)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), config, 0o600))

	// Prometheus takes samples from as long ago as half a block.
	cmd := exec.CommandContext(t.Context(), program[0], "--web.listen-address="+address, "--storage.tsdb.min-block-duration=7d", "--storage.tsdb.max-block-duration=7d")
	var log bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{}, &log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // The end of the test's context has killed it.
		if t.Failed() {
			t.Logf("log of Prometheus:\n%s", &log)
		}
	})

	client, err := api.NewClient(api.Config{Address: "http://" + address, Client: direct})
	require.NoError(t, err)
	p := &prometheus{API: promv1.NewAPI(client), t: t}
	c.Eventually(func() error { return p.finds("up == 1") })
	return p
}

// finds returns nil if the query has a result now.
func (p *prometheus) finds(query string) error {
	result, _, err := p.Query(p.t.Context(), query, time.Time{})
	if err == nil && len(result.(model.Vector)) == 0 {
		return fmt.Errorf("no result for %s", query)
	}
	return err
}

func (p *prometheus) alertRules() []promv1.AlertingRule {
	p.t.Helper()
	loaded, err := p.Rules(p.t.Context(), nil)
	require.NoError(p.t, err)
	require.Len(p.t, loaded.Groups, 1)
	var rules []promv1.AlertingRule
	for _, rule := range loaded.Groups[0].Rules {
		rules = append(rules, rule.(promv1.AlertingRule))
	}
	return rules
}

// fired returns a rule's name once for each alert that it fires in a past period: for each series
// that its expression returns every minute for as long as its "for".
func (p *prometheus) fired(rule promv1.AlertingRule, from, to time.Time) []string {
	p.t.Helper()
	result, _, err := p.QueryRange(p.t.Context(), rule.Query, promv1.Range{Start: from, End: to, Step: time.Minute})
	require.NoError(p.t, err)
	var alerts []string
	for _, series := range result.(model.Matrix) {
		var since, last model.Time
		for _, point := range series.Values {
			if point.Timestamp.Sub(last) > time.Minute {
				since = point.Timestamp
			}
			if last = point.Timestamp; last.Sub(since).Seconds() >= rule.Duration {
				alerts = append(alerts, rule.Name)
				break
			}
		}
	}
	return alerts
}
