import { html } from "/lib/lit-html.js";
import { buildQuery, getJson } from "/api.js";
import { createTooltip, getThemeColor } from "/chart.js";
import { renderBadge, renderBar, renderCard, renderEmptyState } from "/components.js";
import { renderItemLink, renderLegend, renderTable, renderTabs } from "/components.js";
import { formatCount, formatNumber, getNonzeroEntries, sumNumbers } from "/format.js";
import { renderButtonsForJob, renderJobBadge } from "/jobs.js";

const MAX_ROWS = 200;
const MAX_LABELS = 60;
const MAX_HEIGHT_PIXELS = 640;
const MARGIN_PIXELS = 44;
const FRAME_PIXELS = 50;
const ROW_PIXELS = 48;

export async function loadData({ item }) {
  const attributes = "ClusterId,ProcId,JobStatus,ExitCode";
  const [dag, job] = await Promise.all([
    getJson(`/workflows/${item}`),
    getJson(`/jobs/${item}`, { attributes }),
  ]);
  return { dag, job };
}

/** Returns a function from a node's index to its parents' indexes. */
function createParentLookup({ nodes, links }) {
  const parentLists = nodes.map(() => []);
  links.forEach(({ parents, children }) =>
    children.forEach((child) => parentLists[child].push(parents)),
  );
  return (index) => parentLists[index].flat();
}

const computeMean = (numbers) => sumNumbers(numbers) / (numbers.length || 1);

/** Each node's depth is its column. Within one, nodes are in the order of their parents' rows. */
function computeLayout(dag) {
  const getParents = createParentLookup(dag);
  const columns = [];
  dag.nodes.forEach((node, index) => (columns[node.depth] ??= []).push(index));
  const rows = [];
  columns.forEach((column) =>
    column
      .map((index) => [computeMean(getParents(index).map((parent) => rows[parent])), index])
      .sort(([left], [right]) => left - right)
      .forEach(([, index], row) => (rows[index] = row - (column.length - 1) / 2)),
  );
  return {
    rows,
    maxColumnSize: Math.max(...columns.flatMap((column) => column.length)),
    depth: columns.length,
  };
}

/** Many parents of many children are joined at one junction, instead of by an edge for each pair. */
function computeEdges(links, points) {
  return links.flatMap(({ parents, children }) => {
    if (parents.length === 1 || children.length === 1) {
      return parents.flatMap((source) => children.map((target) => ({ source, target })));
    }
    const parentsEnd = Math.max(...parents.map((index) => points[index].x));
    const childrenStart = Math.min(...children.map((index) => points[index].x));
    const y = computeMean([...parents, ...children].map((index) => points[index].y));
    const junction =
      points.push({
        id: `${points.length}`,
        x: (parentsEnd + childrenStart) / 2,
        y,
        symbolSize: 0,
      }) - 1;
    return [
      ...parents.map((source) => ({ source, target: junction, symbol: "none" })),
      ...children.map((target) => ({ source: junction, target })),
    ];
  });
}

function renderGraph(dag) {
  const { rows, maxColumnSize, depth } = computeLayout(dag);
  const isSmall = dag.nodes.length <= MAX_LABELS;
  const height = Math.min(MAX_HEIGHT_PIXELS, ROW_PIXELS * (maxColumnSize + 1));
  const chartWidth =
    document.querySelector("main pool-chart")?.clientWidth ??
    document.querySelector("main").clientWidth - FRAME_PIXELS;
  const width = chartWidth - 2 * MARGIN_PIXELS;
  const halfHeight = height / 2 - MARGIN_PIXELS;
  // The library stretches the nodes' extent, and their shapes with it, to fill the box.
  const corners = [
    { id: "first corner", x: 0, y: -halfHeight, symbol: "none" },
    { id: "last corner", x: width, y: halfHeight, symbol: "none" },
  ];
  const points = dag.nodes.map((node, index) => ({
    id: `${index}`,
    name: node.name,
    state: node.state,
    link: node.job && `#/jobs/${node.job}`,
    x: depth === 1 ? width / 2 : (node.depth * width) / (depth - 1),
    y: (2 * rows[index] * halfHeight) / Math.max(1, maxColumnSize - 1),
    itemStyle: { color: getThemeColor(node.state) },
  }));
  const series = {
    type: "graph",
    layout: "none",
    roam: !isSmall,
    top: MARGIN_PIXELS,
    left: MARGIN_PIXELS,
    right: MARGIN_PIXELS,
    bottom: MARGIN_PIXELS,
    nodeScaleRatio: 0.1,
    symbolSize: isSmall ? 18 : 7,
    edgeSymbol: ["none", isSmall ? "arrow" : "none"],
    edgeSymbolSize: 7,
    lineStyle: { color: getThemeColor("faint"), opacity: isSmall ? 0.55 : 0.2 },
    label: {
      show: isSmall,
      position: "bottom",
      color: getThemeColor("text"),
      formatter: ({ data }) => data.name ?? "",
    },
    labelLayout: { hideOverlap: true },
    links: computeEdges(dag.links, points),
    data: [...points, ...corners],
  };
  const formatTooltip = ({ data }) => (data.name ? `${data.name}: ${data.state}` : "");
  return html`<pool-chart
    role="img"
    aria-label="The nodes and their dependencies"
    .style=${`height: ${height}px`}
    .option=${{ tooltip: createTooltip({ formatter: formatTooltip }), series: [series] }}
  ></pool-chart>`;
}

function renderNodeTable(dag, state) {
  const getParents = createParentLookup(dag);
  const selectedNodes = dag.nodes
    .map((node, index) => ({ ...node, index }))
    .filter((node) => !state || node.state === state);
  const formatParents = ({ index }) =>
    getParents(index)
      .map((parent) => dag.nodes[parent].name)
      .join(", ");
  const columns = [
    ["Node", (node) => node.name, "name"],
    ["State", (node) => html`${renderBadge(node.state)} <small>${node.detail}</small>`],
    ["Job", (node) => node.job && renderItemLink("jobs", node.job), "nowrap"],
    ["Retries", (node) => node.retry || "", "minor"],
    ["After", formatParents, "clipped minor"],
  ];
  const omittedCount = selectedNodes.length - MAX_ROWS;
  return html`${renderTable(columns, selectedNodes.slice(0, MAX_ROWS), (node) => node.name)}
  ${omittedCount > 0 ? html`<p class="faint">And ${formatNumber(omittedCount)} more.</p>` : ""}`;
}

export function renderPage({ dag, job }, route) {
  const states = [
    ["", "All"],
    ...getNonzeroEntries(dag.nodesByState).map(([state]) => [state, state]),
  ];
  const jobsUrl = `#/jobs${buildQuery({ constraint: `DAGManJobId == ${job.ClusterId}` })}`;
  const renderNodes = () =>
    renderCard(
      "Nodes",
      renderNodeTable(dag, route.parameters.state),
      renderTabs(route, "state", states),
    );
  return html`<div class="heading">
      <h1>${dag.name} ${renderJobBadge(job)}</h1>
      ${renderButtonsForJob(job)}
    </div>
    ${renderCard(
      formatCount(dag.total, "node"),
      html`${renderBar(dag.nodesByState, dag.total)} ${renderLegend(dag.nodesByState)}
      ${dag.nodes.length ? renderGraph(dag) : renderEmptyState("There is no graph to show", dag.note)}`,
      html`<span
        >${renderItemLink("jobs", route.name, "DAGMan's job")} ·
        <a href=${jobsUrl}>Nodes' jobs</a></span
      >`,
    )}
    ${dag.nodes.length ? renderNodes() : ""}`;
}
