// Requests to the editor's server.
"use strict";

const UNREACHABLE = "The editor does not answer. Is 'marginalia edit' still running?";
const RESTARTED = "The editor has been started anew. Open the address that it has printed.";

// An error has `isPassing` if the same request may work later, and `conflict` if somebody else was quicker.
async function ask(method, path, body) {
  const json = body ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : {};
  let response, answer;
  try {
    response = await fetch(path, { method, ...json, cache: "no-store" });
    answer = response.headers.get("Content-Type") === "application/json" ? await response.json() : null;
  } catch {
    throw Object.assign(new Error(UNREACHABLE), { isPassing: true });
  }
  const { status } = response;
  if (response.ok) return answer;
  const message = answer?.message ?? (status === 403 ? RESTARTED : `The editor has answered with error ${status}.`);
  throw Object.assign(new Error(message), {
    isPassing: status === 403 || status >= 500,
    conflict: status === 409 && answer,
  });
}

// Changes go out one after the other, so that they arrive in the order in which they were made.
const changes = { last: Promise.resolve(), pending: 0, count: 0 };

function inTurn(work) {
  changes.pending++;
  changes.count++;
  showSaveState();
  const done = changes.last.then(work).finally(() => {
    changes.pending--;
    showSaveState();
  });
  changes.last = done.catch(() => {});
  return done;
}

async function change(key, request) {
  const answer = await ask("POST", `pages/${key}`, request),
    page = pageView?.page;
  // If the page was in another state before, the view has missed something, and is loaded again.
  if (page?.key === key && page.state === answer.before) page.state = answer.state;
  return answer;
}
