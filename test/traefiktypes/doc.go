// Package traefiktypes checks the option names, types and defaults in pkg/static
// against Traefik's own: the help text of each supported release, and the configuration that the newest logs.
package traefiktypes
