PYTHON ?= python3
BIN := .venv/bin
DEMO_RUNS := bridge_umls umls popularity_umls

.PHONY: demo report locks status test install lock

demo: install
	$(BIN)/dvc repro $(addprefix eval_,$(DEMO_RUNS))
	@sh stages/run stages/compare.py $(DEMO_RUNS)

# Every table and figure, from the results that are there.
report: install
	sh stages/run stages/report.py

# After an edit of the source: take the fingerprints, rebuild the report, and name what is still stale. Trains nothing.
locks: install
	$(BIN)/dvc repro stages/fingerprints/dvc.yaml
	sh stages/run stages/report.py
	@sh stages/run stages/status.py

status: install
	@sh stages/run stages/status.py

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

# .venv keeps a copy of the lock that it was set up from, so a checkout's file dates never cause a new install.
install:
ifneq ($(shell cmp -s requirements.lock .venv/requirements.lock && echo same),same)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint requirements.lock --editable ".[pipeline,tensorboard,wandb,dev]"
	cp requirements.lock .venv/
endif

# Pins what .venv holds. A build tag such as +cpu is dropped, so that any build of that version will do.
lock:
	$(BIN)/pip freeze --exclude-editable > .venv/frozen
	sed 's/+.*//' .venv/frozen > requirements.lock
	cp requirements.lock .venv/
