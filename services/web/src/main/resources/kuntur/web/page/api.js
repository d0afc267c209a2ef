// Calls to the REST API, with the token from the link.

const linkToken = new URLSearchParams(location.search).get("token");
if (linkToken) {
  localStorage.setItem("token", linkToken);
  history.replaceState(null, "", "/" + location.hash);
}

/** Returns a query string, with its question mark, of the `parameters` that have values. */
export function buildQuery(parameters) {
  const entries = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  return entries.length ? "?" + new URLSearchParams(entries) : "";
}

/** Returns the response, or throws an error whose message can be shown to the user. */
export async function sendRequest(method, path, body) {
  const response = await fetch("/api/v1" + path, {
    method,
    headers: {
      Authorization: "Bearer " + localStorage.getItem("token"),
      "Content-Type": "application/json",
    },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The pool does not respond. If it has been restarted, run kuntur web again.");
  });
  if (response.status === 401) {
    throw new Error("Your link has expired or been revoked. Run kuntur web for a new one.");
  } else if (!response.ok) {
    const errorBody = await response.json().catch(() => ({ error: response.statusText }));
    throw new Error(errorBody.error);
  }
  return response;
}

export const sendJson = async (method, path, body) =>
  (await sendRequest(method, path, body)).json();

export const getJson = (path, parameters = {}) => sendJson("GET", path + buildQuery(parameters));

/** Resolves to `{ error }` if `promise` rejects, so that one request cannot fail a whole page. */
export const captureError = (promise) => promise.catch((error) => ({ error: error.message }));

const WAIT_TIMEOUT_MILLIS = 200;
const INTERVAL_PER_LOAD_TIME = 5;
const cachedRequests = new Map();
addEventListener("hashchange", () => cachedRequests.clear());

/**
 * For a request that reads every slot, and so can be slow in a large pool. After the timeout it
 * returns the previous response, or `{}` if there is none.
 */
export async function getJsonOrCached(path, parameters = {}) {
  const key = path + buildQuery(parameters);
  const entry = cachedRequests.get(key) ?? { nextLoadMillis: 0 };
  cachedRequests.set(key, entry);
  const startMillis = performance.now();
  if (startMillis >= entry.nextLoadMillis) {
    entry.nextLoadMillis = Infinity;
    entry.loading = captureError(getJson(path, parameters)).then((response) => {
      const loadMillis = performance.now() - startMillis;
      const isSlow = loadMillis >= WAIT_TIMEOUT_MILLIS;
      entry.response = response;
      entry.nextLoadMillis = isSlow ? startMillis + INTERVAL_PER_LOAD_TIME * loadMillis : 0;
      if (isSlow) {
        dispatchEvent(new Event("reload-requested"));
      }
    });
  }
  const timeout = new Promise((resolve) => setTimeout(resolve, WAIT_TIMEOUT_MILLIS));
  await Promise.race([entry.loading, timeout]);
  return entry.response ?? {};
}
