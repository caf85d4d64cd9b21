# Retrains the bundled models from the public sources; docs/training.md explains it. Each step resumes.
WORK ?= ../marginalia-training
C := $(WORK)/corpus
M := $(WORK)/models
LINES := --trust-machine-text --cache $(WORK)/cache
HANDS := $(LINES) --normalization graphemic
MEDIEVAL := $(C)/gothic $(C)/bastarda $(C)/other-medieval
S := $(WORK)/shards
RECIPE := $(BIN)/python recipes
# The minutes of each stage of the readers are those of one H100. Elsewhere, multiply them by SLOWER.
SLOWER ?= 1
minutes = $$(awk 'BEGIN {print $(1) * $(SLOWER)}')

.PHONY: models graphs
models: $(WORK)/languages.done $(patsubst %,$(M)/%/model.json,spotter attention lines words) detector ## Retrain and bundle all models
	$(RECIPE)/bundle.py $(M)
	$(MAKE) graphs

graphs: $(C)/done $(WORK)/notes-corpus/done ## Export the bundled models for ONNX Runtime
	$(RECIPE)/graphs.py $(addprefix $(C)/,gothic bastarda cursive german print incunabula) $(WORK)/notes-corpus/training/*

$(C)/done: | $(INSTALLED)
	$(call INSTALL,$(ENV)) -e '.[train]'
	$(RECIPE)/corpus.py $(WORK)/sources $(C)
	$(RECIPE)/fonts.py $(WORK)/fonts
	$(RECIPE)/texts.py $(WORK)/sources $(C) $(WORK)/texts
	touch $@

$(S)/done: $(C)/done
	$(RECIPE)/pack.py $(C) $(WORK)/cache $(S) gothic bastarda other-medieval charters cursive kurrent german print incunabula
	$(RECIPE)/untranscribed.py $(WORK)/sources $(C) $(WORK)/cache $(WORK)/found $(S)
	for job in '80 kurrent' '56 latin' '32 gothic' '12 type' '6 bastarda chancery'; do \
		$(RECIPE)/render.py $(WORK)/texts $(WORK)/fonts $(S) $$job || exit; done
	touch $@

$(M)/start/model.json: $(S)/done
	$(RECIPE)/readers.py $(WORK) start $(call minutes,2.4)

$(M)/hands/model.json: $(M)/start/model.json
	$(RECIPE)/readers.py $(WORK) hands $(call minutes,9.9)

$(M)/drawn/model.json: $(M)/hands/model.json
	$(RECIPE)/readers.py $(WORK) drawn $(call minutes,0.1)

$(M)/print-start/model.json: $(S)/done
	$(RECIPE)/readers.py $(WORK) print-start $(call minutes,0.8)

$(M)/print/model.json: $(M)/print-start/model.json
	$(RECIPE)/readers.py $(WORK) print $(call minutes,0.9)

$(M)/spotter/model.json: $(S)/done
	$(RECIPE)/spotter.py $(WORK) 1500

$(WORK)/languages.done: $(M)/drawn/model.json $(M)/print/model.json
	$(RECIPE)/languages.py $(WORK)
	touch $@

$(M)/lines/model.json: $(C)/done
	$(BIN)/marginalia train-lines $(MEDIEVAL) $(C)/cursive $(C)/incunabula $(C)/print/HTR* \
		--base none --steps 5000 --rate 0.003 -o $(@D)

$(M)/words/model.json: $(C)/done
	$(BIN)/marginalia train-words $(MEDIEVAL) $(C)/cursive $(C)/incunabula $(C)/print $(LINES) \
		--base none --steps 3000 --rate 0.004 -o $(@D)

# The bundled line models cut its words.
$(M)/attention/model.json: $(C)/done
	$(BIN)/htrmix train $(C)/gothic $(C)/bastarda $(C)/cursive/CREMMA-MSS-1* $(HANDS) \
		--network attention --base none --epochs 1.2 -o $(@D)

PAGES = $(SHARED)/data/pages/train $(MEDIEVAL) $(C)/cursive/CREMMA* $(C)/cursive/modern* \
		$$(printf -- '--prints %s ' $(C)/print/OCR-D* $(C)/print-layout-only) \
		$$(printf -- '--backgrounds %s ' $(C)/print/HTR* $(C)/incunabula) \
		$(addprefix --handwriting $(C)/,cursive bastarda other-medieval) --type $(C)/print --cache $(WORK)/cache

$(M)/notes-start/model.json: $(C)/done
	$(BIN)/marginalia train $(PAGES) --plain-pages 5 --base none --steps 2400 --rate 0.0006 -o $(@D)

$(M)/notes-next/model.json: $(M)/notes-start/model.json
	$(BIN)/marginalia train $(PAGES) --plain-pages 3 --base $(<D) --steps 700 --rate 0.0005 --seed 1 -o $(@D)

$(M)/notes/model.json: $(M)/notes-next/model.json
	$(BIN)/marginalia train $(PAGES) --plain-pages 3 --base $(<D) --steps 1700 --rate 0.0006 --seed 2 -o $(@D)
