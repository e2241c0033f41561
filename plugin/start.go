package plugin

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/publish"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/report"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// starter wires the packages together.
//
//bundle:single
type starter struct {
	ctx            context.Context
	group          *routine.Group
	alias          string
	given          map[string]interface{}
	args           []string
	environ        []string
	configurations chan<- json.Marshaler

	log        *logs.Logger
	problems   *logs.Problems
	publisher  *publish.Publisher
	connection static.Connection
	failures   int
	origin     time.Time
}

// step reports whether to try again: a missing token or CA file may yet come.
func (s *starter) step() bool {
	if s.publisher == nil && !s.prepare() {
		return false
	}
	client, err := kube.Connect(s.ctx, s.connection, Version)
	if err != nil {
		s.problems.Raise("connect", "connect", logs.Error, err.Error())
		s.failures++
		routine.Sleep(s.ctx, backoff(s.failures))
		return true
	}
	s.problems.Clear("connect")
	// Its time follows the monotonic clock, and starts far from zero, which stands for no time.
	s.origin = now().Add(-24 * time.Hour)
	s.publisher.Start(s.ctx, client, s.provide, func() time.Duration { return now().Sub(s.origin) })
	return false
}

func backoff(failures int) time.Duration {
	return routine.Backoff(failures, routine.MaxBackoff)
}

// prepare reads the configuration, and reports whether there is work to do.
func (s *starter) prepare() bool {
	o := readOptions(s.alias, s.given)
	traefik, unreadable := static.Load(s.args, s.environ)
	s.log = logs.New(traefik.Log)
	s.problems = logs.NewProblems(s.log)
	if !o.enabled || s.switchedOff(traefik.Source) {
		s.log.Log(logs.Info, "traefik-status-publisher "+Version+" is turned off")
		return false
	}

	o.fitTo(traefik, unreadable)
	rules := o.settings.Options.Rules
	o.settings.Log = s.log
	o.settings.Problems = s.problems
	s.publisher = publish.New(o.settings)
	if o.listen != "" {
		s.serve(o.listen)
	}
	if len(o.errors) > 0 {
		s.problems.Raise("options", "options", logs.Error, strings.Join(o.errors, ". Also, ")+". Nothing is written until Traefik restarts with that corrected")
		return false
	}

	for _, warning := range o.warnings {
		s.problems.Raise(warning, warning, logs.Warn, warning)
	}
	if provider := rules.Traefik.NGINX; provider != nil && rules.NGINX {
		s.connection = provider.Connection
		s.noteBuiltin(provider.Publisher, nginxFix(provider), rules.DryRun)
	}
	if provider := rules.Traefik.Ingress; provider != nil {
		s.connection = provider.Connection
		s.noteBuiltin(provider.Publisher, ingressFix(provider), rules.DryRun)
	}
	return true
}

// switchedOff finds --providers.plugin.<alias>=false, or the same as a variable,
// which Traefik does not pass on when the plugin has any other option.
func (s *starter) switchedOff(source string) bool {
	settings, name := s.args, "providers.plugin."+s.alias
	if source == static.Environment {
		settings, name = s.environ, "TRAEFIK_PROVIDERS_PLUGIN_"+s.alias
	} else if source != static.Flags {
		return false
	}
	off := false
	for i, setting := range settings {
		key, text, joined := strings.Cut(strings.TrimLeft(setting, "-"), "=")
		if strings.EqualFold(key, name) {
			if !joined && i+1 < len(settings) {
				text = settings[i+1]
			}
			on, err := strconv.ParseBool(strings.ToLower(text))
			off = err == nil && !on
		}
	}
	return off
}

func (s *starter) provide(configuration json.RawMessage) {
	var message json.Marshaler = configuration
	configurations := s.configurations
	configurations <- message
}

// serve keeps trying for the port, which an old pod on the same host may hold.
func (s *starter) serve(address string) {
	failures := 0
	s.group.Repeat(func() bool {
		err := report.Serve(s.ctx, address, s.publisher.Snapshot, func() { s.problems.Clear("listen") })
		if err == nil {
			return false
		}
		s.problems.Raise("listen", "listen", logs.Error, "cannot serve the status page ("+err.Error()+"); publishing goes on; set the option listen to a free address")
		failures++
		routine.Sleep(s.ctx, backoff(failures))
		return true
	})
}

func (s *starter) notePanic(value string) {
	if s.problems == nil {
		s.problems = logs.NewProblems(logs.New(static.Log{}))
	}
	s.problems.NotePanic(value, Version)
}
