import { html } from "/lib/lit-html.js";
import { buildQuery, sendJson } from "/api.js";
import { renderError } from "/components.js";
import { DOUBLE_CLICK_MILLIS, showNotification } from "/dialog.js";
import { formatCount } from "/format.js";

const EXAMPLE = "executable = /bin/echo\narguments = hello\noutput = hello.out\nqueue";

const draft = { description: "", folder: "" };
let errorMessage = "";
let isSending = false;

export const title = "Submit";

export const loadData = async () => ({});

async function handleSubmit(event) {
  event.preventDefault();
  if (isSending) {
    return;
  }
  isSending = true;
  errorMessage = "";
  try {
    const body = { description: draft.description, folder: draft.folder || undefined };
    const { clusters, warnings } = await sendJson("POST", "/jobs", body);
    const jobCount = clusters.reduce((total, { count }) => total + count, 0);
    const constraint = clusters.map(({ cluster }) => `ClusterId == ${cluster}`).join(" || ");
    location.hash =
      jobCount === 1 ? `#/jobs/${clusters[0].cluster}.0` : `#/jobs${buildQuery({ constraint })}`;
    showNotification([`Submitted ${formatCount(jobCount, "job")}.`, ...warnings].join("\n"));
    // The form stays until the next page has loaded, and must not be submitted again meanwhile.
    await new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MILLIS));
  } catch (error) {
    errorMessage = error.message;
    dispatchEvent(new Event("render-requested"));
  }
  isSending = false;
}

const saveDraft = ({ target }) => (draft[target.name] = target.value);

export const renderPage = () =>
  html`<h1>Submit</h1>
    <form class="card fields" @submit=${handleSubmit} @input=${saveDraft}>
      <label>
        Submit description, as for condor_submit
        <textarea
          name="description"
          rows="12"
          required
          spellcheck="false"
          placeholder=${EXAMPLE}
          .defaultValue=${draft.description}
        ></textarea>
      </label>
      <label>
        Directory on the pool's machine against which relative paths resolve
        <input name="folder" placeholder="Your home directory" .defaultValue=${draft.folder} />
      </label>
      ${errorMessage ? renderError(errorMessage) : ""}
      <div class="buttons"><button class="primary">Submit</button></div>
    </form>`;
