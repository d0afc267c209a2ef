import { html } from "/lib/lit-html.js";
import { getJson } from "/api.js";
import { renderBatchTable } from "/batches.js";
import { renderAge, renderBar, renderCard, renderEmptyState, renderItemLink } from "/components.js";
import { renderLegend, renderPager, renderTable } from "/components.js";

const WORKFLOWS_PER_PAGE = 25;

export const title = "Workflows";

export const loadData = ({ parameters: { after } }) =>
  getJson("/workflows", { after, limit: WORKFLOWS_PER_PAGE });

function renderOutcome({ done, failed, total }) {
  const counts = { done, failed, "not run": total - done - failed };
  return html`${renderBar(counts, total)} ${renderLegend(counts)}`;
}

export function renderPage({ running, ended }, route) {
  const columns = [
    ["Workflow", (workflow) => renderItemLink("workflows", workflow.id, workflow.name), "name"],
    ["Owner", (workflow) => workflow.owner, "minor"],
    ["Ended", (workflow) => renderAge(workflow.time), "minor"],
    ["Nodes", renderOutcome, "wide"],
  ];
  const runningList = running.total
    ? html`${renderBatchTable(running.batches)} ${renderPager(route, running.next)}`
    : renderEmptyState(
        "No workflow is running",
        html`Start one with <code>condor_submit_dag</code>.`,
      );
  return html`<h1>Workflows</h1>
    ${renderCard("In the queue", runningList)}
    ${
      ended.length
        ? renderCard(
            "Recently ended",
            renderTable(columns, ended, (workflow) => workflow.id),
          )
        : ""
    }`;
}
