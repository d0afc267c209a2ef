// Buttons that hold, release, edit and remove jobs.

import { html } from "/lib/lit-html.js";
import { getJson, sendJson } from "/api.js";
import { openDialog, showNotification } from "/dialog.js";
import { formatCount, sumNumbers } from "/format.js";

const ACTIVE_STATES = ["idle", "running", "suspended"];
const UNFINISHED_STATES = [...ACTIVE_STATES, "held"];

/** `states` are those that the action applies to. */
const ACTIONS = [
  { label: "Hold", pastTense: "Held", states: ACTIVE_STATES, isReversible: true },
  { label: "Release", pastTense: "Released", states: ["held"], isReversible: true },
  { label: "Edit", pastTense: "Edited", states: UNFINISHED_STATES },
  { label: "Remove", pastTense: "Removed", states: [...UNFINISHED_STATES, "completed"] },
];

const EDIT_FIELDS = html`<label
    >Attribute <input name="name" placeholder="RequestMemory" required
  /></label>
  <label>
    Value, as a ClassAd expression: put text in double quotes
    <input name="value" placeholder="2048" required spellcheck="false" />
  </label>`;

/** The accessible names of the buttons whose requests are in flight. */
const pendingButtons = new Set();

/** Sends `action` to `path`, and returns the notification. `formValues` are those of an edit. */
async function sendAction(action, path, body, formValues) {
  let doneCount;
  if (action.label === "Edit") {
    const attributes = { [formValues.name.trim()]: formValues.value };
    doneCount = (await sendJson("PATCH", path, { ...body, attributes })).edited;
  } else {
    doneCount = (await sendJson("POST", `${path}/${action.label.toLowerCase()}`, body)).done;
  }
  return `${action.pastTense} ${formatCount(doneCount, "job")}.`;
}

function confirmAction(action, subject, details, submit) {
  if (action.label === "Edit") {
    openDialog(`Edit ${subject}`, html`${details} ${EDIT_FIELDS}`, "Save", submit);
  } else {
    openDialog(`${action.label} ${subject}?`, details, action.label, submit);
  }
}

async function actOnJob(action, id) {
  const submit = (formValues) => sendAction(action, `/jobs/${id}`, {}, formValues);
  if (action.isReversible) {
    showNotification(await submit());
  } else {
    confirmAction(action, `job ${id}`, "", submit);
  }
}

/** Sends the ids that were counted, so that jobs which match later are not affected. */
async function actOnMatchingJobs(action, constraint) {
  if (!constraint) {
    throw new Error("The filter is empty. Use the constraint true to select all jobs.");
  }
  const selection = await getJson("/selection", { constraint });
  const groups = selection.groups.filter(({ state }) => action.states.includes(state));
  const jobCount = sumNumbers(groups.map(({ count }) => count));
  const deniedCount = sumNumbers(groups.map(({ denied }) => denied));
  const deniedNote = deniedCount
    ? `Not included: ${formatCount(deniedCount, "job")} of others.`
    : "";
  if (!jobCount) {
    const verb = action.label.toLowerCase();
    throw new Error(`No job that you can ${verb} matches ${constraint}. ${deniedNote}`);
  }
  const jobs = groups.flatMap((group) => group.jobs);
  const details = html`<p>Selected by <code>${constraint}</code></p>
    ${deniedNote && html`<p class="faint">${deniedNote}</p>`}`;
  confirmAction(action, formatCount(jobCount, "job"), details, (formValues) =>
    sendAction(action, "/jobs", { jobs }, formValues),
  );
}

function renderButtons(subject, states, runAction) {
  const handleClick = async (action, name) => {
    if (!pendingButtons.has(name)) {
      pendingButtons.add(name);
      await runAction(action).catch((error) => showNotification(error.message));
      pendingButtons.delete(name);
    }
  };
  const renderButton = (action) => {
    const name = `${action.label} ${subject}`;
    const isOffered = states.some(
      (state) => UNFINISHED_STATES.includes(state) && action.states.includes(state),
    );
    return isOffered
      ? html`<button aria-label=${name} @click=${() => handleClick(action, name)}>
          ${action.label}
        </button>`
      : "";
  };
  return html`<div class="buttons">${ACTIONS.map(renderButton)}</div>`;
}

export const renderJobButtons = (id, state) =>
  renderButtons(`job ${id}`, [state], (action) => actOnJob(action, id));

/** `getConstraint` is called on each click. `states` decides which buttons are shown. */
export const renderBulkButtons = (subject, states, getConstraint) =>
  renderButtons(subject, states, (action) => actOnMatchingJobs(action, getConstraint()));
