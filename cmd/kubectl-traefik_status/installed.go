package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

const forwardPatience = 15 * time.Second

// statement is what the installed plugin says of an Ingress.
type statement struct {
	// State is empty where an Event does not tell it.
	State         decide.State `json:"state"`
	Reason        string       `json:"reason"`
	Misconfigured bool         `json:"misconfigured"`
}

// askPlugin reads the installed plugin's page if it has one, or else its Events.
func (f *forecaster) askPlugin(ctx context.Context, traefik *install, listen string, sendsEvents bool) error {
	if listen != "" {
		page, err := f.server.statusOf(ctx, traefik.pod, listen)
		if err == nil {
			f.takePage(page)
			return nil
		}
		f.note(sentence("the plugin's own page cannot be read through a port-forward: " + err.Error()))
	}
	if sendsEvents {
		return f.readEvents(ctx)
	}
	f.note("The plugin's own reasons cannot be shown; turn on its option events, or listen, which takes the right to port-forward.")
	return nil
}

func (f *forecaster) takePage(page *snapshot.Snapshot) {
	for _, row := range page.Ingresses {
		f.made.said[row.Namespace+"/"+row.Name] = &statement{State: row.State, Reason: row.Reason, Misconfigured: row.Misconfigured}
	}
	for _, problem := range page.Problems {
		if why, cannot := strings.CutPrefix(problem, "the route check cannot work: "); cannot {
			f.blind, _, _ = strings.Cut(why, ", or set routeCheck=off")
		}
	}
}

// readEvents takes the plugin's last Event on each Ingress.
func (f *forecaster) readEvents(ctx context.Context) error {
	last := map[string]*corev1.Event{}
	for _, namespace := range f.namespaces() {
		err := each(ctx, f.server, events, namespace, func(event *corev1.Event) {
			// Their names end in the time, so the list has those of an Ingress in their order.
			last[string(event.InvolvedObject.UID)] = event
		}, param{"fieldSelector", "source=traefik-status-publisher"})
		if denied(err) {
			f.note(sentence(err.Error() + ", so the plugin's own reasons cannot be shown"))
		} else if err != nil {
			return err
		}
	}
	for _, ingress := range f.all {
		if event := last[ingress.UID]; event != nil && event.Type == corev1.EventTypeWarning {
			said := &statement{Reason: event.Message, Misconfigured: event.Reason == "Misconfigured"}
			if !said.Misconfigured {
				said.State = decide.State(strings.ToLower(event.Reason))
			} else if strings.Contains(event.Message, "DNS stays with the other controller") {
				said.State = decide.Waiting
			}
			f.made.said[ingress.Key()] = said
		}
	}
	return nil
}

// statusOf gets /status.json from a pod, where the plugin usually listens on loopback alone.
func (a *api) statusOf(ctx context.Context, pod *corev1.Pod, listen string) (*snapshot.Snapshot, error) {
	ctx, stop := context.WithTimeout(ctx, forwardPatience)
	defer stop()
	_, port, _ := net.SplitHostPort(listen) // the plugin has checked it
	transport, upgrader, err := spdy.RoundTripperFor(a.config)
	if err != nil {
		return nil, err
	}
	dialer := spdy.NewDialer(upgrader, &http.Client{Transport: transport}, http.MethodPost, a.request(pods, pod.Namespace).Name(pod.Name).SubResource("portforward").URL())
	ready, failed := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddressesWithContext(ctx, dialer, []string{"127.0.0.1"}, []string{"0:" + port}, ready, io.Discard, io.Discard)
	if err != nil {
		return nil, err
	}
	go func() { failed <- forwarder.ForwardPorts() }()
	select {
	case <-ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-failed:
		return nil, fmt.Errorf("pod %s: %w", pod.Name, err)
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/status.json", ports[0].Local), nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: &http.Transport{}}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	page := &snapshot.Snapshot{}
	return page, json.NewDecoder(response.Body).Decode(page)
}
