PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo

.PHONY: demo report locks pretrained status test install lock

# In a copy of the pipeline, since training on another processor would rewrite the committed results.
demo: install
	mkdir -p $(DEMO)/.dvc
	cp -R dvc.yaml params.yaml stages .dvcignore $(DEMO)
	ln -sfn ../../src $(DEMO)/src
	ln -sfn ../../.venv $(DEMO)/.venv
	cp .dvc/config $(DEMO)/.dvc
	printf '[core]\nno_scm = true\n' > $(DEMO)/.dvc/config.local
	cd $(DEMO) && $(BIN)/dvc repro pretrained@umls eval_bridge_umls eval_umls eval_popularity_umls
	@cd $(DEMO) && sh stages/run stages/compare.py pretrained/umls bridge_umls umls popularity_umls

# Every table and figure, from the results that are there.
report: install
	sh stages/run stages/report.py

# After an edit of the source: take the fingerprints, rebuild the report, and name what is still stale. Trains nothing.
locks: install
	$(BIN)/dvc repro stages/fingerprints/dvc.yaml
	sh stages/run stages/report.py
	@sh stages/run stages/status.py

# The shipped model is a copy, so that no other stage depends on hours of pretraining.
pretrained: install
	$(BIN)/dvc repro train_pretrained
	rm -rf src/pathe/models/pretrained
	cp -R models/pretrained src/pathe/models/pretrained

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
