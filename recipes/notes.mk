# Adds the pen map and the second look to the Faster R-CNN of models.mk, whose variables it uses. Each step resumes.
N := $(WORK)/notes-corpus
INK = $(addprefix --handwriting $(SHARED)/data/hands/train/,cursive bastarda other-medieval) \
	--handwriting $(N)/lines --type $(N)/type --cache $(WORK)/cache
# A step is 12 pages on a GPU and 4 on a CPU, where STEPS=3 makes up for it.
STEPS ?= 1
# Each round begins by mining the false finds of the one before.
round = $(BIN)/marginalia train $(N)/training $(INK) --stage inspector --base $(<D) -o $(@D)

.PHONY: detector
detector: $(M)/notes-calibrated/model.json ## Retrain and bundle the detector
	$(BIN)/python recipes/notes_bundle.py $(<D)

$(N)/done: | $(INSTALLED)
	$(call INSTALL,$(ENV)) -e '.[train]'
	$(BIN)/python recipes/notes_corpus.py $(WORK)/sources $(N)
	touch $@

$(M)/notes-round-1/model.json: $(M)/notes/model.json $(N)/done
	$(round) --steps $(shell expr 300 \* $(STEPS)) --rate 0.0015 --seed 1

$(M)/notes-round-2/model.json: $(M)/notes-round-1/model.json
	$(round) --steps $(shell expr 3550 \* $(STEPS)) --rate 0.002 --seed 2

$(M)/notes-round-3/model.json: $(M)/notes-round-2/model.json
	$(round) --steps $(shell expr 200 \* $(STEPS)) --rate 0.00025 --seed 3

$(M)/notes-calibrated/model.json: $(M)/notes-round-3/model.json
	$(BIN)/marginalia train $(N)/validation $(INK) --stage calibration --base $(<D) -o $(@D)
