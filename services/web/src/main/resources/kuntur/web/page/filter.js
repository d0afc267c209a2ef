// A text filter that sets one route parameter.

import { html } from "/lib/lit-html.js";
import { buildRouteUrl } from "/components.js";

/** The text that the user has typed, and the page and parameter value that it was typed over. */
let draft = {};

const getAppliedText = (route, name) => route.parameters[name] ?? "";

const getDraftKey = (route, name) => `${route.path} ${getAppliedText(route, name)}`;

function getInputText(route, name) {
  if (draft.key !== getDraftKey(route, name)) {
    draft = {};
  }
  return draft.text ?? getAppliedText(route, name);
}

/** Applies the text in the input, goes to the first page if that is a change, and returns the text. */
export function applyFilter(route, name) {
  const text = getInputText(route, name).trim();
  if (text !== getAppliedText(route, name)) {
    location.hash = buildRouteUrl(route, { [name]: text, after: "" });
  }
  return text;
}

export function renderFilter(route, name, label, placeholder) {
  const handleInput = ({ target }) => {
    draft = { key: getDraftKey(route, name), text: target.value };
    dispatchEvent(new Event("render-requested"));
  };
  const handleSubmit = (event) => {
    event.preventDefault();
    applyFilter(route, name);
  };
  const text = getInputText(route, name);
  const isApplied = text.trim() === getAppliedText(route, name);
  return html`<form class="filter" @submit=${handleSubmit}>
    <input
      type="search"
      aria-label=${label}
      placeholder=${placeholder}
      spellcheck="false"
      autocapitalize="off"
      .value=${text}
      @input=${handleInput}
    />
    <button>Filter</button>
    <small role="status">${isApplied ? "" : "Not applied yet"}</small>
  </form>`;
}
