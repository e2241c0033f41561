apiVersion: v2
name: traefik
description: Stands in for Traefik's chart, as far as the install template depends on it.
version: 41.3.0
