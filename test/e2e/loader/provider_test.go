package loader_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path"
	"reflect"
	"strings"
	"syscall"

	"github.com/traefik/yaegi/interp"
	"github.com/traefik/yaegi/stdlib"
	"sigs.k8s.io/yaml"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// starter calls the plugin as Traefik does, and returns its Stop.
const starter = `package starter

import (
	"context"
	"encoding/json"

	plugin %q
)

func Start(options map[string]interface{}, configurations chan<- json.Marshaler) func() error {
	config := plugin.CreateConfig()
	config.Options = options
	provider, err := plugin.New(context.Background(), config, "plugin-statuspublisher")
	if err == nil {
		err = provider.Init()
	}
	if err == nil {
		err = provider.Provide(configurations)
	}
	if err != nil {
		panic(err.Error())
	}
	return func() error { return provider.Stop() }
}
`

// runProvider interprets the plugin in the working directory, until SIGTERM.
func runProvider() error {
	options := map[string]any{}
	for _, arg := range os.Args[1:] {
		if option, ours := strings.CutPrefix(arg, "--providers.plugin.statuspublisher."); ours {
			name, value, _ := strings.Cut(option, "=")
			options[name] = value
		}
	}
	yaegi := interp.New(interp.Options{GoPath: "./plugins-local/", Env: os.Environ()})
	if err := yaegi.Use(stdlib.Symbols); err != nil {
		return err
	}
	text, err := os.ReadFile(path.Join("plugins-local/src", h.Module, ".traefik.yml"))
	if err != nil {
		return err
	}
	var manifest struct{ Import string }
	if err := yaml.Unmarshal(text, &manifest); err != nil {
		return err
	}
	if _, err := yaegi.Eval(fmt.Sprintf(starter, manifest.Import)); err != nil {
		return err
	}
	start, err := yaegi.Eval("starter.Start")
	if err != nil {
		return err
	}
	ctx, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer cancel()
	var configurations chan<- json.Marshaler = make(chan json.Marshaler, 1)
	stop := start.Call([]reflect.Value{reflect.ValueOf(options), reflect.ValueOf(configurations)})[0]
	<-ctx.Done()
	err, _ = stop.Call(nil)[0].Interface().(error)
	return err
}
