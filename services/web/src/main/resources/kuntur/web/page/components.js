// Templates that several pages use.

import { html } from "/lib/lit-html.js";
import { repeat } from "/lib/directives/repeat.js";
import { buildQuery } from "/api.js";
import { formatAdValue, formatCount, formatDuration, formatNumber } from "/format.js";
import { getNonzeroEntries, getNowSeconds } from "/format.js";

export function renderAge(epochSeconds) {
  const timestamp = new Date(epochSeconds * 1000).toLocaleString();
  const age = formatDuration(getNowSeconds() - epochSeconds);
  return html`<span class="nowrap" title=${timestamp}>${age} ago</span>`;
}

export const renderBadge = (state) => html`<span class="badge" data-state=${state}>${state}</span>`;

export const renderItemLink = (section, name, text = name) =>
  html`<a href="#/${section}/${encodeURIComponent(name)}">${text}</a>`;

export const renderSlotLink = (slot) =>
  renderItemLink("machines", slot.slice(slot.indexOf("@") + 1), slot);

/** Returns the URL fragment of `route` with `changes` applied to its parameters. */
export const buildRouteUrl = (route, changes) =>
  `#/${route.path}${buildQuery({ ...route.parameters, ...changes })}`;

/** Renders a segment for each state in `counts`. The remainder of `total` stays empty. */
export function renderBar(counts, total) {
  const segments = getNonzeroEntries(counts);
  const label = segments.map(([state, count]) => `${formatNumber(count)} ${state}`).join(", ");
  const renderSegment = ([state, count]) =>
    html`<i data-state=${state} .style=${`width: ${Math.min(100, (100 * count) / total)}%`}></i>`;
  return html`<div class="bar" role="img" aria-label=${label || "nothing"} title=${label}>
    ${segments.map(renderSegment)}
  </div>`;
}

export const renderLegend = (counts) =>
  html`<div class="legend">
    ${getNonzeroEntries(counts).map(
      ([state, count]) => html`<span data-state=${state}>${formatNumber(count)} ${state}</span>`,
    )}
  </div>`;

export const renderEmptyState = (heading, hint) =>
  html`<div class="empty">
    <h3>${heading}</h3>
    <p>${hint}</p>
  </div>`;

export const renderError = (message) => html`<p class="failure" role="alert">${message}</p>`;

export const renderCard = (heading, body, controls = "") =>
  html`<section class="card" aria-label=${heading}>
    <div class="heading">
      <h2>${heading}</h2>
      ${controls}
    </div>
    ${body}
  </section>`;

/** Renders `items` so that each DOM node, and so the focus, stays with the item of one key. */
export const renderKeyed = repeat;

/**
 * Each column is `[heading, renderCell, className?]`. A table with links or buttons needs `getKey`,
 * which identifies a row across refreshes.
 */
export function renderTable(columns, rows, getKey = (_, index) => index) {
  const renderHeading = ([heading, , className = ""]) =>
    html`<th class=${className}>${heading}</th>`;
  const renderRow = (row) =>
    html`<tr>
      ${columns.map(
        ([, renderCell, className = ""]) => html`<td class=${className}>${renderCell(row)}</td>`,
      )}
    </tr>`;
  return html`<div class="scroll">
    <table>
      <thead>
        <tr>
          ${columns.map(renderHeading)}
        </tr>
      </thead>
      <tbody>
        ${renderKeyed(rows, getKey, renderRow)}
      </tbody>
    </table>
  </div>`;
}

/** Renders the `[name, value]` pairs that have a value. */
export const renderProperties = (pairs) =>
  html`<dl class="properties">
    ${pairs
      .filter(([, value]) => value)
      .map(
        ([name, value]) =>
          html`<div>
            <dt>${name}</dt>
            <dd>${value}</dd>
          </div>`,
      )}
  </dl>`;

/** Renders links that set the parameter `name`. Options are `[value, text]`, the default first. */
export function renderTabs(route, name, options, otherChanges = {}) {
  const selectedValue = route.parameters[name] ?? options[0][0];
  const renderLink = ([value, text]) =>
    html`<a
      href=${buildRouteUrl(route, { ...otherChanges, [name]: value })}
      aria-current=${value === selectedValue}
      >${text}</a
    >`;
  return html`<div class="tabs">${renderKeyed(options, ([value]) => value, renderLink)}</div>`;
}

export function renderPager(route, nextCursor, name = "after") {
  const renderLink = (cursor, text) =>
    html`<a href=${buildRouteUrl(route, { [name]: cursor })}>${text}</a>`;
  return html`<div class="pager">
    ${route.parameters[name] ? renderLink("", "First page") : ""}
    ${nextCursor ? renderLink(nextCursor, "Next page") : ""}
  </div>`;
}

export function renderAdCard(heading, ad) {
  const entries = Object.entries(ad).sort(([left], [right]) => left.localeCompare(right));
  const columns = [
    ["Attribute", ([name]) => name, "name"],
    ["Value", ([, value]) => html`<code>${formatAdValue(value)}</code>`],
  ];
  return html`<details class="card">
    <summary>${heading} <small>${formatCount(entries.length, "attribute")}</small></summary>
    ${renderTable(columns, entries, ([name]) => name)}
  </details>`;
}
