import { html } from "/lib/lit-html.js";
import { getJson } from "/api.js";
import { renderBar, renderCard, renderEmptyState, renderKeyed, renderLegend } from "/components.js";
import { renderPager, renderTabs } from "/components.js";
import { renderFilter } from "/filter.js";
import { formatCount, formatNumber, formatSize, getNonzeroEntries, sumNumbers } from "/format.js";

const MACHINES_PER_PAGE = 48;
const MAX_CELL_CORES = 16;
const MAX_CELLS_PER_SLOT = 32;

export const title = "Machines";

export const loadData = ({ parameters: { search, state, after } }) =>
  getJson("/machines", { search, state, after, limit: MACHINES_PER_PAGE });

/** Renders a cell for each slot, as wide as its cores, free slots last. Wide slots are split. */
export function renderSlotMap({ slots, slotCount, cores, coresByState }) {
  if (slots.length < slotCount) {
    return html`${renderBar(coresByState, cores)}<small>${formatCount(slotCount, "slot")}</small>`;
  }
  const renderCell = (slot, width) =>
    html`<i
      data-state=${slot.state}
      .style=${`--cores: ${width}`}
      title="${slot.name}: ${slot.state}, ${formatCount(slot.cores, "core")} ${slot.user} ${slot.job}"
    ></i>`;
  const renderSlotCells = (slot) =>
    Array.from(
      { length: Math.min(MAX_CELLS_PER_SLOT, Math.ceil(slot.cores / MAX_CELL_CORES)) },
      (_, index) => renderCell(slot, Math.min(MAX_CELL_CORES, slot.cores - index * MAX_CELL_CORES)),
    );
  const isFree = (slot) => Number(slot.state === "free");
  const sortedSlots = slots.filter((slot) => slot.cores > 0).sort((a, b) => isFree(a) - isFree(b));
  return html`<div class="slots ${cores > 64 ? "many" : ""}">
    ${sortedSlots.map(renderSlotCells)}
  </div>`;
}

function renderTile(machine) {
  const notes = [
    formatCount(machine.cores, "core"),
    formatSize(machine.memoryMb),
    machine.drainReason !== null && "draining",
    machine.reliability < 10 && `reliability ${formatNumber(machine.reliability)}`,
  ];
  return html`<a class="card machine" href="#/machines/${encodeURIComponent(machine.name)}">
    <strong>${machine.name}</strong>
    <small>${notes.filter(Boolean).join(" · ")}</small>
    ${renderSlotMap(machine)} ${renderLegend(machine.coresByState)}
  </a>`;
}

function renderNoMachines({ parameters: { search, state } }) {
  return search || state
    ? renderEmptyState("No machine matches", "Try a shorter name, or another state.")
    : renderEmptyState(
        "The pool has no machines",
        html`<code>kuntur init</code> says how to add one.`,
      );
}

export function renderPage({ machines, total, coresByState, next }, route) {
  const cores = sumNumbers(Object.values(coresByState));
  const states = [["", "All"], ...getNonzeroEntries(coresByState).map(([state]) => [state, state])];
  const tiles = renderKeyed(machines, (machine) => machine.name, renderTile);
  return html`<h1>Machines <small>${formatNumber(total)}</small></h1>
    ${renderCard(formatCount(cores, "core"), html`${renderBar(coresByState, cores)} ${renderLegend(coresByState)}`)}
    <div class="heading">
      ${renderFilter(route, "search", "Part of a name", "Part of a name")}
      ${renderTabs(route, "state", states, { after: "" })}
    </div>
    ${total ? html`<div class="map">${tiles}</div>` : renderNoMachines(route)}
    ${renderPager(route, next)}`;
}
