// Routes the URL fragment to a page, and refreshes that page.
//
// A page module exports `title`, `loadData(route)`, and `renderPage(data, route)`, which returns a
// lit-html template. Templates insert values as text, and no module builds markup from strings.

import { html, render } from "/lib/lit-html.js";
import * as job from "/job.js";
import * as jobs from "/jobs.js";
import * as machine from "/machine.js";
import * as machines from "/machines.js";
import * as overview from "/overview.js";
import * as submit from "/submit.js";
import * as workflow from "/workflow.js";
import * as workflows from "/workflows.js";
import { renderEmptyState } from "/components.js";

const MIN_INTERVAL_MILLIS = 2000;
const INTERVAL_PER_LOAD_TIME = 5;

const SECTIONS = new Map([
  ["", { list: overview }],
  ["jobs", { list: jobs, item: job }],
  ["machines", { list: machines, item: machine }],
  ["workflows", { list: workflows, item: workflow }],
  ["submit", { list: submit }],
]);

const main = document.querySelector("main");
let latestLoadId = 0;
let reloadTimer;

/** The route and the data of the page that is displayed, if one is. */
let displayed;

function readRoute() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, item = ""] = path.split("/");
  const page = SECTIONS.get(section)?.[item ? "item" : "list"];
  const parameters = Object.fromEntries(new URLSearchParams(search));
  return { path, section, page, parameters, item, name: decodeURIComponent(item) };
}

function showHeader(route) {
  const renderTab = ([section, { list }]) =>
    html`<a href="#/${section}" aria-current=${section === route.section ? "page" : "false"}
      >${list.title}</a
    >`;
  render(
    html`<span class="brand"><img src="/icon.svg" alt="" /><span>Kuntur</span></span>
      <nav aria-label="Pages">${[...SECTIONS].map(renderTab)}</nav>`,
    document.querySelector("header"),
  );
  document.title = `${route.name || route.page?.title || "No such page"} · Kuntur`;
}

function renderDisplayedPage() {
  if (displayed) {
    render(displayed.route.page.renderPage(displayed.data, displayed.route), main);
  }
}

/** If `error` is set, a page that is already displayed stays, under a warning. */
function showPage(route, data, error) {
  const isNewPage = displayed?.route.path !== route.path;
  const warning = error && !isNewPage ? `${error.message} What is below may be out of date.` : "";
  render(warning, document.querySelector("#warning"));
  if (isNewPage) {
    displayed = undefined;
    render(error ? renderEmptyState("This page cannot be shown", error.message) : "", main);
  }
  if (!error) {
    displayed = { route, data };
    renderDisplayedPage();
  }
}

async function reloadPage() {
  clearTimeout(reloadTimer);
  const loadId = ++latestLoadId;
  const startMillis = performance.now();
  const route = readRoute();
  showHeader(route);
  const loading =
    route.page?.loadData(route) ?? Promise.reject(new Error("There is no such page."));
  const { value: data, reason: error } = (await Promise.allSettled([loading]))[0];
  if (loadId === latestLoadId) {
    const loadMillis = performance.now() - startMillis;
    const intervalMillis = Math.max(MIN_INTERVAL_MILLIS, INTERVAL_PER_LOAD_TIME * loadMillis);
    reloadTimer = setTimeout(reloadIfVisible, intervalMillis);
    showPage(route, data, error);
  }
}

const reloadIfVisible = () => document.hidden || reloadPage();

addEventListener("hashchange", () => {
  if (readRoute().path !== displayed?.route.path) {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }
  reloadPage();
});
addEventListener("reload-requested", reloadPage);
addEventListener("render-requested", renderDisplayedPage);
document.addEventListener("visibilitychange", reloadIfVisible);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", reloadPage);
reloadPage();
