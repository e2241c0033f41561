package peers

import (
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// sample is how many pods are read, beyond the first of each ReplicaSet. A
// DaemonSet may have hundreds, and each of them would read all the others.
const sample = 3

const turnedOff rx.Pattern = `providers\.plugin\.[^.= ]+(=false|\.enabled=false|\.dryrun=true)`

// publishers tells for which providers a pod runs Traefik's own publisher.
type publishers struct {
	ingress bool
	nginx   bool
	// unplugged means that it has no plugin that writes.
	unplugged bool
}

// readPods asks for a sample of the others' pods, and takes in those that have come.
func (p *Peers) readPods(view *kube.View, others []string, s *Standing, now time.Duration) {
	p.Unread = []kube.Endpoint{}
	owners := map[string]bool{}
	for i, name := range others {
		m := p.members[name]
		owner := name[:strings.LastIndex(name, "-")+1]
		// Only those who may write next look at every pod that comes after them.
		newcomer := s.Rank < lastRank && m.joined == p.round && p.members[view.Self.Pod] != nil && m.joined > p.members[view.Self.Pod].joined
		if m.askedAt == 0 && (i < sample || newcomer || (!owners[owner] && len(owners) < sample)) {
			m.askedAt = now
		}
		owners[owner] = true
		if m.askedAt == 0 || m.pod != nil {
			continue
		}
		if _, read := view.Pods[m.endpoint.UID]; !read {
			p.Unread = append(p.Unread, m.endpoint)
			s.NotBefore = queue.Later(s.NotBefore, m.askedAt+turn)
		} else if pod := view.Pods[m.endpoint.UID]; pod != nil {
			m.pod = pod
			m.publishers = publishersOf(pod)
		}
	}
}

// publishersOf returns nil if the pod does not show them.
func publishersOf(pod *kube.Pod) *publishers {
	for _, container := range pod.Containers {
		args := container.Args
		if len(container.Command) > 0 {
			args = append(append([]string{}, container.Command[1:]...), args...)
		}
		if config := static.FromFlags(args); config.Ingress != nil || config.NGINX != nil {
			flags := strings.ToLower(strings.Join(args, " "))
			return &publishers{unplugged: !strings.Contains(flags, "providers.plugin.") || rx.Has(turnedOff, flags), ingress: config.Ingress != nil && config.Ingress.Publisher != "", nginx: config.NGINX != nil && config.NGINX.Publisher != ""}
		}
	}
	return nil
}
