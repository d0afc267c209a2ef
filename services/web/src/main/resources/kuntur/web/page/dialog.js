// The confirmation dialog, notifications, and the guard against double clicks.

import { html, render } from "/lib/lit-html.js";
import { renderError } from "/components.js";

export const DOUBLE_CLICK_MILLIS = 500;
const DOUBLE_CLICK_PIXELS = 5;
const NOTIFICATION_MILLIS = 6000;

const dialog = document.querySelector("dialog");
const notification = document.querySelector("#notification");
let notificationTimer;
let lastButtonClick;

/** The first click can put another button under the pointer, such as Release in place of Hold. */
function suppressSecondClick(event) {
  const isKeyboardClick = event.detail === 0;
  if (isKeyboardClick) {
    return;
  }
  const isRepeat =
    lastButtonClick &&
    (event.detail > 1 || event.timeStamp - lastButtonClick.timeStamp < DOUBLE_CLICK_MILLIS) &&
    Math.hypot(event.x - lastButtonClick.x, event.y - lastButtonClick.y) <= DOUBLE_CLICK_PIXELS;
  if (isRepeat) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastButtonClick = event.target.closest("button") && event;
  }
}

addEventListener("click", suppressSecondClick, { capture: true });

/** Shows `text` briefly, and reloads the page's data. */
export function showNotification(text) {
  render(text, notification);
  clearTimeout(notificationTimer);
  notificationTimer = setTimeout(() => render("", notification), NOTIFICATION_MILLIS);
  dispatchEvent(new Event("reload-requested"));
}

/** Shows a form until `submit`, which takes its values and returns a notification, succeeds. */
export function openDialog(title, fields, buttonLabel, submit) {
  let isSubmitting = false;
  const handleSubmit = async (event) => {
    event.preventDefault();
    if (isSubmitting) {
      return;
    }
    isSubmitting = true;
    const form = event.target;
    try {
      showNotification(await submit(Object.fromEntries(new FormData(form))));
      // The user may have cancelled this dialog and opened another.
      if (form.isConnected) {
        dialog.close();
      }
    } catch (error) {
      isSubmitting = false;
      if (form.isConnected && dialog.open) {
        renderForm(renderError(error.message));
      } else {
        showNotification(error.message);
      }
    }
  };
  const renderForm = (errorMessage) =>
    render(
      html`<form class="fields" @submit=${handleSubmit}>
        <h2 id="dialog-title">${title}</h2>
        ${fields} ${errorMessage}
        <div class="buttons">
          <button type="button" @click=${() => dialog.close()}>Cancel</button>
          <button class="primary">${buttonLabel}</button>
        </div>
      </form>`,
      dialog,
    );
  render("", dialog);
  renderForm("");
  dialog.showModal();
}
