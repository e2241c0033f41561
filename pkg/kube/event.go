package kube

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// maxMessage is the API's limit on an Event's message, in bytes.
const maxMessage = 1024

// unprintable matches what could move the cursor in the terminal of someone who reads an Event.
const unprintable rx.Pattern = `[\pC\x{2028}\x{2029}]+`

// Event is one to be put on an Ingress.
type Event struct {
	Ingress *Ingress
	// Type is Warning or Normal, and Reason is one word.
	Type    string
	Reason  string
	Message string
}

// CreateEvent sends an Event.
func (c *Client) CreateEvent(event *Event) *Failure {
	ingress, now := event.Ingress, time.Now().UTC()
	message := rx.Replace(unprintable, event.Message, " ")
	if len(message) > maxMessage {
		// A route's cause and fix lead, in at most 800 bytes. Other fixes stand at the end.
		message = strings.ToValidUTF8(message[:800]+"..."+message[len(message)-(maxMessage-803):], "")
	}
	quoted, _ := json.Marshal(message)
	// All other text here is names, which Go quotes as JSON does.
	body := fmt.Sprintf(`{"apiVersion":"v1","kind":"Event","metadata":{"name":"%.200s.%x"},"type":%q,"reason":%q,"message":%s,`+
		`"involvedObject":{"apiVersion":"networking.k8s.io/v1","kind":"Ingress","namespace":%q,"name":%[1]q,"uid":%[7]q},`+
		`"source":{"component":"traefik-status-publisher"},"count":1,"firstTimestamp":%[8]q,"lastTimestamp":%[8]q}`,
		ingress.Name, now.UnixNano(), event.Type, event.Reason, string(quoted), ingress.Namespace, ingress.UID, now.Format(time.RFC3339))
	return c.send(&request{verb: "create", resource: events, namespace: ingress.Namespace, body: body, seconds: callSeconds})
}
