// Package plugin is the Traefik provider plugin that publishes Traefik's
// address in the status of the Ingresses it serves.
//
// Traefik exits if New fails, so nothing here returns an error. Whatever is
// wrong is logged with its fix, and Traefik goes on routing.
package plugin

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

// Version is the plugin's release.
const Version = "v0.4.0"

// now is the clock of every wait that is not a network time-out.
var now = time.Now

// Config holds the options as Traefik hands them over. They are untyped
// because Traefik exits on a value that does not fit a typed field, and drops
// unknown names silently.
type Config struct {
	Options map[string]interface{} `mapstructure:",remain"`
}

// CreateConfig returns the default configuration.
func CreateConfig() *Config {
	return &Config{}
}

// Provider is the plugin.
type Provider struct {
	config *Config
	alias  string
	ctx    context.Context
	cancel context.CancelFunc
}

// New returns the plugin. Traefik names it plugin-<alias>.
func New(ctx context.Context, config *Config, name string) (*Provider, error) {
	if config == nil {
		config = CreateConfig()
	}
	running, cancel := context.WithCancel(ctx)
	return &Provider{config: config, alias: strings.TrimPrefix(name, "plugin-"), ctx: running, cancel: cancel}, nil
}

// Init does nothing: all work is kept off Traefik's start-up path.
func (p *Provider) Init() error {
	return nil
}

// Provide starts publishing and returns. Only the route check gives Traefik any configuration.
func (p *Provider) Provide(configurations chan<- json.Marshaler) error {
	s := &starter{ctx: p.ctx, configurations: configurations, alias: p.alias, given: p.config.Options, args: os.Args[1:], environ: os.Environ()}
	s.group = &routine.Group{Context: p.ctx, OnPanic: s.notePanic}
	s.group.Repeat(s.step)
	return nil
}

// Stop ends publishing, and leaves every status in place.
func (p *Provider) Stop() error {
	p.cancel()
	return nil
}
