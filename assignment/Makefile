# `make check` runs the self-check. `make check ONLY=hinge_loss` checks one function.
PYTHON ?= python3

.PHONY: check
check: .venv/ready
	@.venv/bin/python -m pytest $(if $(ONLY),--only $(ONLY))

.venv/ready: requirements.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet -r requirements.txt
	@touch $@
