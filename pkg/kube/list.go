package kube

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
)

const (
	firstPage = "&limit=500"
	// Most of a large object is garbage once it is decoded. Go would let that pile
	// up to the size of Traefik's whole heap, so it is collected after so many bytes.
	largeObject  = 16 << 10
	largeGarbage = 3 << 20
)

type listMetadata struct{ ResourceVersion, Continue string }

// listing is a list that is being read.
type listing struct {
	begin func()
	item  func(object json.RawMessage) error
	// metadata is that of the last page.
	metadata *listMetadata
	garbage  int
}

// list reads a whole collection, in pages. It names no version, so the result
// is never older than what an earlier watch has seen.
func (c *Client) list(r *request, all *listing) *Failure {
	query, page := r.query, firstPage
	r.verb = "list"
	r.seconds = pageSeconds
	r.read = all.readPage
	all.begin()
	for {
		r.query = query + page
		failure := c.send(r)
		switch {
		case failure == nil && all.metadata.Continue != "":
			page = firstPage + "&continue=" + url.QueryEscape(all.metadata.Continue)
		case failure != nil && failure.Code == http.StatusGone && len(page) > len(firstPage):
			// The page token has expired and could again, so read all at once.
			all.begin()
			page = ""
		default:
			return failure
		}
	}
}

func (l *listing) readPage(body *json.Decoder) error {
	l.metadata = &listMetadata{}
	_, err := body.Token()
	for err == nil && body.More() {
		name, unread := body.Token()
		switch field := fmt.Sprint(name); {
		case unread != nil:
			err = unread
		case field == "metadata":
			err = body.Decode(l.metadata)
		case field == "items":
			err = l.readItems(body)
		default:
			err = body.Decode(new(json.RawMessage))
		}
	}
	if err == nil {
		_, err = body.Token()
	}
	// Other JSON would pass for an empty list, and so for deletions.
	if err == nil && l.metadata.ResourceVersion == "" {
		return errNotAPI
	}
	return err
}

func (l *listing) readItems(body *json.Decoder) error {
	opening, err := body.Token()
	for err == nil && opening != nil && body.More() {
		object := new(json.RawMessage)
		if err = body.Decode(object); err == nil {
			err = l.item(*object)
		}
		if len(*object) > largeObject {
			l.garbage += len(*object)
		}
		if l.garbage > largeGarbage {
			l.garbage = 0
			runtime.GC()
		}
	}
	if err == nil && opening != nil {
		_, err = body.Token()
	}
	return err
}

// items returns the objects that a list request finds. It is for short lists.
func (c *Client) items(r *request) ([]json.RawMessage, *Failure) {
	var found []json.RawMessage
	failure := c.list(r, &listing{
		begin: func() { found = found[:0] },
		item: func(object json.RawMessage) error {
			found = append(found, object)
			return nil
		},
	})
	return found, failure
}

// Namespaces returns the names of the namespaces that match a label selector.
func (c *Client) Namespaces(selector string) ([]string, *Failure) {
	items, failure := c.items(&request{resource: namespaces, selector: selector})
	names := []string{}
	for _, item := range items {
		if object, err := DecodeObject(item); err == nil {
			names = append(names, object.Name)
		}
	}
	return names, failure
}
