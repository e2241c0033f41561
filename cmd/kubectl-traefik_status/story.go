package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

// stories tells of each Ingress who serves it, by which Service, at which address, and why.
func (p *printer) stories(made *forecast) {
	for i := range made.Ingresses {
		if i > 0 {
			fmt.Fprintln(p)
		}
		p.story(made, &made.Ingresses[i])
	}
	// Each story has told its own cause.
	p.remarks(made.Problems[:len(made.missing)+len(made.Install)], made.Notes)
}

func (p *printer) story(made *forecast, row *snapshot.Ingress) {
	known := made.detailOf(row)
	say := func(c colour, label, text string) {
		if text != "" {
			p.paragraph(c, fmt.Sprintf("%-14s", label+":"), text)
		}
	}
	say(bold, "Ingress", row.Namespace+"/"+row.Name)
	say(none, "Hosts", strings.Join(row.Hosts, ", "))
	say(none, "Class", cmp.Or(known.ingress.Class(), "<none>"))
	say(none, "Served by", servedBy(made.Traefik, known))
	if known.plan != nil {
		say(none, "Entry points", strings.Join(known.plan.EntryPoints, ", "))
		say(none, "Service", strings.Join(known.plan.Services, ", "))
		say(none, "Passed over", strings.Join(known.plan.PassedOver, ", "))
	}
	has := strings.ReplaceAll(hostList(row.Current), ",", ", ")
	if known.ingress.Writer != "" {
		has += ", written by " + known.ingress.Writer
	}
	say(none, "Has", has)
	kind := changeOf(row, known)
	say(bold, "Would get", strings.ReplaceAll(wouldGet(row, kind), ",", ", "))
	if kind == toOtherPorts {
		say(none, "Change", portChange(row, known))
	}
	if kind == toPrivate {
		say(red, "Beware", "its public address would give way to a private one, in DNS too if that follows the status")
	}
	c := none
	if row.Cause != "" || row.State == decide.Waiting {
		c = red
	}
	say(c, "Why", reasonOf(row))
	if said := made.Installed[known.ingress.Key()]; said != nil {
		say(none, "Plugin says", strings.TrimPrefix(string(said.State)+": "+said.Reason, ": "))
	}
}

// portChange words a change that leaves the addresses as they are.
func portChange(row *snapshot.Ingress, known *detail) string {
	const stays = "its address stays, and so does DNS; "
	if !strings.Contains(row.Reason, decide.OnlyPorts) {
		return stays + "only the error that a status can have beside its ports comes or goes"
	}
	return stays + "only the ports that its status lists change, from " + portsOf(known.ingress.Addresses()) + " to " + portsOf(known.plan.Addresses)
}

func portsOf(addresses []kube.Address) string {
	var ports []string
	for _, address := range addresses {
		for _, port := range address.Ports {
			if text := fmt.Sprint(port.Port, "/", port.Protocol); !slices.Contains(ports, text) {
				ports = append(ports, text)
			}
		}
	}
	return cmp.Or(strings.Join(ports, ", "), "none")
}

func servedBy(traefik string, known *detail) string {
	switch {
	case known.verdict.Unknown:
		return "unknown"
	case !known.verdict.Served:
		return "not Traefik " + traefik
	case known.verdict.NGINX:
		return "Traefik " + traefik + ", through its ingress-nginx provider"
	}
	return "Traefik " + traefik
}
