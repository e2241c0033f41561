package kube

import (
	"encoding/json"
	"net/url"
)

// The names in this file are released API that the plugin itself does not use.

// Mirror is a Stream that hands on each list whole.
type Mirror struct {
	Client    *Client
	Resource  Resource
	Namespace string
	Selector  string
	// Optional marks a collection that some roles do not grant.
	Optional bool

	// Replace is given the whole collection, never a part of it.
	Replace func(objects []json.RawMessage) error
	// Update and Health are a Stream's Event and Health.
	Update func(object json.RawMessage, deleted bool) error
	Health func(failure *Failure)

	stream *Stream
	items  []json.RawMessage
}

// Step lists if that is due, watches once, and pauses after a failure.
// It returns true, to be repeated.
func (m *Mirror) Step() bool {
	m.streamed().Step()
	return true
}

func (m *Mirror) streamed() *Stream {
	if m.stream == nil {
		m.stream = &Stream{
			Client: m.Client, Source: Source{Resource: m.Resource, Namespace: m.Namespace}, Selector: m.Selector, Optional: m.Optional,
			Begin: m.begin, Item: m.item, End: m.end, Event: m.event, Health: m.Health,
		}
	}
	return m.stream
}

func (m *Mirror) begin() {
	m.items = []json.RawMessage{}
}

func (m *Mirror) item(object json.RawMessage) error {
	m.items = append(m.items, object)
	return nil
}

func (m *Mirror) end() error {
	items := m.items
	m.begin()
	return m.Replace(items)
}

func (m *Mirror) event(object json.RawMessage, deleted bool) (string, error) {
	version := versionOf(object)
	if version == "" {
		return "", errNotAPI
	}
	err := m.Update(object, deleted)
	return version, err
}

// Selects reports whether a label selector matches an Ingress now, in the
// server's judgement.
func (c *Client) Selects(selector string, ingress *Ingress) (bool, *Failure) {
	query := url.Values{}
	query.Set("labelSelector", selector)
	query.Set("fieldSelector", "metadata.name="+ingress.Name)
	names, failure := c.names(&request{verb: "list", resource: Ingresses, namespace: ingress.Namespace, query: query})
	return len(names) > 0, failure
}

// Apply puts an object into the Store, or takes it out.
func (s *Store) Apply(object json.RawMessage, deleted bool) error {
	decoded, err := DecodeObject(object)
	if err == nil {
		s.Put(decoded, deleted)
	}
	return err
}
