"""Reading PAGE and ALTO, and keeping a PAGE's outlines and text valid."""
