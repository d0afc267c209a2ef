import { html } from "/lib/lit-html.js";
import { buildQuery, getJson } from "/api.js";
import { createTooltip, getThemeColor } from "/chart.js";
import { renderCard, renderEmptyState, renderError, renderLegend } from "/components.js";
import { renderTable, renderTabs } from "/components.js";
import { formatNumber, sumNumbers } from "/format.js";

const IN_USE_STATES = ["busy", "suspended", "leaving", "claimed"];
const MAX_SUBMITTERS = 50;
const TIME_RANGES = [
  ["", "Hour"],
  ["360", "6 hours"],
  ["1440", "Day"],
];

export const title = "Overview";

export const loadData = (route) => getJson("/overview", { minutes: route.parameters.minutes });

function renderTrendChart(trend, field, label) {
  const axis = {
    axisLabel: { color: getThemeColor("faint"), hideOverlap: true },
    axisLine: { lineStyle: { color: getThemeColor("line") } },
    splitLine: { lineStyle: { color: getThemeColor("line") } },
  };
  const getStackOrder = (state) => (state === "idle" ? 1 : 0);
  const states = Object.keys(trend[0][field]).sort(
    (left, right) => getStackOrder(left) - getStackOrder(right),
  );
  const createSeries = (state) => ({
    name: state,
    type: "line",
    stack: "all",
    symbol: "none",
    color: getThemeColor(state),
    lineStyle: { width: 0 },
    areaStyle: { opacity: 0.85 },
    data: trend.map((sample) => [sample.time * 1000, sample[field][state]]),
  });
  const option = {
    grid: { left: 4, right: 12, top: 12, bottom: 4, containLabel: true },
    tooltip: createTooltip({ trigger: "axis" }),
    xAxis: { ...axis, type: "time", splitNumber: 4, splitLine: { show: false } },
    yAxis: { ...axis, type: "value", minInterval: 1 },
    series: states.map(createSeries),
  };
  return html`<pool-chart role="img" aria-label=${label} .option=${option}></pool-chart>
    ${renderLegend(trend.at(-1)[field])}`;
}

function renderShares(submitters) {
  if (!submitters.length) {
    return renderEmptyState(
      "Nobody has jobs in the queue",
      html`Start some with <code>condor_submit</code>, or <a href="#/submit">submit one here</a>.`,
    );
  }
  const maxWeight = Math.max(
    1,
    ...submitters.map((submitter) => Math.max(submitter.used, submitter.share)),
  );
  const renderMeter = ({ used, share }) =>
    html`<div
      class="bar"
      role="img"
      aria-label="uses ${formatNumber(used)} of ${formatNumber(share)}"
    >
      <i data-state="busy" ?hidden=${!used} .style=${`width: ${(100 * used) / maxWeight}%`}></i>
      <b .style=${`left: ${(100 * share) / maxWeight}%`}></b>
    </div>`;
  const columns = [
    ["Submitter", (submitter) => submitter.name, "name"],
    ["Use, with a mark at its share", renderMeter, "wide"],
    ["Uses", (submitter) => formatNumber(submitter.used), "number"],
    ["Share", (submitter) => formatNumber(submitter.share), "number"],
    ["Idle jobs", (submitter) => formatNumber(submitter.idle), "number minor"],
    ["Priority", (submitter) => formatNumber(Math.round(submitter.priority)), "number minor"],
  ];
  const omittedCount = submitters.length - MAX_SUBMITTERS;
  return html`${renderTable(columns, submitters.slice(0, MAX_SUBMITTERS))}
  ${omittedCount > 0 ? html`<p class="faint">condor_userprio lists the other ${formatNumber(omittedCount)}.</p>` : ""}`;
}

export function renderPage({ now, trend, submitters, problems, user }, route) {
  const renderTile = (link, state, label, value, suffix = "") =>
    html`<a class="card tile" href=${link} data-state=${state}>
      <span>${label}</span><strong>${formatNumber(value)} <small>${suffix}</small></strong>
    </a>`;
  const renderJobTile = (state, status) =>
    renderTile(
      `#/jobs${buildQuery({ constraint: `JobStatus == ${status}` })}`,
      state,
      `Jobs ${state}`,
      now.jobs[state],
    );
  const used = sumNumbers(IN_USE_STATES.map((state) => now.coresByState[state]));
  const cores = sumNumbers(Object.values(now.coresByState));
  return html`<div class="heading">
      <h1>Overview <small>as ${user}</small></h1>
      ${renderTabs(route, "minutes", TIME_RANGES)}
    </div>
    ${problems.map(renderError)}
    <div class="tiles">
      ${renderTile("#/machines", "busy", "Cores in use", used, `of ${formatNumber(cores)}`)}
      ${renderJobTile("running", 2)} ${renderJobTile("idle", 1)} ${renderJobTile("held", 5)}
    </div>
    <div class="pair">
      ${renderCard("Cores", renderTrendChart(trend, "coresByState", "Cores by state over time"))}
      ${renderCard("Jobs", renderTrendChart(trend, "jobs", "Jobs by state over time"))}
    </div>
    ${renderCard("Who is using the pool", renderShares(submitters))}`;
}
