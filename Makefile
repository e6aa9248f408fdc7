# A thin front for the hingekit command. Each target installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin
# Settings come from the command line alone, and are not passed on to a make inside a test.
FLAGS :=
MAKEOVERRIDES :=
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e

# $(call option,--flag,VARIABLE) passes a make variable on, if it was given on the command line.
option = $(if $(filter command line,$(origin $2)),$1 '$(subst ','\'',$(value $2))')

GIVEN := $(foreach name,$(.VARIABLES),$(if $(filter command line,$(origin $(name))),$(name)))
UNKNOWN := $(filter-out SUBMISSIONS OUT JOBS GRADEBOOK STUDENT FLAGS PYTHON PIP_% CI,$(GIVEN))

.PHONY: help grade release assignment gradescope test lint mutants bench

help: ## List these targets
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-11s %s\n", $$1, $$2}'

grade: .venv/grade ## Grade a class: [SUBMISSIONS=path] [OUT=dir] [JOBS=n] [GRADEBOOK=file] [STUDENT=id]
	$(if $(UNKNOWN),$(error $(UNKNOWN) is not a setting. See make help))
	@$(BIN)/hingekit grade $(call option,--out,OUT) $(call option,--jobs,JOBS) \
		$(call option,--gradebook,GRADEBOOK) $(call option,--student,STUDENT) $(FLAGS) \
		$(call option,--,SUBMISSIONS)

release: .venv/nbgrader ## Build the student package with nbgrader: [OUT=dir]
	@$(BIN)/hingekit release $(call option,--out,OUT)

assignment: .venv/nbgrader ## Regenerate the stubs, notebook and recorded answers in assignment/
	@$(BIN)/hingekit refresh

gradescope: .venv/grade ## Build the zip to upload to Gradescope: [OUT=dir]
	@$(BIN)/hingekit gradescope $(call option,--out,OUT)

.venv/grade: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("hingekit needs Python 3.11 or newer. Name one with PYTHON=...")'
	@echo "Installing hingekit into .venv" >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(INSTALL) .
	@$(BIN)/python -m compileall -q autograder assignment/selfcheck assignment/checks
	@touch $@

.venv/nbgrader .venv/dev: .venv/%: .venv/grade
	@echo "Installing the $* packages into .venv" >&2
	@$(INSTALL) '.[$*]'
	@touch $@

# For working on hingekit itself. `hingekit init` leaves these out.

test: .venv/dev ## Run the kit's own tests
	$(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/dev ## Run ruff on all code and mypy on the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

mutants: .venv/dev ## Measure the checks' strength on mechanical mutants and known mistakes
	$(BIN)/python -m tests.strength

bench: .venv/dev ## Measure speed and memory, beside pytest, nbgrader and Otter: [FLAGS='batch --seed 7'] [OTTER=path]
	$(BIN)/python -m tests.bench $(FLAGS)
