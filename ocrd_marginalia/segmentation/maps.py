"""The scales of the maps that the line finder's network draws."""

CELL = 2  # px for each cell of the baseline map; the cells of the other maps are twice as wide
MULTIPLE = 32  # px; the stride of the coarsest level, to a multiple of which views are padded
LIFT = 0.12  # the ridge in that map runs this many script sizes above the baseline, within the letters
USUAL_SIZE = 22  # px; the script size is given as the log of its ratio to this
