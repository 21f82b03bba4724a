SPOTTER := node bin/spotter.js

.PHONY: help start test dev bench soak install build
.PHONY: gateway-start gateway-stop gateway-restart gateway-status gateway-logs

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

start: build ## Install, build and run; the first time, set up
	@$(SPOTTER) begin

test: install tests/programs/node_modules ## Run the tests; one file with FILE=tests/...
	@npx vitest run $(FILE)

dev: install ## Run in a home of its own, and reload on each change
	@node scripts/dev.js

bench: build ## Measure speed and memory; recall too, with RECALL="SET.json ..."
	@node bench/run.js

soak: build ## Kill the gateway again and again, and count what is lost
	@node bench/soak.js

install: ## Install the dependencies, if they have changed
	@command -v node >/dev/null || { echo "Install Node 20 or later: https://nodejs.org" >&2; exit 1; }
	@node scripts/install.js

build: install ## Build dist/
	@node scripts/build.js

tests/programs/node_modules: tests/programs/package-lock.json
	@npm ci --prefix tests/programs --ignore-scripts --no-audit --no-fund
	@touch $@

# These need no working source: the last good release serves them.
gateway-start: ## Run in the background
	@test -f dist/cli.js || $(MAKE) --no-print-directory build || true
	@$(SPOTTER) start

gateway-stop: ## Stop
	@$(SPOTTER) stop

gateway-restart: ## Check the source, switch to it, and go back if it fails
	@$(SPOTTER) restart

gateway-status: ## Show what it is doing
	@$(SPOTTER) status

gateway-logs: ## Show the end of the log
	@$(SPOTTER) logs
