// The table of batches, for the pages of jobs and of workflows.

import { html } from "/lib/lit-html.js";
import { renderBulkButtons } from "/actions.js";
import { buildQuery } from "/api.js";
import { renderAge, renderBar, renderItemLink, renderLegend, renderTable } from "/components.js";
import { formatNumber, getNonzeroEntries } from "/format.js";

function renderProgress({ done, total, jobs: { running, suspended, held, idle } }) {
  const counts = { done, running, suspended, held, idle };
  return html`${renderBar(counts, total)} ${renderLegend(counts)}`;
}

const renderName = ({ name, workflow, constraint }) =>
  workflow
    ? renderItemLink("workflows", workflow, name)
    : html`<a href="#/jobs${buildQuery({ constraint })}">${name}</a>`;

const renderBatchButtons = (batch) =>
  renderBulkButtons(
    `all jobs of ${batch.name}`,
    getNonzeroEntries(batch.jobs).map(([state]) => state),
    () => batch.constraint,
  );

export const renderBatchTable = (batches) =>
  renderTable(
    [
      ["Batch", renderName, "name"],
      ["Owner", (batch) => batch.owner, "minor"],
      ["Submitted", (batch) => renderAge(batch.submitted), "minor"],
      ["Progress", renderProgress, "wide"],
      ["Total", (batch) => formatNumber(batch.total), "number minor"],
      ["", renderBatchButtons, "minor"],
    ],
    batches,
    (batch) => JSON.stringify([batch.owner, batch.name]),
  );
