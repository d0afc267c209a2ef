import { html } from "/lib/lit-html.js";
import { getJson, getJsonOrCached, sendJson } from "/api.js";
import { buildRouteUrl, renderAdCard, renderBadge, renderBar, renderCard } from "/components.js";
import { renderError, renderItemLink, renderLegend, renderProperties } from "/components.js";
import { renderTable } from "/components.js";
import { openDialog } from "/dialog.js";
import { formatCount, formatNumber, formatSize } from "/format.js";
import { renderSlotMap } from "/machines.js";

export async function loadData({ item, parameters }) {
  const detail = await getJson(`/machines/${item}`);
  const { slots } = detail.machine;
  const { name } = slots.find((slot) => slot.name === parameters.slot) ?? slots[0];
  const [policy, page] = await Promise.all([
    getJsonOrCached(`/slots/${encodeURIComponent(name)}/policy`),
    getJsonOrCached("/slots", { constraint: `Name == ${JSON.stringify(name)}`, limit: 1 }),
  ]);
  return { ...detail, slot: name, policy, ad: page.slots?.[0] ?? {} };
}

function renderDrainButton({ name, drainReason }, path) {
  const fields = html`<label>
      Running jobs
      <select name="haste">
        <option value="graceful">get their retirement time, and are then vacated</option>
        <option value="quick">are vacated now</option>
        <option value="fast">are killed now</option>
      </select>
    </label>
    <label>Reason <input name="reason" /></label>`;
  const confirmDrain = () =>
    openDialog(`Drain ${name}?`, fields, "Drain", async ({ haste, reason }) => {
      await sendJson("POST", path, { haste, reason: reason || undefined });
      return `Draining ${name}.`;
    });
  const confirmCancelDrain = () =>
    openDialog(`Let ${name} accept jobs again?`, "", "End the drain", async () => {
      await sendJson("DELETE", path);
      return `${name} accepts jobs again.`;
    });
  return drainReason === null
    ? html`<button @click=${confirmDrain}>Drain</button>`
    : html`<button @click=${confirmCancelDrain}>End the drain</button>`;
}

function renderReliability({ machine: { reliability: score }, successes, failures, keptOff }) {
  return html`${renderBar({ [score < 5 ? "unreliable" : "reliable"]: score }, 10)}
    ${renderProperties([
      ["Score", `${formatNumber(score)} of 10`],
      ["Recent successes", formatNumber(successes)],
      ["Recent failures", formatNumber(failures)],
      ["Quarantined for the jobs of", keptOff.join(", ")],
    ])}
    <p class="faint">
      A failure counts if a job could not start here, lost its connection, or then succeeded elsewhere.
      Both counts decay over time.
    </p>`;
}

function renderPolicyTable({ rules = [], job, error }) {
  if (error) {
    return renderError(error);
  }
  const renderRule = (rule) =>
    html`<code><b>${rule.name}</b> = ${rule.expression}</code>
      ${Object.entries(rule.reads).map(([name, value]) => html`<small>${name} is ${value}</small>`)}`;
  const columns = [
    ["Rule", renderRule],
    [
      job ? `Now, with job ${job}` : "Now, with no job",
      (rule) => renderBadge(rule.value),
      "number",
    ],
  ];
  return renderTable(columns, rules);
}

function renderSlotTable({ slots, slotCount }, route) {
  const renderLink = ({ name }) =>
    html`<a href=${buildRouteUrl(route, { slot: name })}>${name}</a>`;
  const columns = [
    ["Slot", renderLink, "name"],
    ["State", (slot) => renderBadge(slot.state)],
    ["Job", (slot) => slot.job && renderItemLink("jobs", slot.job), "nowrap"],
    ["User", (slot) => slot.user, "minor"],
    ["Cores", (slot) => formatNumber(slot.cores), "number"],
    ["Memory", (slot) => formatSize(slot.memoryMb), "number minor"],
  ];
  const omittedCount = slotCount - slots.length;
  return html`${renderTable(columns, slots, (slot) => slot.name)}
  ${omittedCount ? html`<p class="faint">condor_status lists the other ${formatNumber(omittedCount)}.</p>` : ""}`;
}

export function renderPage(data, route) {
  const { machine, slot, policy, ad } = data;
  const isDraining = machine.drainReason !== null;
  const summary = renderProperties([
    ["Cores", formatNumber(machine.cores)],
    ["Memory", formatSize(machine.memoryMb)],
    ["System", ad.OpSysLongName],
    ["Reason for the drain", machine.drainReason],
  ]);
  return html`<div class="heading">
      <h1>${machine.name} ${isDraining ? renderBadge("draining") : ""}</h1>
      ${renderDrainButton(machine, `/machines/${route.item}/drain`)}
    </div>
    <div class="pair">
      ${renderCard("Cores", html`${renderSlotMap(machine)} ${renderLegend(machine.coresByState)} ${summary}`)}
      ${renderCard("Reliability", renderReliability(data))}
    </div>
    ${renderCard(`Policy of ${slot}`, renderPolicyTable(policy))}
    ${renderCard(formatCount(machine.slotCount, "slot"), renderSlotTable(machine, route))}
    ${renderAdCard(`Ad of ${slot}`, ad)}`;
}
