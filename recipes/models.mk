# Retrains the bundled models from the public sources; docs/training.md explains it. Each step resumes.
WORK ?= ../marginalia-training
C := $(WORK)/corpus
M := $(WORK)/models
LINES := --trust-machine-text --cache $(WORK)/cache
HANDS := $(LINES) --normalization graphemic
MEDIEVAL := $(C)/gothic $(C)/bastarda $(C)/other-medieval

.PHONY: models
models: $(patsubst %,$(M)/%/model.json,medieval cursive print notes lines words) ## Retrain and bundle all models
	$(BIN)/python recipes/bundle.py $(M)

$(C)/french.txt: | $(INSTALLED)
	$(PIP) install -e '.[train]'
	$(BIN)/python recipes/corpus.py $(WORK)/sources $(C)

$(M)/print-start/model.json: $(C)/french.txt
	$(BIN)/htrmix train $(C)/print $(C)/german $(HANDS) --base none --epochs 1 --balanced-epochs 0 -o $(@D)

$(M)/all-hands/model.json: $(M)/print-start/model.json
	$(BIN)/htrmix train $(MEDIEVAL) $(C)/charters $(C)/cursive $(C)/german $(HANDS) \
		--base $(<D) --epochs 4 --balanced-epochs 0 -o $(@D)

$(M)/lines/model.json: $(C)/french.txt
	$(BIN)/marginalia train-lines $(MEDIEVAL) $(C)/cursive $(C)/incunabula $(C)/print/HTR* \
		--base none --steps 5000 --rate 0.003 -o $(@D)

$(M)/words/model.json: $(C)/french.txt
	$(BIN)/marginalia train-words $(MEDIEVAL) $(C)/cursive $(C)/incunabula $(C)/print $(LINES) \
		--base none --steps 3000 --rate 0.004 -o $(@D)
