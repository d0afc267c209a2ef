import { html } from "/lib/lit-html.js";
import { renderBulkButtons, renderJobButtons } from "/actions.js";
import { captureError, getJson } from "/api.js";
import { renderBatchTable } from "/batches.js";
import { renderAge, renderBadge, renderCard, renderEmptyState, renderError } from "/components.js";
import { renderItemLink, renderPager, renderSlotLink, renderTable } from "/components.js";
import { renderTabs } from "/components.js";
import { applyFilter, renderFilter } from "/filter.js";
import { getJobState } from "/format.js";

const JOBS_PER_PAGE = 50;
const BATCHES_PER_PAGE = 15;
const ATTRIBUTES =
  "ClusterId,ProcId,Owner,JobStatus,EnteredCurrentStatus,Cmd,Args,Arguments,RemoteHost," +
  "HoldReason,ExitCode,ExitSignal";
const SOURCES = [
  ["", "In the queue"],
  ["history", "Ended"],
];

export const title = "Jobs";

export async function loadData({ parameters: { constraint, after, batches: batchCursor, from } }) {
  const jobQuery = {
    constraint,
    after,
    limit: JOBS_PER_PAGE,
    attributes: ATTRIBUTES,
    evaluate: true,
  };
  const [batches, page] = await Promise.all([
    getJson("/batches", { limit: BATCHES_PER_PAGE, after: batchCursor }),
    captureError(getJson(from ? "/history" : "/jobs", jobQuery)),
  ]);
  return { batches, page };
}

export const getJobId = (job) => `${job.ClusterId}.${job.ProcId}`;

export const formatCommand = (job) =>
  `${String(job.Cmd).split("/").at(-1)} ${job.Arguments ?? job.Args ?? ""}`;

export const renderJobBadge = (job) =>
  renderBadge(getJobState(job) === "completed" && job.ExitCode !== 0 ? "failed" : getJobState(job));

export const renderButtonsForJob = (job) => renderJobButtons(getJobId(job), getJobState(job));

function renderDetail(job) {
  if (getJobState(job) === "completed") {
    return job.ExitCode === undefined ? `signal ${job.ExitSignal}` : `exit code ${job.ExitCode}`;
  }
  return job.HoldReason ?? (job.RemoteHost ? renderSlotLink(job.RemoteHost) : "");
}

function renderJobTable({ jobs, next, error }, route) {
  const { constraint, from } = route.parameters;
  if (error) {
    return renderError(error);
  } else if (!jobs.length && constraint) {
    return renderEmptyState(
      "No job matches",
      html`Text needs double quotes: <code>Owner == "ann"</code>.`,
    );
  } else if (!jobs.length) {
    return renderEmptyState(
      from ? "No job has ended yet" : "The queue is empty",
      html`Start a job with <code>condor_submit</code>, or <a href="#/submit">submit one here</a>.`,
    );
  }
  const columns = [
    ["Job", (job) => renderItemLink("jobs", getJobId(job)), "nowrap"],
    ["State", renderJobBadge],
    ["Owner", (job) => job.Owner, "minor"],
    ["Since", (job) => renderAge(job.EnteredCurrentStatus), "minor"],
    ["Command", (job) => html`<code>${formatCommand(job)}</code>`, "clipped"],
    ["Detail", renderDetail, "clipped minor"],
    ["", renderButtonsForJob, "minor"],
  ];
  return html`${renderTable(columns, jobs, getJobId)} ${renderPager(route, next)}`;
}

export function renderPage({ batches, page }, route) {
  const { constraint, from } = route.parameters;
  // A filter that was edited but not applied is applied first, and decides the selection.
  const bulkButtons = renderBulkButtons("all jobs that match", ["idle", "held"], () =>
    applyFilter(route, "constraint"),
  );
  const jobList = html`<div class="heading">
      ${renderFilter(route, "constraint", "Constraint", '12.0, or Owner == "ann" && RequestMemory > 2048')}
      ${constraint && !from && page.jobs?.length ? bulkButtons : ""}
    </div>
    ${renderJobTable(page, route)}`;
  const batchList = html`${renderBatchTable(batches.batches)}
  ${renderPager(route, batches.next, "batches")}`;
  return html`<h1>Jobs</h1>
    ${batches.total && !constraint && !from ? renderCard("Batches", batchList) : ""}
    ${renderCard("Jobs", jobList, renderTabs(route, "from", SOURCES, { after: "" }))}`;
}
