// Undo and redo. The server keeps the changes; each tab knows the names of its own.
"use strict";

const MOST_STEPS = 500;
const steps = recall("steps", { undo: [], redo: [] });

function showSteps() {
  remember("steps", steps);
  for (const way of ["undo", "redo"]) byId(way).disabled = !steps[way].length;
}

function noteChange(key, name) {
  if (!name || steps.undo.at(-1)?.name === name) return;
  steps.undo = [...steps.undo.slice(-MOST_STEPS), { key, name }];
  steps.redo = [];
  showSteps();
}

// What is being typed is saved first, so that it is what goes.
function takeStep(way) {
  sendDrafts();
  inTurn(async () => {
    const step = steps[way].at(-1);
    if (!step) return;
    try {
      const answer = await change(step.key, { action: "undo", change: step.name });
      steps[way].pop();
      if (answer.change) steps[way === "undo" ? "redo" : "undo"].push({ key: step.key, name: answer.change });
      showAnswer(answer);
    } catch (error) {
      if (!error.isPassing) steps[way].pop();
      tell(error.message);
    }
    showSteps();
  });
}

function undoButtons() {
  const make = (way, sign, label) =>
    Object.assign(
      button(sign, () => takeStep(way), "", label),
      { id: way },
    );
  return [make("undo", "↶", "Undo (Ctrl+Z)"), make("redo", "↷", "Redo (Ctrl+Shift+Z)")];
}
