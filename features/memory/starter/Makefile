# Commands worth keeping. A target with a ## comment shows up in the list.
.DEFAULT_GOAL := help
.PHONY: help status check search history gateway-restart

help: ## List these targets
	@awk -F ":.*## " '/^[a-zA-Z0-9_-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

status: ## Show what Spotter is doing
	@spotter status

check: ## Check memory, lists, skills and rules
	@spotter check

search: ## Search memory and past conversations: make search Q="redis"
	@spotter memory search "$$Q"

history: ## Show the latest changes to this workspace
	@git log --max-count=20 --date=short --format="%h %ad %s"

gateway-restart: ## Check Spotter's changed source, and restart on it
	@spotter restart
