package kube

import "encoding/json"

// Annotations decodes its annotations, which few callers need. A slim Ingress has none.
func (i *Ingress) Annotations() map[string]string {
	var wire struct {
		Metadata struct{ Annotations map[string]string }
	}
	_ = json.Unmarshal(i.object, &wire)
	return wire.Metadata.Annotations
}
