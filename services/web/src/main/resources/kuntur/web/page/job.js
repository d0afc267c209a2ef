import { html } from "/lib/lit-html.js";
import { captureError, getJson, getJsonOrCached } from "/api.js";
import { renderAdCard, renderAge, renderBar, renderCard, renderEmptyState } from "/components.js";
import { renderError, renderItemLink, renderLegend, renderProperties } from "/components.js";
import { renderSlotLink, renderTable, renderTabs } from "/components.js";
import { formatCount, formatDuration, formatNumber, formatSize, getJobState } from "/format.js";
import { getNowSeconds } from "/format.js";
import { formatCommand, getJobId, renderButtonsForJob, renderJobBadge } from "/jobs.js";
import { followOutput } from "/output.js";

const STREAMS = [
  ["", "Output"],
  ["stderr", "Errors"],
];

export async function loadData({ item, parameters }) {
  const [ad, job, { attempts }, analysis, output] = await Promise.all([
    getJson(`/jobs/${item}`),
    getJson(`/jobs/${item}`, { evaluate: true }),
    getJson(`/jobs/${item}/attempts`),
    getJsonOrCached(`/jobs/${item}/why`),
    captureError(followOutput(item, parameters.file)),
  ]);
  return { ad, job, attempts, analysis, output };
}

function renderClause({ isOwn, text, among, rejects, reads }) {
  return html`<li data-state=${rejects === 0 ? "passes" : rejects < among ? "held" : "fails"}>
    <div>
      <code>${text}</code>
      ${rejects > 0 ? reads.map((read) => html`<small>${read}</small>`) : ""}
    </div>
    <div>
      ${renderBar({ passes: among - rejects, fails: rejects }, among)}
      <small>
        The ${isOwn ? "job" : "slot"}'s clause is true for ${formatNumber(among - rejects)} of
        ${formatCount(among, "slot")}
      </small>
    </div>
  </li>`;
}

function renderAnalysisCard({ sentence, explanation: { advice, counts, clauses } }) {
  const { total, rejected, rejecting, available } = counts;
  const slots = {
    available,
    busy: total - rejected - rejecting - available,
    unwilling: rejecting,
    unsuitable: rejected,
  };
  return renderCard(
    "Why it is idle",
    html`<p class="sentence">${sentence}</p>
      ${advice.map((line) => html`<p class="advice">${line}</p>`)}
      <h3>Of ${formatCount(total, "slot")}</h3>
      ${renderBar(slots, total)} ${renderLegend(slots)}
      <h3>Clause by clause</h3>
      <ul class="clauses">
        ${clauses.map(renderClause)}
      </ul>`,
  );
}

function renderTimeline(job, attempts) {
  if (!attempts.length) {
    return renderEmptyState(
      "It has not run",
      "Each attempt will be here, with its slot and how it ended.",
    );
  }
  const hasEnded = ["completed", "removed"].includes(getJobState(job));
  const spanSeconds = Math.max(
    1,
    (hasEnded ? job.EnteredCurrentStatus : getNowSeconds()) - job.QDate,
  );
  const getRunSeconds = ({ start, end }) => (end ?? getNowSeconds()) - start;
  const getAttemptState = ({ end, succeeded }) =>
    end === null ? "running" : succeeded ? "done" : "failed";
  const renderAttemptBar = (attempt) => {
    const leftPercent = Math.min(99, (100 * (attempt.start - job.QDate)) / spanSeconds);
    const style = `margin-left: ${leftPercent}%; width: ${(100 * getRunSeconds(attempt)) / spanSeconds}%`;
    return html`<div class="bar">
        <i data-state=${getAttemptState(attempt)} .style=${style}></i>
      </div>
      <small>${attempt.outcome}</small>`;
  };
  const columns = [
    ["Slot", (attempt) => renderSlotLink(attempt.slot), "name"],
    [`Timeline of ${formatDuration(spanSeconds)}`, renderAttemptBar, "wide"],
    ["Ran for", (attempt) => formatDuration(getRunSeconds(attempt)), "number"],
  ];
  return renderTable(columns, attempts);
}

function renderUsage(job) {
  const rows = [
    ["Cores", job.CpusUsage, job.RequestCpus, formatNumber],
    ["Memory", job.MemoryUsage, job.RequestMemory, formatSize],
    ["Disk", job.DiskUsage / 1024, job.RequestDisk / 1024, formatSize],
    ["GPUs", job.GPUsAverageUsage, job.RequestGPUs, formatNumber],
  ].filter(([, , requested]) => typeof requested === "number" && requested > 0);
  const isKnown = (used) => job.NumJobStarts > 0 && Number.isFinite(used);
  const renderMeter = ([, used, requested]) =>
    renderBar(isKnown(used) ? { [used > requested ? "excessive" : "used"]: used } : {}, requested);
  const columns = [
    ["Resource", ([name]) => name],
    ["", renderMeter, "wide"],
    ["Used", ([, used, , format]) => (isKnown(used) ? format(used) : "–"), "number"],
    ["Requested", ([, , requested, format]) => format(requested), "number"],
  ];
  return renderTable(columns, rows);
}

function renderOutput({ text, isTruncated, note, error }, id) {
  if (error) {
    return renderError(error);
  } else if (!text && note) {
    return renderEmptyState("The output is not available", note);
  } else if (!text) {
    return renderEmptyState("Nothing has been written", "Or the stream was not redirected to a file.");
  }
  const truncationNote = html`<p class="faint">
    Only the tail is shown. <code>kuntur logs ${id}</code> prints all retained output.
  </p>`;
  return html`<div class="output" tabindex="0" role="log" aria-live="off"><pre>${text}</pre></div>
    ${note && html`<p class="faint">${note}</p>`} ${isTruncated ? truncationNote : ""}`;
}

export function renderPage({ ad, job, attempts, analysis, output }, route) {
  const id = getJobId(job);
  const dagCluster = job.DAG_NodesTotal === undefined ? job.DAGManJobId : job.ClusterId;
  const summary = renderProperties([
    ["Command", html`<code>${formatCommand(job)}</code>`],
    ["Owner", job.Owner],
    ["Batch", job.JobBatchName],
    ["Workflow", dagCluster && renderItemLink("workflows", `${dagCluster}.0`)],
    ["Submitted", renderAge(job.QDate)],
    ["Directory", html`<code>${job.Iwd}</code>`],
  ]);
  const streamTabs = renderTabs(route, "file", STREAMS);
  return html`<div class="heading">
      <h1>Job ${id} ${renderJobBadge(job)}</h1>
      ${renderButtonsForJob(job)}
    </div>
    <section class="card">
      ${analysis.error ? renderError(analysis.error) : ""}
      ${analysis.explanation === null ? html`<p class="sentence">${analysis.sentence}</p>` : ""}
      ${summary}
    </section>
    ${analysis.explanation && getJobState(job) === "idle" ? renderAnalysisCard(analysis) : ""}
    <div class="pair">
      ${renderCard("Attempts", renderTimeline(job, attempts))}
      ${renderCard("Use against request", renderUsage(job))}
    </div>
    ${attempts.length ? renderCard("Output", renderOutput(output, id), streamTabs) : ""}
    ${renderAdCard("Its ad", ad)}`;
}
