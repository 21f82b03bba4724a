# Read by every make under an agent. What a sandboxed command starts dies with it, and it cannot see
# or stop what runs outside, so a service's target would report success and leave a wrong pid file.
ifneq ($(SANDBOX_RUNTIME)$(CODEX_SANDBOX_NETWORK_DISABLED),)
ifneq ($(filter %-start %-stop %-restart,$(MAKECMDGOALS)),)
$(error $(MAKECMDGOALS) was not run: a service cannot be started or stopped in the sandbox. Run it outside the sandbox)
endif
ifneq ($(filter %-status,$(MAKECMDGOALS)),)
$(warning The sandbox hides running services. Spotter's tool `service_state` gives their true state)
endif
endif
