# Programs are fetched into .programs on first use. KUBEBUILDER_ASSETS and TRAEFIK_BIN override them.
TOOL := go run -C tools ./cmd/
# GOGC spares the linker, the tests and their API servers some CPU; Traefik does not inherit it. lint runs go vet.
GO_TEST := GOGC=300 go test -vet=off -count=1 -timeout 30m
MODULES := . tools test test/chart/flux cmd/kubectl-traefik_status
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
TRAEFIKS := 3.8.3 3.7.23 3.7.11 3.7.1 3.6.12
BIN = $(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)
VERSION := $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' plugin/plugin.go)

.PHONY: help install demo demo-stay test test-unit test-tools test-e2e test-traefiks test-source simulate test-routes test-chart test-cluster lint mutate bench bundle trace release clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## /{printf "  %-14s %s\n", $$1, $$2}' Makefile

install: ## Install kubectl traefik-status into Go's bin folder, or into BIN=folder
	go build -C cmd/kubectl-traefik_status -o '$(abspath $(BIN))/' .
	cp cmd/kubectl-traefik_status/kubectl_complete-traefik_status '$(BIN)/'
	@echo 'Installed. With $(BIN) on your PATH, run: kubectl traefik-status --all-namespaces'

demo: ## Show Ingresses before and after the plugin, in a cluster on loopback
	@go build -C test -o ../.build/demo ./cmd/demo && exec .build/demo

demo-stay: ## The demo, staying up with a kubeconfig to play with
	@go build -C test -o ../.build/demo ./cmd/demo && exec .build/demo -stay

test: test-unit test-tools test-e2e ## Run the unit tests, those of the tools, and the end-to-end ones

# pkg/static starts no goroutine, and its generated tests take ten times as long with -race.
test-unit: ## Unit tests, compiled with -race and under Yaegi
	$(GO_TEST) -race $$(go list ./... | grep -v /pkg/static)
	$(GO_TEST) ./pkg/static
	$(TOOL)yaegitest
	cd cmd/kubectl-traefik_status && $(GO_TEST) ./...

test-tools: ## Tests of the checker, the bundler and the other tools
	cd tools && $(GO_TEST) ./...

test-e2e: ## Real Traefik, with the inline plugin, against a real API server
	$(TOOL)bundle -check
	$(TOOL)programs traefik traefik@3.8.3 traefik@3.7.23 >/dev/null
	cd test && $(GO_TEST) -p 2 $$(go list ./... | grep -v /e2e/loader)
	cd test && $(GO_TEST) -race ./e2e/loader

test-traefiks: ## The end-to-end tests on each Traefik, the chart's too: make test-traefiks TRAEFIKS=3.7.11
	for version in $(TRAEFIKS); do \
		program=$$($(TOOL)programs traefik@$$version) && TRAEFIK_BIN=$$program $(MAKE) test-e2e || exit 1; \
	done

test-source: ## The same with the plugin's packages, as the catalog serves them
	cd test && PLUGIN_FORM=source $(GO_TEST) -p 2 ./e2e ./faults ./health ./report ./routecheck ./routed ./routing

simulate: ## Simulate for longer: make simulate STEPS=100000000 SEED=1
	cd test && go test -count=1 -timeout 0 -v ./internal/sim -run TestSimulation -steps $(or $(STEPS),100000000) -seed $(or $(SEED),1)

test-routes: ## Set the route check against real requests for longer: make test-routes ROUNDS=100 SEED=2
	cd test && go test -count=1 -timeout 0 -v ./routed -run '$(or $(RUN),Verdict)' -rounds $(or $(ROUNDS),100) -steps 6 -seed $(or $(SEED),2)

test-chart: ## Each example through the real Helm chart: make test-chart CHART=path
	cd test && CHART='$(if $(CHART),$(abspath $(CHART)))' $(GO_TEST) -tags chart ./chart

# Make would also take KUBECONFIG from the environment, where it names a cluster that matters.
test-cluster: ## Real pods, in a throwaway cluster: make test-cluster KUBECONFIG=file [CHART=path]
	$(if $(filter command,$(origin KUBECONFIG)),,$(error name the kubeconfig file of a throwaway cluster, as in: make test-cluster KUBECONFIG=kind.kubeconfig))
	cd test && $(GO_TEST) -v -tags cluster ./cluster -throwaway '$(abspath $(KUBECONFIG))' -chart '$(abspath $(CHART))'

# golangci-lint keys its cache by content but records paths, so one shared with another checkout reports that one's files.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.build/lint-cache
lint: ## The compiler, go vet, golangci-lint, the Yaegi checker and actionlint
	lint=$$($(TOOL)programs golangci-lint) && for module in $(MODULES); do \
		(cd $$module && go build -o /dev/null ./... && go vet -tags chart,cluster ./... && "$$lint" run --build-tags chart,cluster ./...) || exit 1; \
	done
	mkdir -p .build/bundle && $(TOOL)bundle -go > .build/bundle/plugin.go
	$(TOOL)yaegicheck ./... ./.build/bundle
	lint=$$($(TOOL)programs actionlint) && "$$lint"

mutate: ## Break each guard, and plant faults; a unit test or the simulator must catch each
	$(TOOL)mutate -also pkg/engine pkg/decide pkg/peers pkg/plan pkg/engine
	cd test && go test -count=1 -timeout 0 -v ./internal/sim -run TestPlantedFaults -plant

bench: ## Measure speed and memory (BENCH='-only compare' for a part)
	@go build -C test -o ../.build/bench ./cmd/bench && exec .build/bench $(BENCH)

bundle: ## Write inline.values.yaml and catalog.values.yaml in examples/helm
	$(TOOL)bundle

trace: ## Name the functions of a panic in the inline plugin: make trace < traefik.log
	@$(TOOL)bundle -trace

# One patch release of Go makes the same bytes everywhere. Raise it with each that has a security fix.
release: export GOTOOLCHAIN := go1.26.8
release: ## Write all files of a release, and SHA256SUMS, to .build/release
	$(TOOL)bundle -check
	rm -rf .build/release
	$(TOOL)release '$(VERSION)' .build/release $(PLATFORMS)

clean: ## Remove fetched programs and build output
	rm -rf .programs .build
