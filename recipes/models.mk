# Retrains the bundled models from the public sources; docs/training.md explains it. Each step resumes.
WORK ?= ../marginalia-training
C := $(WORK)/corpus
M := $(WORK)/models
LINES := --trust-machine-text --cache $(WORK)/cache
HANDS := $(LINES) --normalization graphemic
MEDIEVAL := $(C)/gothic $(C)/bastarda $(C)/other-medieval
STYLES := $(C)/other-medieval $(addsuffix *,$(addprefix $(C)/german/rendered-,Joscelyn Blankenburg Junicode)) \
	--style gothic=$(C)/gothic --style bastarda=$(C)/bastarda $(HANDS) --balanced-epochs 0.3
CURSIVE := $(C)/cursive $(C)/german $(HANDS) --language-text $(C)/french.txt --balanced-epochs 0.3

.PHONY: models
models: $(patsubst %,$(M)/%/model.json,medieval cursive print attention notes lines words) ## Retrain and bundle all models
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

$(M)/print/model.json: $(M)/all-hands/model.json
	$(BIN)/htrmix train $(C)/print $(LINES) --normalization print \
		--base $(<D) --epochs 1.3 --balanced-epochs 0 --rate 0.0015 -o $(@D)

$(M)/medieval-start/model.json: $(M)/all-hands/model.json
	$(BIN)/htrmix train $(STYLES) --base $(<D) --epochs 2.2 --style-epochs 0.7 --rate 0.0015 -o $(@D)

$(M)/medieval/model.json: $(M)/medieval-start/model.json
	$(BIN)/htrmix train $(STYLES) --base $(<D) --epochs 7 --style-epochs 0.5 --rate 0.002 --seed 1 -o $(@D)

$(M)/cursive-start/model.json: $(M)/all-hands/model.json
	$(BIN)/htrmix train $(CURSIVE) --base $(<D) --epochs 2 --rate 0.0015 -o $(@D)

$(M)/cursive/model.json: $(M)/cursive-start/model.json
	$(BIN)/htrmix train $(CURSIVE) --base $(<D) --epochs 5 --rate 0.002 --seed 1 -o $(@D)

# The bundled line models cut its words.
$(M)/attention/model.json: $(C)/french.txt
	$(BIN)/htrmix train $(C)/gothic $(C)/bastarda $(C)/cursive/CREMMA-MSS-1* $(HANDS) \
		--network attention --base none --epochs 1.2 --balanced-epochs 0 -o $(@D)

PAGES = $(SHARED)/data/pages/train $(MEDIEVAL) $(C)/cursive/CREMMA* $(C)/cursive/modern* \
		$$(printf -- '--prints %s ' $(C)/print/OCR-D* $(C)/print-layout-only) \
		$$(printf -- '--backgrounds %s ' $(C)/print/HTR* $(C)/incunabula) \
		$(addprefix --handwriting $(C)/,cursive bastarda other-medieval) --type $(C)/print --cache $(WORK)/cache

$(M)/notes-start/model.json: $(C)/french.txt
	$(BIN)/marginalia train $(PAGES) --plain-pages 5 --base none --steps 2400 --rate 0.0006 -o $(@D)

$(M)/notes-next/model.json: $(M)/notes-start/model.json
	$(BIN)/marginalia train $(PAGES) --plain-pages 3 --base $(<D) --steps 700 --rate 0.0005 --seed 1 -o $(@D)

$(M)/notes/model.json: $(M)/notes-next/model.json
	$(BIN)/marginalia train $(PAGES) --plain-pages 3 --base $(<D) --steps 1700 --rate 0.0006 --seed 2 -o $(@D)
